"""docs/install.md and then docs/door.md, step by step, on a machine that has no trace of Paraph."""

import shutil
from pathlib import Path

from tests.system import machine
from tests.system.devices.uhid import GpioBridge
from tests.system.devices.uinput import Keyboard
from tests.system.machine import PACKAGE, SETTINGS, apt, run, start, until
from tests.system.signing import TRIES, genuine, type_command_and_sign

LINE, BADGE = 3, "0004821337"
DOOR = f"""
[terminal]  # the guest is slow
timeout_s = 120
outcome_s = 0.5

[terminal.badge]
reader = "Acme Badge Reader"

[terminal.relay]
chip = "/dev/gpiochip0"
line = {LINE}
"""


def test_the_package_installs_on_a_new_machine_and_says_what_comes_next():
    for folder in ("/etc/paraph", "/var/lib/paraph"):
        shutil.rmtree(folder, ignore_errors=True)
    said = apt("install", PACKAGE).stdout
    assert "Keep a copy of the store key" in said
    assert "sudo /usr/local/bin/paraph doctor" in said
    assert Path("/etc/paraph/store.key").exists()


def test_a_badge_and_a_signature_open_the_door(admin, pen):
    assert "in use" in run("paraph", "devices").stdout
    with Keyboard("Acme Badge Reader") as reader, GpioBridge() as relay:
        SETTINGS.write_text(SETTINGS.read_text() + machine.SLOW_VERIFIER + DOOR)
        run("paraph", "install")
        run("paraph", "users", "add", "ada", "--name", "Ada Lovelace", "--badge", BADGE)
        status, _, said = type_command_and_sign(start("enroll", "ada", "--consent", "form 12"), pen)
        assert status == 0, said
        assert machine.faults(machine.doctor()) == []
        assert 1 << LINE not in relay.levels
        for _ in range(TRIES):
            until(lambda: machine.ask_terminal("http://127.0.0.1:7470", "/health"))
            reader.type_line(BADGE)
            until(machine.is_signing)
            pen.write(genuine())
            until(lambda: not machine.is_signing())
            if not admin.user("ada").failures:
                break
        until(lambda: 1 << LINE in relay.levels)
