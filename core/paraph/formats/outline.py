"""A signature's ink as a still picture shows it."""

from itertools import pairwise
from typing import NamedTuple

from paraph.signature import Signature

LONG_SIDE = 1000
MARGIN = 20
PEN_WIDTH = 6
STEP = 4
MAX_POINTS = 20_000


class Outline(NamedTuple):
    width: int
    height: int
    strokes: list[list[tuple[int, int]]]  # from the top left


def outline(signature: Signature) -> Outline:
    """Points lie evenly along the ink, since the samples' own spacing would tell the speed."""
    strokes = [[complex(p.x, -p.y) for p in stroke] for stroke in signature.strokes()]
    x = [point.real for stroke in strokes for point in stroke]
    y = [point.imag for stroke in strokes for point in stroke]
    corner, size = complex(min(x), min(y)), complex(max(x) - min(x), max(y) - min(y))
    unit = max(size.real, size.imag, 1e-9) / (LONG_SIDE - 2 * MARGIN)
    strokes = [[(point - corner) / unit + MARGIN * (1 + 1j) for point in s] for s in strokes]
    length = sum(abs(end - start) for stroke in strokes for start, end in pairwise(stroke))
    step = max(STEP, length / MAX_POINTS)
    return Outline(
        round(size.real / unit) + 2 * MARGIN,
        round(size.imag / unit) + 2 * MARGIN,
        [[(round(p.real), round(p.imag)) for p in walk(stroke, step)] for stroke in strokes],
    )


def walk(stroke: list[complex], step: float) -> list[complex]:
    """The stroke's two ends, and a point at every `step` between them."""
    points, ahead = stroke[:1], step
    for start, end in pairwise(stroke):
        length = abs(end - start)
        while ahead < length:
            points.append(start + (end - start) * (ahead / length))
            ahead += step
        ahead -= length
    return [*points, stroke[-1]]
