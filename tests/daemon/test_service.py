"""The daemon as a real process."""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from paraph.messages.base import Refusal
from paraph.messages.pad import (
    Arm,
    Disarm,
    Finish,
    Lifted,
    PadInk,
    Signed,
    Unavailable,
)
from paraph_tools.simulated.encoders import epad_report, wacom4_packet
from paraph_tools.simulated.pad import SimulatedPad
from tests.commands import paraph, until
from tests.daemon.rig import Daemon, FakeVerifier, scribble
from tests.drivers.pens import WACOM4_REPLIES

QUICK = "pause_s = 0.3"


def test_a_signature_arrives_as_written_and_an_unarmed_pad_says_nothing(tmp_path, verifier, pad):
    written = scribble(0.9, 0.6)
    with Daemon(tmp_path, "pause_s = 1"):
        [info] = verifier.expect_pads("simulated").pads
        assert (info.width_mm, info.aspect) == (160, 0.625)
        pad.play(scribble(0.2))
        verifier.send(Disarm(verifier.arm()))  # by its answer, the daemon has read that ink
        nonce = verifier.arm()
        assert not [each for each in verifier.heard if isinstance(each, PadInk | Lifted | Signed)]
        pad.play(written)
        signed = verifier.expect(Signed)
        assert verifier.expect(Signed).signature == signed.signature
    taken = signed.signature
    assert (signed.nonce, taken.pad, taken.down) == (nonce, "simulated", written.down)
    for got, wanted in ((taken.x, written.x), (taken.y, written.y)):
        millimetres = [wanted[0] + (value - got[0]) / taken.units_per_mm for value in got]
        assert millimetres == pytest.approx(wanted, abs=0.011)
    assert taken.pressure == pytest.approx(written.pressure, abs=0.001)
    assert taken.duration_s == pytest.approx(written.duration_s, rel=0.25)
    ink = [point for each in verifier.heard if isinstance(each, PadInk) for point in each.points]
    assert sum(starts for _, _, starts in ink) == 2


def test_a_stalled_daemon_reads_on_before_it_judges_a_pause(tmp_path, verifier, pad):
    with Daemon(tmp_path, "pause_s = 1") as daemon:
        verifier.expect_pads("simulated")
        verifier.arm()
        pad.play(scribble(0.3))
        daemon.process.send_signal(signal.SIGSTOP)
        pad.play(scribble(1.2))
        daemon.process.send_signal(signal.SIGCONT)
        assert [len(s) for s in verifier.expect(Signed).signature.strokes()] == [30, 120]


def test_each_lift_sends_the_ink_so_far_and_done_completes_it(tmp_path, verifier, pad):
    with Daemon(tmp_path, "pause_s = 10"):
        verifier.expect_pads("simulated")
        nonce = verifier.arm()
        for strokes in (1, 2):
            pad.play(scribble(0.4))
            assert len(verifier.expect(Lifted).signature.strokes()) == strokes
        verifier.send(Finish(nonce))
        signed = verifier.expect(Signed)
        assert len(signed.signature.strokes()) == 2
        lifted = [each for each in verifier.heard if isinstance(each, Lifted)][-1]
        assert signed.elapsed_s < lifted.elapsed_s + 10


def test_it_starts_first_and_outlives_its_verifier_and_its_pad(tmp_path):
    with Daemon(tmp_path, QUICK) as daemon:
        until(lambda: "not plugged in" in daemon.log)
        with SimulatedPad(tmp_path / "simulated") as pad:
            with closing(FakeVerifier(tmp_path)) as first:
                first.expect_pads("simulated")
                orphan = first.arm()
            until(lambda: "lost the verifier" in daemon.log)
            with closing(FakeVerifier(tmp_path)) as second:
                second.expect_pads("simulated")
                pad.touch(0.5, 0.2)
                nonce = second.arm()
                pad.unplug()
                assert second.expect(Unavailable) == Unavailable(nonce, "pad-unplugged")
                second.expect_pads()
                pad.plug()
                second.expect_pads("simulated")
                nonce = second.arm()
                pad.play(scribble(0.2))
                assert second.expect(Signed).nonce == nonce
                assert orphan not in [getattr(each, "nonce", None) for each in second.heard]


def test_disarming_one_of_two_pads_leaves_the_other_armed(tmp_path, verifier, pad):
    with SimulatedPad(tmp_path / "b") as other, Daemon(tmp_path, QUICK, ["simulated", "b"]):
        verifier.expect_pads("simulated", "b")
        verifier.send(Disarm(verifier.arm()))
        nonce = verifier.arm("b")
        pad.play(scribble(0.2))
        other.play(scribble(0.3))
        assert verifier.expect(Signed).signature.pad == "b"
        assert {each.nonce for each in verifier.heard if isinstance(each, PadInk)} == {nonce}
        verifier.send(Arm("c", nonce, 5))
        assert verifier.expect(Unavailable).reason == "pad-unplugged"


def test_a_mute_port_delays_neither_another_pad_nor_the_watchdog(tmp_path, verifier, pad):
    mute, far_end = os.openpty()
    (tmp_path / "mute").symlink_to(os.ttyname(far_end))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        name = f"paraph-test-{os.urandom(8).hex()}"
        systemd.bind("\0" + name)
        systemd.settimeout(60)
        environment = {"NOTIFY_SOCKET": "@" + name, "WATCHDOG_USEC": "200000"}
        with Daemon(tmp_path, QUICK, ["mute", "simulated"], environment) as daemon:
            told = []
            while "no ISDV4 tablet answers" not in daemon.log:
                told.append(systemd.recv(200))
            systemd.close()
    assert told[0] == b"READY=1"
    assert b"STATUS=Pads: simulated" in told
    assert told.count(b"WATCHDOG=1") >= 5
    assert daemon.process.returncode == 0
    os.close(mute)
    os.close(far_end)


def test_a_protocol_iv_tablet_is_reset_asked_and_set_up(tmp_path, verifier):
    line, far_end = os.openpty()
    heard = bytearray()

    def tablet():
        while not heard.endswith(b"ST\r"):
            heard.extend(os.read(line, 1))
            for query, reply in zip((b"~#", b"~R\r", b"~C\r"), WACOM4_REPLIES, strict=True):
                if heard.endswith(query):
                    os.write(line, reply)

    listener = threading.Thread(target=tablet, daemon=True)
    listener.start()
    port = f'[[capture.serial]]\nport = "{os.ttyname(far_end)}"\nprotocol = "wacom4"\nname = "ud"'
    with Daemon(tmp_path, f"{QUICK}\n{port}", ports=()):
        verifier.expect_pads("ud")
        verifier.arm("ud")
        stroke = b"".join(wacom4_packet(100 * step, 13, 200) for step in range(20))
        os.write(line, stroke + wacom4_packet(0, 0, 0, buttons=0))
        assert verifier.expect(Signed).signature.x == tuple(range(0, 2000, 100))
    listener.join()
    assert heard == b"\r$\r#" * 3 + b"SP\r~#~R\r~C\rMU1\rOC1\r~M0\r~M1\rIT0\rIN0\rSR\rZF1\rST\r"
    os.close(line)
    os.close(far_end)


def test_an_epad_is_found_and_an_unnamed_port_is_never_written_to(tmp_path, verifier, machine):
    printer, far_end = os.openpty()
    os.set_blocking(printer, False)
    machine.add_port("ttyUSB0").symlink_to(os.ttyname(far_end))
    machine.add_hid(0x04DF, 0x0012, "ePadLink USB ePad", "hidraw0")
    rule = '[[capture.pad]]\nmatch = "04df:0012"\nname = "door-3"'
    with (
        machine.report_pipe("hidraw0") as epad,
        Daemon(tmp_path, f"{QUICK}\n{rule}", ports=(), machine=machine),
    ):
        verifier.expect_pads("door-3")
        verifier.arm("door-3")
        for step in range(13):
            epad.write(epad_report(10 * step, 200, 90, touch=step < 12))
        assert verifier.expect(Signed).signature.x == tuple(range(0, 120, 10))
    with pytest.raises(BlockingIOError):
        os.read(printer, 1)
    os.close(printer)
    os.close(far_end)


def test_a_refusal_is_logged(tmp_path, verifier):
    with Daemon(tmp_path, ports=()) as daemon:
        verifier.expect_pads()
        verifier.send(Refusal("wrong-pad", "this key is for pad door-1"))
        until(lambda: "refuses: this key is for pad door-1" in daemon.log)


def test_bad_settings_stop_it_with_a_message(tmp_path):
    (tmp_path / "paraph.toml").write_text("[capture]\npause = 1\n")
    done = paraph("capture", home=tmp_path)
    assert (done.returncode, "pause" in done.stderr) == (2, True)


def test_it_loads_nothing_heavy():
    code = "import sys, paraph_cli.commands.capture; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "typer", "evdev", "serial"}.isdisjoint(loaded)
