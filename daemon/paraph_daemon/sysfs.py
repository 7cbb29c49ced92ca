"""The devices that might be pads, as sysfs shows them. Nothing is opened, so anyone may look."""

import struct
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from paraph_drivers.input.description import Axis, Description, Kind, set_bits
from paraph_drivers.quirks import format_ids, quirks_of

TABLET_PNP_IDS = ("WACf", "FUJ")
WORD_BITS = 8 * struct.calcsize("l")


class Seen(NamedTuple):
    """`location` is the socket that it is plugged into. `problem` is why it cannot be used."""

    node: str
    driver: str
    kind: Kind
    model: str
    ids: str = ""
    serial: str = ""
    location: str = ""
    problem: str | None = None


def scan(root: Path) -> list[Seen]:
    sys = root / "sys"
    inputs = _each(sys.glob("class/input/event*"), _input_node, root)
    hid = _each(sys.glob("bus/hid/devices/*"), _hid_device, root)
    usb = _each(sys.glob("bus/usb/devices/*"), _usb_device, root)
    ports = _each(sys.glob("class/tty/tty[SUA]*"), _serial_port, root)
    # Of a pad's several HID interfaces, or its USB entry, show the one that works.
    hid.sort(key=lambda seen: not seen.node)
    hid = [seen for at, seen in enumerate(hid) if seen.node or not _has_ids(hid[:at], seen)]
    usb = [seen for seen in usb if not _has_ids(hid, seen)]
    # A port that inputattach has handed to the kernel is read through its input node.
    attached = {seen.location for seen in inputs}
    return [*inputs, *hid, *usb, *(seen for seen in ports if seen.location not in attached)]


def _each(
    entries: Iterable[Path], describe: Callable[[Path, Path], Seen | None], root: Path
) -> list[Seen]:
    found = []
    for entry in sorted(entries):
        with suppress(OSError, ValueError, KeyError):  # unplugged while we look
            if seen := describe(entry, root / "dev"):
                found.append(seen)
    return found


def _has_ids(others: list[Seen], seen: Seen) -> bool:
    return any(other.ids == seen.ids for other in others)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()


def _bitmap(path: Path) -> frozenset[int]:
    words = reversed(_text(path).split())
    return set_bits(sum(int(word, 16) << WORD_BITS * index for index, word in enumerate(words)))


def _input_node(entry: Path, dev: Path) -> Seen | None:
    folder = entry / "device"
    bus, vendor, product = (
        int(_text(folder / "id" / n), 16) for n in ("bustype", "vendor", "product")
    )
    device = Description(
        _text(folder / "name"),
        bus,
        vendor,
        product,
        keys=_bitmap(folder / "capabilities/key"),
        axes=dict.fromkeys(_bitmap(folder / "capabilities/abs"), Axis()),
        properties=_bitmap(folder / "properties"),
    )
    if device.kind is None or device.quirks.hidraw:
        return None
    serial, location = _text(folder / "uniq"), _text(folder / "phys").partition("/")[0]
    node = str(dev / "input" / entry.name)
    return Seen(node, "evdev", device.kind, device.name, device.ids, serial, location)


def _hid_device(entry: Path, dev: Path) -> Seen | None:
    facts = dict(line.partition("=")[::2] for line in _text(entry / "uevent").splitlines())
    _, vendor, product = (int(part, 16) for part in facts["HID_ID"].split(":"))
    nodes = [str(dev / node.name) for node in entry.glob("hidraw/hidraw*")]
    seen = _signature_pad(format_ids(vendor, product), nodes[0] if nodes else "")
    return seen and seen._replace(
        model=facts.get("HID_NAME") or seen.model,
        serial=facts.get("HID_UNIQ", ""),
        location=facts.get("HID_PHYS", "").partition("/")[0],
    )


def _usb_device(entry: Path, _: Path) -> Seen | None:
    return _signature_pad(f"{_text(entry / 'idVendor')}:{_text(entry / 'idProduct')}", "")


def _signature_pad(ids: str, node: str) -> Seen | None:
    quirks = quirks_of(ids)
    if not quirks.hidraw and not quirks.unsupported:
        return None
    problem = quirks.unsupported
    if not problem and not node:
        problem = (
            "the kernel made no hidraw node for it, as when its wacom driver claims an STU pad "
            "and then fails. See `dmesg`; the boot option hid.ignore_special_drivers=1 may help"
        )
    return Seen(node, quirks.hidraw or "", Kind.SIGNATURE_PAD, quirks.model, ids, problem=problem)


def _serial_port(entry: Path, dev: Path) -> Seen | None:
    node = str(dev / entry.name)
    if entry.name.startswith(("ttyUSB", "ttyACM")):
        return Seen(node, "", Kind.SERIAL_PORT, "USB serial adapter", location=entry.name)
    # Newer kernels put two more levels between a port and its PnP device.
    port = (entry / "device").resolve(strict=True)
    for folder in (port, *port.parents[:2]):
        if (folder / "id").is_file():
            for pnp_id in _text(folder / "id").split():
                if pnp_id.startswith(TABLET_PNP_IDS):
                    model = f"Built-in serial pen {pnp_id}"
                    return Seen(node, "isdv4", Kind.PEN_TABLET, model, location=entry.name)
    return None
