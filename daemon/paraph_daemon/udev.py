"""The devices that might be pads, as udev lists them. Nothing is opened, so anyone may look."""

import struct
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import pyudev

from paraph.settings.capture import Axes
from paraph_drivers.axes import UPRIGHT, axes_of_matrix
from paraph_drivers.input.description import Axis, Description, PadKind, set_bits
from paraph_drivers.quirks import format_ids, quirks_of

TABLET_PNP_IDS = ("WACf", "FUJ")
WORD_BITS = 8 * struct.calcsize("l")
NO_HIDRAW = (
    "the kernel made no hidraw node for it. Run `sudo paraph install`, whose udev rules give an "
    "STU pad a driver; if that does not help, see `sudo dmesg`"
)


class Seen(NamedTuple):
    """`location` is the socket that it is plugged into. `problem` is why it cannot be used."""

    node: str
    driver: str
    kind: PadKind
    model: str
    ids: str = ""
    serial: str = ""
    location: str = ""
    problem: str | None = None
    axes: Axes = UPRIGHT
    other_nodes: tuple[str, ...] = ()  # of the same pen


@cache
def context() -> pyudev.Context:
    return pyudev.Context()


def list_devices(subsystem: str, names: str) -> Iterable[pyudev.Device]:
    return list(context().list_devices(subsystem=subsystem, sys_name=names))


def scan() -> list[Seen]:
    inputs = _each(list_devices("input", "event*"), _input_node)
    hid = _each(list_devices("hid", "*"), _hid_device)
    usb = _each(list_devices("usb", "*"), _usb_device)
    ports = _each(list_devices("tty", "tty[SUA]*"), _serial_port)
    # Of a pad's several HID interfaces, or its USB entry, show the one that works.
    hid.sort(key=lambda seen: not seen.node)
    hid = [seen for at, seen in enumerate(hid) if seen.node or not _has_ids(hid[:at], seen)]
    usb = [seen for seen in usb if not _has_ids(hid, seen)]
    # A port that inputattach has handed to the kernel is read through its input node.
    attached = {seen.location for seen in inputs}
    return [*inputs, *hid, *usb, *(seen for seen in ports if seen.location not in attached)]


def _each(
    devices: Iterable[pyudev.Device], describe: Callable[[pyudev.Device], Seen | None]
) -> list[Seen]:
    found = []
    for device in devices:
        with suppress(ValueError, KeyError):  # unplugged while we look
            if seen := describe(device):
                found.append(seen)
    return found


def _has_ids(others: list[Seen], seen: Seen) -> bool:
    return any(other.ids == seen.ids for other in others)


def _text(device: pyudev.Device | None, attribute: str) -> str:
    value = b"" if device is None else device.attributes.get(attribute, b"")
    return value.decode(errors="replace").strip()


def _bitmap(device: pyudev.Device, attribute: str) -> frozenset[int]:
    words = reversed(_text(device, attribute).split())
    return set_bits(sum(int(word, 16) << WORD_BITS * index for index, word in enumerate(words)))


def _input_node(node: pyudev.Device) -> Seen | None:
    owner = node.find_parent("input")
    bus, vendor, product = (
        int(_text(owner, f"id/{name}"), 16) for name in ("bustype", "vendor", "product")
    )
    device = Description(
        _text(owner, "name"),
        bus,
        vendor,
        product,
        keys=_bitmap(owner, "capabilities/key"),
        axes=dict.fromkeys(_bitmap(owner, "capabilities/abs"), Axis()),
        properties=_bitmap(owner, "properties"),
    )
    if device.kind is None or device.quirks.hidraw or not node.device_node:
        return None
    serial, location = _text(owner, "uniq"), _text(owner, "phys").partition("/")[0]
    axes = axes_of_matrix(node.properties.get("LIBINPUT_CALIBRATION_MATRIX", ""))
    return Seen(
        node.device_node, "evdev", device.kind, device.name, device.ids, serial, location, axes=axes
    )


def _hid_device(device: pyudev.Device) -> Seen | None:
    facts = device.properties
    _, vendor, product = (int(part, 16) for part in facts["HID_ID"].split(":"))
    if (seen := _signature_pad(format_ids(vendor, product))) is None:
        return None
    for child in device.children:
        if child.subsystem == "hidraw" and child.device_node and seen.driver:
            seen = seen._replace(node=child.device_node, problem=None)
    return seen._replace(
        model=facts.get("HID_NAME") or seen.model,
        serial=facts.get("HID_UNIQ", ""),
        location=facts.get("HID_PHYS", "").partition("/")[0],
    )


def _usb_device(device: pyudev.Device) -> Seen | None:
    return _signature_pad(f"{_text(device, 'idVendor')}:{_text(device, 'idProduct')}")


def _signature_pad(ids: str) -> Seen | None:
    quirks = quirks_of(ids)
    if not quirks.hidraw and not quirks.unsupported:
        return None
    problem = quirks.unsupported or NO_HIDRAW
    return Seen("", quirks.hidraw or "", PadKind.SIGNATURE_PAD, quirks.model, ids, problem=problem)


def _serial_port(port: pyudev.Device) -> Seen | None:
    node, name = port.device_node or "", port.sys_name
    if name.startswith(("ttyUSB", "ttyACM")):
        return Seen(node, "", PadKind.SERIAL_PORT, "USB serial adapter", location=name)
    for pnp_id in _text(port.find_parent("pnp"), "id").split():
        if pnp_id.startswith(TABLET_PNP_IDS):
            model = f"Built-in serial pen {pnp_id}"
            return Seen(node, "isdv4", PadKind.PEN_TABLET, model, location=name)
    return None
