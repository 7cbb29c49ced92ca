"""A badge, a signature and a relay; and the other devices that only the settings can name."""

import grp
import os
import shutil
import signal
import socket
import ssl
from pathlib import Path

import pytest

from paraph_tools.simulated.pad import SimulatedPad
from tests.system import machine
from tests.system.devices.uhid import GpioBridge
from tests.system.devices.uinput import Keyboard, PenTablet, Touchscreen, line
from tests.system.machine import CAPTURE, TERMINAL, ask_terminal, main_pid, until
from tests.system.signing import ALICE, TRIES, at_each_prompt, forgery, genuine

PORT, LINE, BADGE = 7480, 3, "0012345678"
CERTIFICATE = Path("/etc/paraph/terminal.crt")
ORIGIN = f"http://127.0.0.1:{PORT}"
LOCKED, OPEN = 0, 1 << LINE
SETTINGS = f"""
[[capture.pad]]
match = "Rig Screen"

[[capture.pad]]
match = "Turned Screen"

[[capture.pad]]
match = "Artist's Pen"
ignore = true

[[capture.serial]]
port = "/dev/ttyS1"

[[capture.serial]]
port = "/dev/serial0"

[[capture.serial]]
port = "/run/serial-pad"

[capture.screen]

[terminal]
pad = "rig-tablet"
port = {PORT}
timeout_s = 120
outcome_s = 0.5

[terminal.tls]

[terminal.badge]
reader = 'Rig "Badge" Reader'

[terminal.relay]
line = {LINE}
pulse_s = 8
"""
OTHERS_RULES = """
KERNEL=="ttyS3", SYMLINK+="serial0"
ATTRS{name}=="Turned Screen", ENV{LIBINPUT_CALIBRATION_MATRIX}="0 -1 1 1 0 0"
"""


def is_signing():
    return machine.is_signing(ORIGIN)


def was_rejected(admin):
    """A try is counted before it is scored, so the count tells only once the attempt is over."""
    return not is_signing() and admin.user(ALICE).failures > 0


@pytest.fixture(scope="module")
def reader():
    with Keyboard('Rig "Badge" Reader') as reader:
        yield reader


@pytest.fixture(scope="module", autouse=True)
def relay(reader):
    Path("/etc/paraph/badges.csv").write_text(f"badge,id\n{BADGE},{ALICE}\n")
    machine.run(
        *("openssl", "req", "-x509", "-newkey", "ed25519", "-noenc", "-subj", "/CN=localhost"),
        *("-addext", "subjectAltName=DNS:localhost"),
        *("-keyout", CERTIFICATE.with_suffix(".key"), "-out", CERTIFICATE),
    )
    Path("/etc/udev/rules.d/99-com.rules").write_text(OTHERS_RULES)
    with GpioBridge() as relay:
        assert relay.node("gpiochip*") == Path("/dev/gpiochip0")
        machine.configure(SETTINGS)
        yield relay
        machine.run("systemctl", "stop", f"{TERMINAL}.socket", TERMINAL)


@pytest.fixture
def sign_in(alice, reader, pen, relay):
    def sign_in(signature):
        until(lambda: ask_terminal(ORIGIN, "/health"))
        del relay.levels[:-1]
        reader.type_line(BADGE)
        until(is_signing)
        pen.write(signature)

    return sign_in


@pytest.fixture
def open_door(sign_in, admin, relay):
    """Returns as the pulse begins."""

    def open_door():
        for _ in range(TRIES):
            sign_in(genuine())
            until(lambda: OPEN in relay.levels or was_rejected(admin))
            if OPEN in relay.levels:
                return
        pytest.fail("the badge's holder was rejected every time")

    return open_door


def test_a_badge_and_its_holders_signature_pulse_the_relay_once(open_door, relay):
    open_door()
    until(lambda: len(relay.levels) >= 3)
    assert relay.levels == [LOCKED, OPEN, LOCKED]


def test_another_hand_leaves_the_door_locked(sign_in, admin, relay):
    sign_in(forgery())
    until(lambda: was_rejected(admin))
    assert admin.user(ALICE).failures == 1
    assert relay.levels == [LOCKED]


def test_the_door_locks_when_every_process_is_killed_in_mid_pulse(open_door, relay):
    pid = main_pid(TERMINAL)
    group = Path("/sys/fs/cgroup/system.slice", f"{TERMINAL}.service")
    open_door()
    # Frozen first, so that none can lock the door on seeing another die: only systemd is left.
    processes = [int(process) for process in (group / "cgroup.procs").read_text().split()]
    for blow in (signal.SIGSTOP, signal.SIGKILL):
        assert relay.levels[-1] == OPEN
        for process in sorted(processes, key=lambda process: process == pid):
            os.kill(process, blow)
    with socket.socket() as impostor, pytest.raises(OSError, match="in use"):
        impostor.bind(("127.0.0.1", PORT))
    machine.wait_for_restart(TERMINAL, pid)
    restarted_s = int(machine.unit_property(TERMINAL, "ExecMainStartTimestampMonotonic")) / 1e6
    assert relay.changed_s < restarted_s, "the door stood open until the terminal was back"
    assert relay.levels == [LOCKED, OPEN, LOCKED]


def test_the_door_locks_and_the_terminal_returns_when_it_freezes_in_mid_pulse(open_door, relay):
    pid = main_pid(TERMINAL)
    open_door()
    os.kill(pid, signal.SIGSTOP)
    machine.wait_for_restart(TERMINAL, pid)
    assert relay.levels == [LOCKED, OPEN, LOCKED]
    assert "Watchdog timeout" in machine.journal(TERMINAL)


def test_the_terminal_holds_the_client_role_and_its_own_devices_alone(reader):
    status = Path(f"/proc/{main_pid(TERMINAL)}/status").read_text()
    groups = next(row for row in status.splitlines() if row.startswith("Groups:")).split()[1:]
    assert {grp.getgrgid(int(group)).gr_name for group in groups} == {TERMINAL, "paraph-client"}
    assert reader.node.group() == Path("/dev/gpiochip0").group() == TERMINAL
    assert "LIBINPUT_IGNORE_DEVICE" in machine.udev_properties(reader.node)
    badges = Path("/etc/paraph/badges.csv.imported")
    assert (badges.group(), badges.stat().st_mode & 0o777) == (TERMINAL, 0o640)
    assert max(map(machine.exposure, (TERMINAL, CAPTURE))) <= 2.0


def test_the_signers_page_is_a_pad_and_the_api_answers_over_tls(pen):
    machine.wait_for_pad("screen")
    trust = ssl.create_default_context(cafile=CERTIFICATE)
    assert until(lambda: ask_terminal("https://localhost:7471", "/health", context=trust))


def test_a_touchscreen_that_the_settings_name_takes_signatures(admin):
    with Touchscreen() as screen:
        machine.wait_for_pad(screen.name)
        draw = at_each_prompt(lambda: screen.play(line(80), 0.01))
        assert len(admin.capture(pad=screen.name, on_event=draw).strokes()[0]) == 80


def test_udevs_calibration_matrix_turns_a_touchscreen(admin):
    with Touchscreen("Turned Screen") as screen:
        machine.udev_properties(screen.node)
        machine.wait_for_pad(screen.name)
        draw = at_each_prompt(lambda: screen.play(line(80), 0.01))
        taken = admin.capture(pad=screen.name, on_event=draw)
    assert (taken.x[-1] - taken.x[0], taken.y[-1] - taken.y[0]) == (0, -790)


def test_a_tablet_that_the_settings_ignore_stays_the_desktops():
    with PenTablet("Artist's Pen") as tablet:
        assert "LIBINPUT_IGNORE_DEVICE" not in machine.udev_properties(tablet.node)
        assert tablet.node.group() == "input"


def test_the_daemon_gets_the_serial_ports_that_the_settings_name(admin):
    groups = [Path("/dev", name).group() for name in ("ttyS1", "ttyS2", "serial0")]
    assert groups == [CAPTURE, "dialout", CAPTURE]
    port, signature = Path("/run/serial-pad"), genuine()
    with SimulatedPad(port) as pad:
        shutil.chown(port, group=CAPTURE)  # udev does not see a pty
        port.chmod(0o660)
        machine.wait_for_pad(port.name)
        taken = admin.capture(pad=port.name, on_event=at_each_prompt(lambda: pad.play(signature)))
    assert len(taken.strokes()) == len(signature.strokes())
