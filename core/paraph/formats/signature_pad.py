"""The JSON of signature_pad's `toData()` and `fromData()`."""

import math

import msgspec

from paraph.errors import InputError
from paraph.formats import samples
from paraph.formats.options import ReadOptions
from paraph.formats.samples import Origin
from paraph.signature import Signature

CANVAS_PX = 600
MARGIN_PX = 10


class _Point(msgspec.Struct):
    x: float
    y: float
    time: float  # ms
    pressure: float | None = 0


class _Group(msgspec.Struct, rename="camel"):
    points: list[_Point]
    pen_color: object = "black"
    dot_size: object = 0
    min_width: object = 0.5
    max_width: object = 2.5
    velocity_filter_weight: object = 0.7
    composite_operation: str | None = "source-over"
    paraph: Origin | msgspec.UnsetType = msgspec.UNSET


def parse(text: str, options: ReadOptions) -> Signature:
    try:
        strokes = msgspec.json.decode(text, type=list[_Group | list[_Point]], strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"this is not signature_pad's list of strokes: {error}") from None
    groups = [_Group(stroke) if isinstance(stroke, list) else stroke for stroke in strokes]
    if any(group.composite_operation == "destination-out" for group in groups):
        raise InputError("it has eraser strokes; ask for the signature again, in one go")
    points = [point for group in groups for point in group.points]
    samples.check_row_count(len(points))
    origin = (groups and groups[0].paraph) or Origin()
    return samples.assemble(
        samples.spans_of_lengths([len(group.points) for group in groups]),
        samples.seconds([point.time for point in points], 1000),
        [point.x / origin.zoom for point in points],
        [-point.y / origin.zoom for point in points],
        [point.pressure or 0 for point in points],
        pad=origin.pad,
        units_per_mm=origin.units_per_mm,
    )


def encode(signature: Signature) -> bytes:
    strokes = samples.timed_strokes(signature, "signature_pad's JSON")
    x, y = zip(*((point.x, point.y) for stroke in strokes for point in stroke), strict=True)
    left, top, size = min(x), max(y), max(max(x) - min(x), max(y) - min(y), 1e-6)
    # A power of two, so that reading undoes it exactly.
    zoom = 2.0 ** math.floor(math.log2((CANVAS_PX - 2 * MARGIN_PX) / size))
    groups = [
        _Group(
            [
                _Point(
                    (point.x - left) * zoom + MARGIN_PX,
                    (top - point.y) * zoom + MARGIN_PX,
                    round((point.time_s or 0) * 1000, 6),
                    point.pressure or 0,
                )
                for point in stroke
            ]
        )
        for stroke in strokes
    ]
    groups[0].paraph = Origin(zoom, signature.pad, signature.units_per_mm)
    return msgspec.json.encode(groups, enc_hook=float) + b"\n"
