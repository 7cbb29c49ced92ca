"""ISO/IEC 19794-7:2007, full format."""

import math
import struct
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import msgspec

from paraph.errors import InputError
from paraph.formats import samples
from paraph.formats.iso_wrappers import record_in
from paraph.formats.options import ReadOptions
from paraph.formats.samples import Column, Origin
from paraph.signature import Signature

MAGIC = b"SDI\0"
VERSION = b" 10\0"
LATER_VERSIONS = {b"020\0": "ISO/IEC 19794-7:2014 or 2021"}
OUR_EXTENSION = b"Paraph"

# From bit 15 of the mask down.
CHANNELS = ("X", "Y", "Z", "VX", "VY", "AX", "AY", "T", "DT", "F", "S", "TX", "TY", "AZ", "EL", "R")
SCALE, MINIMUM, MAXIMUM, MEAN, DEVIATION, CONSTANT, DETRENDED = (0x80 >> bit for bit in range(7))
HAS_EXTENSION = 0x80
ZERO = 32768  # of a signed channel
TOP = 65535
MAX_SCALE = 65520


class ChannelHeader(NamedTuple):
    flags: int
    scale: float | None
    maximum: int | None


class _Cursor:
    def __init__(self, content: bytes, at: int) -> None:
        self.content, self.at = content, at

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.content):
            raise InputError("the ISO/IEC 19794-7 record is cut short")
        return self.content[self.at - size : self.at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))


def parse(content: bytes, options: ReadOptions) -> Signature:
    is_bare = content.startswith((MAGIC, b"SCD\0"))
    content = content if is_bare else record_in(content)
    cursor = _Cursor(content, 0)
    _check_edition(cursor.take(4), cursor.take(4))
    mask = cursor.number(2)
    names = [name for bit, name in enumerate(CHANNELS) if mask & 0x8000 >> bit]
    channels = {name: _channel_header(cursor) for name in names}
    for name in "XY":
        if name not in channels or channels[name].flags & CONSTANT:
            raise InputError(f"the record has no {name} values")
        if channels[name].flags & DETRENDED:
            raise InputError(f"the linear part of {name} was removed, so the shape is lost")
    cursor.take(1)
    extended, count = bool(cursor.number(1)), cursor.number(3)
    samples.check_row_count(count)
    if not count:
        raise InputError("the record has no points")
    sampled = [name for name in names if not channels[name].flags & CONSTANT]
    layout = _point_layout(cursor, sampled, count, extended, is_bare)
    points = layout.iter_unpack(cursor.take(layout.size * count))
    values = dict(zip(sampled, zip(*points, strict=True), strict=True))
    return _signature(channels, values, cursor.take(cursor.number(2)) if extended else b"", options)


def _check_edition(magic: bytes, version: bytes) -> None:
    if (magic, version) == (MAGIC, VERSION):
        return
    number = version.rstrip(b"\0").decode("ascii", "replace")
    edition = LATER_VERSIONS.get(version, f"version {number!r} of ISO/IEC 19794-7")
    form = "" if magic == MAGIC else " in compressed format"
    raise InputError(
        f"this is a record of {edition}{form}; Paraph reads only the 2007 edition's full format"
    )


def _channel_header(cursor: _Cursor) -> ChannelHeader:
    flags = cursor.number(1)
    words = {f: cursor.number(2) for f in (SCALE, MINIMUM, MAXIMUM, MEAN, DEVIATION) if flags & f}
    return ChannelHeader(
        flags, _scale(words[SCALE]) if SCALE in words else None, words.get(MAXIMUM)
    )


def _scale(word: int) -> float:
    return math.ldexp(1 + (word & 0x7FF) / 2048, (word >> 11) - 16)


def _scale_word(scale: float) -> int:
    """The largest scale that the word can hold and that is no larger."""
    fraction, exponent = math.frexp(min(max(scale, 2**-16), MAX_SCALE))
    return (exponent + 15) << 11 | int((2 * fraction - 1) * 2048)


def _point_layout(
    cursor: _Cursor, names: list[str], count: int, extended: bool, is_bare: bool
) -> struct.Struct:
    """Writers disagree on whether S takes one byte or two; the record's length settles it.

    A wrapper may go on after the record, which is no matter unless it leaves that in doubt.
    """
    size, ends, layouts = len(cursor.content), [], []
    for switch in "BH":
        layout = struct.Struct(">" + "".join(switch if name == "S" else "H" for name in names))
        end = cursor.at + layout.size * count
        if extended:
            end += 2 + int.from_bytes(cursor.content[end : end + 2])
        if end == size:
            return layout
        ends.append(end)
        layouts.append(layout)
    if not is_bare and ends[0] < size and ("S" not in names or size < ends[1]):
        return layouts[0]
    problem = "is cut short" if size < ends[0] else "has bytes left over"
    raise InputError(f"the record {problem}: its header describes {ends[0]} bytes, not {size}")


def _signature(
    channels: dict[str, ChannelHeader],
    values: dict[str, tuple[int, ...]],
    extension: bytes,
    options: ReadOptions,
) -> Signature:
    x_scale, y_scale = channels["X"].scale, channels["Y"].scale  # units per metre
    origin = Origin(units_per_mm=x_scale / 1000 if x_scale and y_scale else None)
    if extension.startswith(OUR_EXTENSION):
        origin = msgspec.json.decode(extension.removeprefix(OUR_EXTENSION), type=Origin)
    stretch = x_scale / y_scale if x_scale and y_scale else 1
    x = [(value - ZERO) / origin.zoom for value in values["X"]]
    y = [(value - ZERO) * stretch / origin.zoom for value in values["Y"]]
    force = values.get("F")
    down = list(map(bool, values["S"])) if "S" in values else samples.touching(force, len(x))
    return samples.assemble(
        samples.stroke_spans(down),
        _times(channels, values, options),
        x,
        y,
        force,
        full_pressure=(force and channels["F"].maximum) or options.full_pressure or 1,
        pad=origin.pad,
        units_per_mm=origin.units_per_mm,
    )


def _times(
    channels: dict[str, ChannelHeader], values: dict[str, tuple[int, ...]], options: ReadOptions
) -> Column | None:
    if "T" in values:
        return samples.seconds(values["T"], samples.ticks_per_second(channels["T"].scale, options))
    if "DT" in values:
        per_second = samples.ticks_per_second(channels["DT"].scale, options)
        return samples.seconds(list(accumulate(values["DT"])), per_second)
    rate_hz = channels["DT"].scale if "DT" in channels else None
    return samples.steady_clock(len(values["X"]), rate_hz or options.rate_hz)


def encode(signature: Signature) -> bytes:
    ink = Signature.from_strokes(samples.timed_strokes(signature, "ISO/IEC 19794-7"))
    zoom, scale = _zoom(ink, signature.units_per_mm)
    length = bytes([0]) if scale is None else struct.pack(">BH", SCALE, scale)
    columns = {"X": (length, _place(ink.x, zoom)), "Y": (length, _place(ink.y, zoom))}
    columns["DT"] = _steps(ink.time_s or ())
    if ink.pressure is None:
        columns["S"] = (bytes([0]), list(map(int, ink.down)))
    else:  # contact is a force above zero, which spares readers the disputed S channel
        force = [max(1, round(p * TOP)) * on for p, on in zip(ink.pressure, ink.down, strict=True)]
        columns["F"] = (struct.pack(">BHH", MINIMUM | MAXIMUM, 0, TOP), force)
    descriptions, values = zip(*columns.values(), strict=True)
    layout = struct.Struct(">HHHB" if "S" in columns else ">HHHH")
    extension = b""
    if (origin := Origin(zoom, signature.pad, signature.units_per_mm)) != Origin():
        note = OUR_EXTENSION + msgspec.json.encode(origin)
        extension = len(note).to_bytes(2) + note
    mask = sum(0x8000 >> CHANNELS.index(name) for name in columns)
    header = (MAGIC, VERSION, mask.to_bytes(2), *descriptions, bytes([0]))
    body = (bytes([HAS_EXTENSION if extension else 0]), len(ink.x).to_bytes(3))
    return b"".join(chain(header, body, map(layout.pack, *values), [extension]))


def _zoom(ink: Signature, units_per_mm: float | None) -> tuple[float, int | None]:
    """What to multiply x and y by to suit 16 bits, and the scale word that then holds."""
    room = (TOP - 3) / max(max(ink.x) - min(ink.x), max(ink.y) - min(ink.y), 1e-6)
    whole = all(value == round(value) for value in ink.x + ink.y)
    zoom = 1.0 if whole and room >= 1 else 2.0 ** math.floor(math.log2(room))
    if units_per_mm is None or not units_per_mm * zoom >= 1e-3 or units_per_mm > 1e9:
        return zoom, None
    word = _scale_word(units_per_mm * 1000 * zoom)
    exact = _scale(word) / (units_per_mm * 1000)
    # Within the word's own precision, whole numbers are better left as they are.
    return zoom if exact / zoom > 1 - 1 / 2048 else exact, word


def _place(column: Column, zoom: float) -> list[int]:
    values = [round(value * zoom) for value in column]
    fits = min(values) >= -ZERO and max(values) < ZERO
    shift = ZERO if fits else ZERO - (min(values) + max(values) + 1) // 2
    return [value + shift for value in values]


def _steps(time_s: Column) -> tuple[bytes, list[int]]:
    longest_s = max((end - start for start, end in pairwise(time_s)), default=0)
    scale = next((s for s in (10_000, 1000, 100) if longest_s * s < TOP - 1), None)
    if scale is None:
        raise InputError(f"ISO/IEC 19794-7 cannot hold this signature's pause of {longest_s:.0f} s")
    ticks = [round(time * scale) for time in time_s]
    steps = [end - start for start, end in pairwise([0, *ticks])]
    return struct.pack(">BH", SCALE, _scale_word(scale)), steps
