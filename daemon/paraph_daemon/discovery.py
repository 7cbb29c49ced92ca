"""Which pads there are, what they are called, and which may be opened."""

from pathlib import Path
from typing import NamedTuple

from paraph.settings.capture import CaptureSettings, PadOptions
from paraph_drivers.tip import Thresholds
from paraph_drivers.transports.device import Device


class Found(NamedTuple):
    name: str
    node: str
    driver: str
    model: str
    options: PadOptions
    problem: str | None = None


def find_pads(settings: CaptureSettings) -> list[Found]:
    return [
        Found(pad.name or Path(pad.port).name, pad.port, pad.protocol, "Wacom serial tablet", pad)
        for pad in settings.serial
    ]


def open_pad(found: Found) -> Device:
    from paraph_drivers.transports.serial_port import SerialDevice

    press = found.options.press
    return SerialDevice(found.node, "isdv4", None if press is None else Thresholds(press, press))
