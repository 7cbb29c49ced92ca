from pathlib import Path

from tests.system import machine
from tests.system.devices.uinput import PenTablet
from tests.system.machine import INSTALLED, run

KEPT = [Path("/etc/paraph/store.key"), Path("/var/lib/paraph/store.db"), machine.SETTINGS]


def test_undo_removes_the_services_gives_back_the_pad_and_keeps_the_profiles():
    before = [path.read_bytes() for path in KEPT]
    with PenTablet() as pen:
        assert "LIBINPUT_IGNORE_DEVICE" in machine.udev_properties(pen.node)
        run(INSTALLED, "install", "--undo", "--yes")
        assert "LIBINPUT_IGNORE_DEVICE" not in machine.udev_properties(pen.node)
        assert pen.node.group() == "input"
    assert run("systemctl", "list-units", "--no-legend", "--state=active", "paraph*").stdout == ""
    places = [
        "/etc/systemd",
        "/etc/udev",
        "/etc/tmpfiles.d",
        "/opt",
        "/usr/local/bin",
        "/var/cache",
    ]
    assert run("find", *places, "-name", "*paraph*").stdout == ""
    assert [path.read_bytes() for path in KEPT] == before
