"""Opening a pad. Each transport's library is loaded only when a pad needs it."""

import errno
import os

from paraph.settings.capture import PadOptions
from paraph_daemon.discovery import Found
from paraph_drivers.axes import UPRIGHT
from paraph_drivers.tip import TipThresholds
from paraph_drivers.transports.device import Device
from paraph_drivers.transports.screen import ScreenDevice
from paraph_drivers.transports.turned import TurnedDevice

RELEASE_SHARE = 0.75  # of `press`, unless the settings say

_BUSY = (errno.EBUSY, errno.EAGAIN)
_EXPLANATIONS = {
    **dict.fromkeys(_BUSY, "another program holds it"),
    errno.ENOENT: "it is not plugged in",
    errno.EACCES: "this user may not open it; `sudo paraph install` gives the daemon access",
}


def open_pad(found: Found) -> Device:
    """It may take seconds. Raises `OSError`, or `InputError` if the pad's answers are wrong."""
    device = open_as_mounted(found)
    return device if found.axes == UPRIGHT else TurnedDevice(device, found.axes)


def open_as_mounted(found: Found) -> Device:
    """Like `open_pad`, but its samples are not set upright."""
    node, driver, thresholds = found.device.node, found.device.driver, _thresholds(found.options)
    if found.device.other_nodes:
        from paraph_drivers.transports.pen_nodes import PenNodes

        return PenNodes((node, *found.device.other_nodes), thresholds)
    if driver == "screen":
        return ScreenDevice(node)
    if driver == "evdev":
        from paraph_drivers.transports.input_node import InputDevice

        return InputDevice(node, thresholds)
    if driver in ("epad", "stu"):
        from paraph_drivers.transports.hidraw import HidDevice, StuDevice

        return (StuDevice if driver == "stu" else HidDevice)(node, driver, thresholds)
    from paraph_drivers.transports.serial_port import SerialDevice

    return SerialDevice(node, driver, thresholds)


def is_busy(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in _BUSY


def describe_failure(error: Exception) -> str:
    if not isinstance(error, OSError) or not error.errno:
        return str(error)
    return _EXPLANATIONS.get(error.errno) or os.strerror(error.errno).lower()


def _thresholds(options: PadOptions) -> TipThresholds | None:
    if options.press is None:
        return None
    release = RELEASE_SHARE * options.press if options.release is None else options.release
    return TipThresholds(options.press, release)
