"""A quick search of thousands of outlines for those that a probe may be a copy of.

Each outline is marked at even steps. Where two paths are one, the marks of the first are an affine
map of those of the second. A disguise moves the marks, so they are spaced in three ways.
"""

import math
from enum import IntEnum
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.compiled import brief_kernel, inlined, kernel

MARKS = 80
LEAST_MARKS = 40  # the shortest overlap
LATEST_START = 24
WHOLE_CANDIDATES, PARTIAL_CANDIDATES = 4, 3  # for each spacing

Outlines = NDArray[np.int8]  # [outline,] axis, point
Span = tuple[float, float]


class Spacing(IntEnum):
    TIME = 0  # stretching an axis does not move these marks
    LENGTH = 1  # a change of pace does not move these
    EVENED_LENGTH = 2  # neither moves these, but a cut does


class Overlap(NamedTuple):
    """A part of the probe and of a known outline, each in shares of its points."""

    known: int
    probe_span: Span = (0.0, 1.0)
    known_span: Span = (0.0, 1.0)
    is_whole: bool = True


def _ways() -> Indices:
    """Rows of the probe's first and last mark, then the known outline's. The whole is first."""
    last = MARKS - 1
    ends, starts = range(last, LEAST_MARKS - 2, -1), range(1, LATEST_START + 1)
    ways = [(0, last, 0, end) for end in ends] + [(0, end, 0, last) for end in ends[1:]]
    for start in starts:
        ways += [(start, last, 0, last), (0, last, start, last)]
    for start, end in product(starts[1::2], ends[2:30:2]):
        ways += [(start, last, 0, end), *[(0, last, start, end)] * (end - start >= LEAST_MARKS)]
    return np.array(ways)


_WAYS = _ways()
_WAYS_TRIED = {
    Spacing.TIME: len(_WAYS),
    Spacing.LENGTH: 2 * (MARKS - LEAST_MARKS + LATEST_START) + 1,
    Spacing.EVENED_LENGTH: 1,
}


def likeliest_overlaps(probe: Outlines, known: Outlines) -> list[Overlap]:
    found = (
        overlap
        for spacing, ways in _WAYS_TRIED.items()
        for overlap in _likeliest(probe, known, int(spacing), ways)
    )
    return list(dict.fromkeys(found))


def _likeliest(probe: Outlines, known: Outlines, spacing: int, ways: int) -> list[Overlap]:
    marks = _marks(known, spacing)
    along = marks @ _directions(probe, spacing, _WAYS[:ways]).T
    whole, partial, best_ways = _unexplained(marks, along, _WAYS[:ways])
    overlaps = [Overlap(index) for index in whole.argsort()[:WHOLE_CANDIDATES].tolist()]
    for index in partial.argsort()[: PARTIAL_CANDIDATES * (ways > 1)].tolist():
        way = _WAYS[int(best_ways[index])]
        spans = _span(probe, spacing, way[:2]), _span(known[index], spacing, way[2:])
        overlaps.append(Overlap(index, *spans, is_whole=False))
    return overlaps


@brief_kernel
def _directions(probe: Outlines, spacing: int, ways: Indices) -> Floats:
    """For each way the probe's x marks, then its y marks: centred, at right angles, of length 1."""
    progress, directions = _progress(probe, spacing), np.zeros((2 * len(ways), MARKS), np.float32)
    for way in range(len(ways)):
        first, last, start, stop = ways[way, 0], ways[way, 1], ways[way, 2], ways[way, 3] + 1
        x, y = directions[way, start:stop], directions[len(ways) + way, start:stop]
        _mark(probe, progress, first, last, x, y)
        _centre(x)
        _centre(y)
        _scale(x)
        along = _dot(x, y)
        for mark in range(len(x)):
            y[mark] -= along * x[mark]
        _scale(y)
    return directions


@inlined
def _centre(marks: Floats) -> None:
    total = np.float32(0)
    for mark in range(len(marks)):
        total += marks[mark]
    for mark in range(len(marks)):
        marks[mark] -= total / np.float32(len(marks))


@inlined
def _scale(marks: Floats) -> None:
    scale = np.float32(1 / math.sqrt(_dot(marks, marks) + 1))
    for mark in range(len(marks)):
        marks[mark] *= scale


@inlined
def _dot(first: Floats, second: Floats) -> np.float32:
    total = np.float32(0)
    for mark in range(len(first)):
        total += first[mark] * second[mark]
    return total


@brief_kernel
def _span(outline: Outlines, spacing: int, marks: Indices) -> Span:
    progress = _progress(outline, spacing)
    return _share(progress, marks[0] / (MARKS - 1)), _share(progress, marks[1] / (MARKS - 1))


@inlined
def _share(progress: Floats, place: float) -> float:
    """Of the points, up to this `place`."""
    at = 1
    while at < len(progress) - 1 and progress[at] < place:
        at += 1
    beyond = (progress[at] - place) / (progress[at] - progress[at - 1])
    return float(at - max(beyond, 0)) / (len(progress) - 1)


@kernel
def _unexplained(marks: Floats, along: Floats, ways: Indices) -> Floats:
    """How much of each outline's variance the probe leaves: whole, at best in part, which part."""
    count, found = len(ways), np.full((3, len(marks) // 2), np.inf, np.float32)
    starts, stops = ways[:, 2].astype(np.uint32), (ways[:, 3] + 1).astype(np.uint32)
    shares, left = (1 / (stops - starts)).astype(np.float32), np.empty(count, np.float32)
    totals, squares = np.zeros(MARKS + 1, np.float32), np.zeros(MARKS + 1, np.float32)
    for index in range(len(marks) // 2):
        left[:] = 0
        for row in range(2 * index, 2 * index + 2):
            for mark in range(MARKS):
                totals[mark + 1] = totals[mark] + marks[row, mark]
                squares[mark + 1] = squares[mark] + marks[row, mark] ** 2
            across, up = along[row, :count], along[row, count:]
            for way in range(count):
                start, stop = starts[way], stops[way]
                total = totals[stop] - totals[start]
                variance = abs(squares[stop] - squares[start] - total * total * shares[way])
                explained = across[way] ** 2 + up[way] ** 2
                left[way] += (variance - explained) / (variance + np.float32(1))
        found[0, index] = left[0]
        for way in range(1, count):
            if left[way] < found[1, index]:
                found[1, index], found[2, index] = left[way], way
    return found


@brief_kernel
def _progress(outline: Outlines, spacing: int) -> Floats:
    """From 0 at the first point to 1 at the last."""
    count = outline.shape[1]
    steps = np.zeros((2, count), np.float32)
    for axis in range(2 if spacing else 0):
        for at in range(1, count):
            steps[axis, at] = (
                np.float32(outline[axis, at]) - np.float32(outline[axis, at - 1])
            ) ** 2
    is_evened = spacing == Spacing.EVENED_LENGTH.value
    up = np.float32((steps[0].sum() + 1) / (steps[1].sum() + 1) if is_evened else 1)
    progress = np.sqrt(steps[0] + up * steps[1]) + np.float32(1e-3)
    progress[0] = 0
    for at in range(1, count):
        progress[at] += progress[at - 1]
    progress /= progress[-1]
    return progress  # type: ignore[no-any-return]


@kernel
def _marks(outlines: Outlines, spacing: int) -> Floats:
    """Two rows for each outline."""
    marks = np.empty((2 * len(outlines), MARKS), np.float32)
    for index in range(len(outlines)):
        outline, x, y = outlines[index], marks[2 * index], marks[2 * index + 1]
        _mark(outline, _progress(outline, spacing), 0, MARKS - 1, x, y)
    return marks


@inlined
def _mark(outline: Outlines, progress: Floats, first: int, last: int, x: Floats, y: Floats) -> None:
    """Fill `x` and `y` with points evenly spread from the outline's mark `first` to `last`."""
    at, one, end = np.uint64(1), np.uint64(1), np.uint64(len(progress) - 1)
    step = (last - first) / (len(x) - 1)
    for mark in range(len(x)):
        place = np.float32((first + mark * step) / (MARKS - 1))
        while at < end and progress[at] < place:
            at += one
        share = (place - progress[at - one]) / (progress[at] - progress[at - one])
        rest = np.float32(1) - share
        x[mark] = rest * outline[0, at - one] + share * outline[0, at]
        y[mark] = rest * outline[1, at - one] + share * outline[1, at]
