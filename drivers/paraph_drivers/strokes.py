"""From a pad's samples to a `Signature`."""

from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise
from math import dist

from paraph.signature import Point, Signature
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.timing import is_batched, spread_bursts

JUMP_SHARE = 0.04  # of the pad's width
JUMP_RATIO = 6  # to the steps around it: no hand speeds up so much in one sample
LONGEST_JUMP = 2  # samples


def to_signature(samples: Sequence[Sample], surface: Surface, pad: str | None = None) -> Signature:
    return Signature.from_strokes(to_strokes(samples, surface), pad, surface.units_per_mm)


def to_strokes(samples: Sequence[Sample], surface: Surface) -> list[list[Point]]:
    times_s = [sample.time_s for sample in samples]
    if surface.stamped and not is_batched(times_s):
        times_s = list(accumulate(times_s, max))
    else:
        times_s = spread_bursts(times_s)
    # A pad that senses no pressure reports one value throughout.
    has_pressure = len({sample.pressure for sample in samples if sample.pen is Pen.INK}) > 1
    strokes, previous = [], Pen.UP
    for pen, run in groupby(zip(times_s, samples, strict=True), key=lambda pair: pair[1].pen):
        if pen is Pen.INK:
            stroke = [
                Point(time_s, x, surface.height - y, pressure if has_pressure else None)
                for time_s, (_, _, x, y, pressure) in run
            ]
            strokes.append(without_outliers(stroke, JUMP_SHARE * surface.width))
        elif pen is Pen.PALM and previous is Pen.INK:
            strokes.pop()
        previous = pen
    return strokes


def without_outliers(stroke: list[Point], least_jump: float) -> list[Point]:
    """Drop samples that leap away from the line and straight back, or off its end."""
    places = [point[1:3] for point in stroke]
    steps = [dist(a, b) for a, b in pairwise(places)]
    outliers: set[int] = set()
    for index in (index for index, step in enumerate(steps) if step > least_jump):
        usual = steps[index] / JUMP_RATIO
        before, after = steps[max(index - 2, 0) : index], steps[index + 1 : index + 3]
        if index == 0 and after and max(after) < usual:
            outliers.add(0)
        if index == len(steps) - 1 and before and max(before) < usual:
            outliers.add(index + 1)
        for back in range(index + 2, min(index + 2 + LONGEST_JUMP, len(places))):
            around = before[-1:] + steps[back : back + 1]
            if max([dist(places[index], places[back]) / (back - index), *around]) < usual:
                outliers.update(range(index + 1, back))
                break
    return [point for index, point in enumerate(stroke) if index not in outliers]
