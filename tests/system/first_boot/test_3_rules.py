"""The udev rules give the daemon the devices that it opens by default, and no others."""

import time
from functools import partial

import pytest
from evdev import ecodes as e

from paraph.settings.capture import CaptureSettings
from paraph_daemon.discovery import find_pads
from tests.system import machine
from tests.system.devices.uinput import (
    PEN_AXES,
    Keyboard,
    PenTablet,
    Touchscreen,
    UinputDevice,
    line,
)
from tests.system.signing import at_each_prompt


def device(keys, vendor, product=1):
    events = {e.EV_KEY: keys, e.EV_ABS: PEN_AXES}
    return lambda: UinputDevice("Rig Device", events, vendor=vendor, product=product)


OURS, HIDDEN, LEFT = (True, True), (False, True), (False, False)
DEVICES = {
    "pen tablet": (PenTablet, OURS),
    "pen with no tool bit": (device([e.BTN_TOUCH, e.BTN_LEFT], 0x5543), OURS),
    "tablet's buttons": (device([e.BTN_0, e.BTN_1, e.BTN_STYLUS], 0x056A), HIDDEN),
    "tablet's finger sensor": (device([e.BTN_TOUCH, e.BTN_TOOL_FINGER], 0x056A), HIDDEN),
    "tablet's keyboard": (lambda: Keyboard("Rig Tablet Keyboard", vendor=0x256C), HIDDEN),
    "STU's input node": (device([e.BTN_TOUCH, e.BTN_TOOL_PEN], 0x056A, 0x00A5), HIDDEN),
    "pen display": (lambda: PenTablet("Rig Display Pen", [e.INPUT_PROP_DIRECT]), LEFT),
    "signing display": (device([e.BTN_TOUCH, e.BTN_TOOL_PEN], 0x056A, 0x00FB), LEFT),
    "touchscreen": (Touchscreen, LEFT),
    "resistive touchscreen": (device([e.BTN_TOUCH], 0x0EEF), LEFT),
    "laptop's touchpad": (device([e.BTN_TOUCH, e.BTN_TOOL_FINGER], 0x06CB), LEFT),
    "keyboard": (lambda: Keyboard("Rig Keyboard"), LEFT),
}


@pytest.mark.parametrize("kind", DEVICES)
def test_who_gets_each_kind_of_device(kind):
    plug, (is_ours, is_hidden) = DEVICES[kind]
    with plug() as plugged:
        properties = machine.udev_properties(plugged.node)
        opened = [found.device.node for found in find_pads(CaptureSettings()) if not found.problem]
        assert (plugged.node.group() == "paraph-capture") == is_ours
        assert (str(plugged.node) in opened) == is_ours
        assert plugged.node.stat().st_mode & 0o777 == 0o660
        assert ("LIBINPUT_IGNORE_DEVICE" in properties) == is_hidden
        assert ("ID_INPUT" in properties) != is_hidden


def draw_on(nodes):
    for frame in line(80):
        for node in nodes:
            node.report(node.events(frame))
        time.sleep(0.01)


def test_a_tablet_with_two_pen_nodes_is_one_pad_whichever_of_them_sends(admin):
    first = PenTablet("Twin Pen", vendor=0x256C, phys="usb-twin/input0")
    second = PenTablet("Twin Stylus", vendor=0x256C, phys="usb-twin/input1")
    with first, second:
        machine.until(lambda: first.is_held and second.is_held)
        machine.until(lambda: machine.pad_names() == ["twin"])
        for nodes in ([second], [first], [first, second]):
            draw = at_each_prompt(partial(draw_on, nodes))
            taken = admin.capture(pad="twin", timeout_s=120, on_event=draw)
            assert list(taken.x) == [frame.x for frame in line(80) if frame.down]
