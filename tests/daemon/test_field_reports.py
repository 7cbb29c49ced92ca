"""Failures that other people have met with pens on Linux, each on synthetic input."""

import os
import tracemalloc
from pathlib import Path

import pytest

from paraph.messages.pad import Arm, Pads, Signed, Unavailable
from paraph.settings.capture import CaptureSettings
from paraph_cli.commands.devices import survey
from paraph_daemon.discovery import find_pads
from paraph_daemon.opening import is_busy
from paraph_drivers.input import codes
from paraph_drivers.input.decoder import InputDecoder
from paraph_drivers.input.state import InputState
from paraph_drivers.isdv4 import IN_RANGE, TIP, Isdv4Decoder
from paraph_drivers.samples import Pen
from paraph_drivers.transports.serial_port import SerialDevice
from paraph_tools.simulated.encoders import isdv4_packet
from paraph_tools.simulated.pad import LIMITS, SimulatedPad
from tests.commands import until
from tests.daemon.clocked_pad import ClockedPad
from tests.daemon.rig import Daemon, scribble
from tests.drivers.pens import DROPPED, FINGER_NODE, ISDV4_REPLY, TABLET, events, ink, lines

BUILT_IN = "built-in-serial-pen-wacf00c"


def test_an_stu_that_the_kernel_fails_to_probe_is_seen_but_unusable(tmp_path, machine):
    machine.add_hid(0x056A, 0x00A5, "Wacom STU-530")
    [report] = survey(tmp_path)
    assert (report.model, report.state) == ("Wacom STU-530", "unusable")
    assert "no hidraw node" in report.reason


def test_a_raised_threshold_cures_a_pen_that_counts_as_pressed_while_hovering(
    tmp_path, verifier, pad
):
    port = f'[[capture.serial]]\nport = "{pad.port}"\npress = 0.3\nrelease = 0.2'
    with Daemon(tmp_path, f"pause_s = 0.3\n{port}", ports=()):
        verifier.expect_pads("simulated")
        verifier.arm()
        levels = [150] * 10 + [600] * 10 + [250] * 5 + [150] * 10
        pad.send(b"".join(isdv4_packet(100 * at, 9, level) for at, level in enumerate(levels)))
        assert verifier.expect(Signed).signature.x == tuple(range(1000, 2500, 100))


def test_a_pen_that_lands_while_moving_draws_nothing_over_its_hover():
    hover = {"pen": 1, "x": 100}, {"x": 200}
    assert lines(*hover, {"touch": 1, "x": 300}, {"x": 400}) == [[300, 400]]


def test_a_jump_in_the_middle_of_handwriting_is_dropped():
    frames = [{"touch": 1, "x": x} for x in (100, 120, 140, 9000, 180, 200)]
    assert lines(*frames) == [[100, 120, 140, 180, 200]]


def test_a_hovering_pen_taken_for_the_eraser_clears_nothing():
    mistaken = {"touch": 0, "pen": 0, "eraser": 1}, {"eraser": 0, "pen": 1}
    assert lines({"pen": 1, "touch": 1, "x": 5}, *mistaken, {"touch": 1, "x": 6}) == [[5], [6]]


def test_a_motionless_pen_that_keeps_sending_does_not_hold_a_signature_open():
    clocked = ClockedPad().arm().write(0.5)
    for _ in range(160):
        clocked.sample(Pen.UP)
    assert clocked.story == ["Armed", "Signed"]


def test_a_tablets_finger_node_is_never_opened_beside_its_pen(machine):
    machine.add_input(1, TABLET)
    machine.add_input(2, FINGER_NODE)
    [found] = find_pads(CaptureSettings())
    assert found.device.node.endswith("event1")


def test_a_reply_that_is_nonsense_at_38400_baud_leads_to_19200(tmp_path):
    with SimulatedPad(tmp_path / "port", baud=19200) as pad:
        device = SerialDevice(str(pad.port), "isdv4", None)
        assert device.surface[:2] == LIMITS[:2]
        pad.send(isdv4_packet(70, 80, 90))
        assert ink(device.decode(until(device.read_raw), 0)) == [(70, 80)]
        device.close()


def test_pen_and_touch_bytes_scrambled_at_wake_up_cost_only_the_broken_packets():
    pen, finger = isdv4_packet(700, 800, 90, IN_RANGE | TIP), b"\x91\x01\x02\x03\x04"
    stream = pen[4:] + pen[:5] + finger[:3] + pen + finger + pen[:8] + pen
    assert ink(Isdv4Decoder([ISDV4_REPLY]).feed(stream, 0)) == [(700, 800)] * 2


def test_a_tablet_that_forgot_its_set_up_in_suspend_is_set_up_again(tmp_path, verifier, machine):
    with (
        SimulatedPad(machine.add_port("ttyS4", "WACf00c")) as pad,
        Daemon(tmp_path, "pause_s = 0.3", ports=(), machine=machine) as daemon,
    ):
        verifier.expect_pads(BUILT_IN)
        nonce = verifier.arm(BUILT_IN)
        (machine.root / "has-slept").touch()
        pad.send(isdv4_packet(5, 5, 5)[:4])
        assert verifier.expect(Unavailable).nonce == nonce
        verifier.expect_pads(BUILT_IN)
        verifier.arm(BUILT_IN)
        pad.play(scribble(0.2))
        assert sum(verifier.expect(Signed).signature.down) == 20
        assert "suspended" in daemon.log


def test_endless_bytes_with_no_header_overrun_no_buffer():
    decoder = Isdv4Decoder([ISDV4_REPLY])
    decoder.feed(b"\xa1", 0)
    tracemalloc.start()
    for _ in range(1000):
        decoder.feed(bytes(4096), 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000
    assert ink(decoder.feed(isdv4_packet(7, 8, 9), 0)) == [(7, 8)]


def test_after_dropped_events_the_kernel_is_asked_for_the_pens_state():
    states = iter(
        [InputState({}), InputState({codes.ABS_X: 900, codes.ABS_Y: 70}, {codes.BTN_TOOL_PEN})]
    )
    decoder = InputDecoder(TABLET, query=lambda: next(states))
    frames = {"pen": 1, "touch": 1, "x": 5}, DROPPED, {"x": 6}, {"x": 901}, {"touch": 1}
    samples = decoder.feed(events(*frames))
    assert [each.pen for each in samples] == [Pen.INK, Pen.LOST, Pen.UP, Pen.UP, Pen.INK]
    assert ink(samples) == [(5, 0), (901, 70)]


def test_a_device_that_fails_before_udev_says_so_is_dropped_and_found_again(
    tmp_path, verifier, machine
):
    with (
        SimulatedPad(machine.add_port("ttyS4", "WACf00c")) as pad,
        Daemon(tmp_path, ports=(), machine=machine),
    ):
        verifier.expect_pads(BUILT_IN)
        pad.unplug()  # udev still lists it
        verifier.expect_pads()
        verifier.send(Arm(BUILT_IN, bytes(16), 5))
        assert verifier.expect(Unavailable).reason == "pad-unplugged"
        pad.plug()
        verifier.expect_pads(BUILT_IN)


def test_a_dead_descriptor_is_closed_and_the_daemon_sleeps(tmp_path, verifier, pad):
    with Daemon(tmp_path) as daemon:
        verifier.expect_pads("simulated")
        terminal = os.path.realpath(pad.port)
        assert terminal in daemon.open_files()
        pad.unplug()
        verifier.expect_pads()
        assert not [path for path in daemon.open_files() if path.startswith(terminal)]
        until(lambda: "(sleeping)" in Path(f"/proc/{daemon.process.pid}/status").read_text())


def test_a_node_that_vanishes_or_will_not_open_spoils_nothing_else(tmp_path, verifier, machine):
    machine.add_input(1, TABLET)  # it has no node under /dev
    machine.add_input(2, TABLET).find_parent("input").attributes.clear()
    with (
        SimulatedPad(machine.add_port("ttyS4", "WACf00c")),
        Daemon(tmp_path, ports=(), machine=machine) as daemon,
    ):
        assert verifier.expect(Pads, lambda told: told.pads).pads[0].name == BUILT_IN
        until(lambda: "cannot open pad wacom-intuos-s" in daemon.log)


def test_readable_but_no_data_is_told_apart_from_an_unplug(pad):
    device = SerialDevice(str(pad.port), "isdv4", None)
    with pytest.raises(OSError, match="lock") as second_reader:
        SerialDevice(str(pad.port), "isdv4", None)
    assert is_busy(second_reader.value)
    assert device.read_raw() == []  # as when a reader that takes no lock came first
    pad.unplug()
    with pytest.raises(OSError, match=r"hung up|Input/output"):
        device.read_raw()
    device.close()
