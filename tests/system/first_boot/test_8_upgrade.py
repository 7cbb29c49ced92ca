"""Running `install` again from a changed copy."""

from pathlib import Path

import paraph
from tests.system import machine
from tests.system.machine import CURRENT, TECHNICIANS_COPY, VERIFIER, run
from tests.system.signing import outcome_of

PACKAGES = Path(paraph.__file__).parents[1]
RELEASES = Path("/opt/paraph/releases")


def test_an_upgrade_keeps_the_profiles_and_gives_back_devices_no_longer_named(alice, client, pen):
    before, key = CURRENT.resolve(), Path("/etc/paraph/store.key").read_bytes()
    (PACKAGES / "paraph/upgraded").touch()  # make-image has compiled the matcher for this one
    machine.write_settings("[terminal]\n")
    run(TECHNICIANS_COPY, "install")
    assert set(RELEASES.iterdir()) == {before, CURRENT.resolve()} != {before}
    command = Path(f"/proc/{machine.main_pid(VERIFIER)}/cmdline").read_text()
    assert command.startswith(str(CURRENT.resolve()))
    assert Path("/etc/paraph/store.key").read_bytes() == key
    assert Path("/dev/ttyS1").group() == "dialout"
    machine.wait_for_pad(pen.name)
    assert outcome_of(client, pen) == "accept"
