"""Signature pads that have only a hidraw node."""

import json
from pathlib import Path

import pytest

from paraph_drivers import stu
from paraph_tools.simulated.encoders import epad_report, stu_capability, stu_report
from tests.system import machine
from tests.system.devices.uhid import UhidDevice, vendor_descriptor
from tests.system.signing import at_each_prompt


def test_the_epads_real_descriptor_and_capture_give_its_two_strokes(admin, shared):
    recordings = shared / "recordings"
    descriptor = bytes.fromhex((recordings / "epadlink-epad-report-descriptor.hex").read_text())
    samples = json.loads((recordings / "epadlink-epad-scribble.json").read_text())["samples"]
    reports = [epad_report(s["x"], s["y"], s["pressure"], s["touch"]) for s in samples]
    with UhidDevice("ePadLink USB ePad", 0x04DF, 0x0012, descriptor) as epad:
        machine.wait_for_pad("epadlink-usb-epad")
        assert not list(epad.folder.glob("input")), "the kernel was expected to make no evdev node"
        assert epad.node().group() == "paraph-capture"
        taken = admin.capture(
            pad="epadlink-usb-epad", on_event=at_each_prompt(lambda: epad.play(reports))
        )
    assert len(taken.strokes()) == 2
    assert [point.x for stroke in taken.strokes() for point in stroke] == [
        sample["x"] for sample in samples if sample["touch"]
    ]


@pytest.mark.parametrize(
    "wacom_first", [False, True], ids=["wacom loads late", "wacom fails first"]
)
def test_an_stu_works_beside_the_wacom_driver_and_inks_only_in_an_attempt(admin, wacom_first):
    """Synthetic: no STU's descriptor or reports have been published."""
    if wacom_first:
        machine.run("modprobe", "--remove", "hid-kensington")
        machine.run("modprobe", "wacom")
    features = {stu.CAPABILITY: stu_capability(9600, 6000, 1023)}
    descriptor = vendor_descriptor({stu.PEN_DATA: 6}, {stu.CAPABILITY: 16, 0x20: 1, 0x21: 1})
    stroke = [
        *(stu_report(1000 + 50 * n, 3000, 500) for n in range(80)),
        stu_report(0, 0, 0, False),
    ]
    with UhidDevice("Rig STU", 0x056A, 0x00A5, descriptor, features) as pad:
        machine.until(Path("/sys/bus/hid/drivers/wacom").exists)
        machine.until(lambda: (pad.folder / "driver").resolve().name == "kensington")
        machine.udev_properties(pad.node())
        machine.wait_for_pad("rig-stu")

        def sign():
            machine.until(lambda: pad.told[-1:] == [stu.INK_ON])
            pad.play(stroke)

        taken = admin.capture(pad="rig-stu", on_event=at_each_prompt(sign))
        machine.until(lambda: pad.told[-2:] == [stu.INK_OFF, stu.CLEAR_SCREEN])
    machine.until(lambda: "rig-stu" not in machine.pad_names())
    assert list(taken.x) == [1000 + 50 * n for n in range(80)]


def test_another_device_of_the_epads_maker_stays_roots():
    with UhidDevice("Keyboard", 0x04DF, 0x0032, vendor_descriptor({1: 8}, {})) as other:
        machine.udev_properties(other.node())
        assert other.node().group() == "root"
