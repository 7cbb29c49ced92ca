"""What `evemu-record` writes and `evemu-play` replays."""

import re
from collections import defaultdict
from collections.abc import Iterable

from paraph.errors import InputError
from paraph_drivers.input.codes import ABS_MT_SLOT, EV_ABS, EV_KEY, EV_SYN
from paraph_drivers.input.description import Axis, Description, set_bits
from paraph_drivers.input.state import Event
from paraph_drivers.recordings.recording import Recording, decode_events

MARK = re.compile(
    r"^[ \t]*(# EVEMU \d|I:( [0-9a-f]{4}){4}\s|E: \d+\.\d+( [0-9a-f]{4}){2} )", re.M | re.I
)
BITMAP_BYTES = {EV_SYN: 8, EV_KEY: 96, EV_ABS: 8}


class _DeviceLines:
    def __init__(self) -> None:
        self._name = ""
        self._ids: list[int] = []
        self._properties = bytearray()
        self._bitmaps: dict[int, bytearray] = defaultdict(bytearray)
        self._axes: dict[int, Axis] = {}

    def add(self, tag: str, rest: str, fields: list[str]) -> None:
        match tag:
            case "N":
                self._name = rest.strip()
            case "I":
                self._ids = [int(fields[index], 16) for index in range(3)]
            case "P":
                self._properties += bytes.fromhex("".join(fields))
            case "B":
                self._bitmaps[int(fields[0], 16)] += bytes.fromhex("".join(fields[1:]))
            case "A":
                self._axes[int(fields[0], 16)] = Axis(0, *map(_int32, fields[1:]))

    def describe(self) -> Description:
        if not self._ids:
            raise InputError("the device's description is missing; put it above the events")
        bus, vendor, product = self._ids
        keys, properties = _codes(self._bitmaps[EV_KEY]), _codes(self._properties)
        return Description(self._name, bus, vendor, product, keys, self._axes, properties)


def read(text: str) -> Recording:
    header, events, lines = _DeviceLines(), [], text.split("\n")
    for number, line in enumerate(lines, 1):
        tag, _, rest = line.strip().partition(":")
        fields = rest.partition("#")[0].split()
        try:
            if tag in ("E", "e"):
                events.append(_event(*fields))
            else:
                header.add(tag.upper(), rest, fields)
        except (ValueError, TypeError, IndexError):
            if number < len(lines):  # the recorder may have been stopped within its last line
                raise InputError(f"line {number} is not an evemu line") from None
    return decode_events("evemu", header.describe(), events)


def _event(time_s: str, kind: str, code: str, value: str) -> Event:
    if not 0 <= float(time_s) < 1e11:
        raise ValueError
    return float(time_s), int(kind, 16), int(code, 16), _int32(value)


def _int32(text: str) -> int:
    if abs(value := int(text)) > 2**32:
        raise ValueError
    return value


def _codes(bitmap: bytearray) -> frozenset[int]:
    return set_bits(int.from_bytes(bitmap[: BITMAP_BYTES[EV_KEY]], "little"))


def write(device: Description, events: Iterable[Event]) -> str:
    """The axes' present values join the first frame, as the format has no place for them."""
    lines = [
        "# EVEMU 1.3",
        f"N: {' '.join(device.name.split())}",
        f"I: {device.bus:04x} {device.vendor:04x} {device.product:04x} 0000",
        *_bitmap_lines("P:", device.properties, 8),
    ]
    present = {EV_SYN: (EV_SYN, EV_KEY, EV_ABS), EV_KEY: device.keys, EV_ABS: device.axes}
    for kind, size in BITMAP_BYTES.items():
        lines += _bitmap_lines(f"B: {kind:02x}", present[kind], size)
    for code, axis in device.axes.items():
        lines.append(f"A: {code:02x} {' '.join(map(str, axis[1:]))}")
    events = list(events)
    start_s = events[0][0] if events else 0.0
    values = [
        (start_s, EV_ABS, code, axis.value)
        for code, axis in device.axes.items()
        if code < ABS_MT_SLOT
    ]
    for time_s, kind, code, value in values + events:
        lines.append(f"E: {time_s - start_s:.6f} {kind:04x} {code:04x} {value:04d}")
    return "\n".join([*lines, ""])


def _bitmap_lines(prefix: str, codes: Iterable[int], size: int) -> list[str]:
    bitmap = sum(1 << code for code in codes).to_bytes(size, "little")
    return [f"{prefix} {bitmap[start : start + 8].hex(' ')}" for start in range(0, size, 8)]
