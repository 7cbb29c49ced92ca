"""A quick search of thousands of outlines for those that a probe may be a copy of.

Each outline is marked at even steps. Where two paths are one, the marks of the first are an affine
map of those of the second. A disguise moves the marks, so they are spaced in three ways.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.compiled import kernel

MARKS = 80
LEAST_MARKS = 40  # the shortest overlap
WHOLE_CANDIDATES, PARTIAL_CANDIDATES = 4, 3  # for each spacing

Outlines = NDArray[np.int8]  # [outline,] axis, point

# The ways to overlap, the whole first: how many of the known marks, and how much of the probe.
_SHORTER = np.arange(MARKS - 1, LEAST_MARKS - 1, -1)
_KNOWN_COUNTS = np.concatenate([[MARKS], _SHORTER, np.full(len(_SHORTER), MARKS)])
_PROBE_SHARES = np.concatenate([np.ones(1 + len(_SHORTER)), (_SHORTER - 1) / (MARKS - 1)])
_COVERED = np.arange(MARKS) < _KNOWN_COUNTS[:, None]
_PLACES = np.arange(MARKS) * (_PROBE_SHARES / (_KNOWN_COUNTS - 1))[:, None]


class Spacing(IntEnum):
    TIME = 0  # stretching an axis does not move these marks
    LENGTH = 1  # a change of pace does not move these
    EVENED_LENGTH = 2  # neither moves these, but a cut does


class Overlap(NamedTuple):
    """The probe and a known outline, each from its start up to this share of its points."""

    known: int
    probe_share: float = 1.0
    known_share: float = 1.0
    is_whole: bool = True


def likeliest_overlaps(probe: Outlines, known: Outlines) -> list[Overlap]:
    found = (each for spacing in Spacing for each in _likeliest(probe, known, int(spacing)))
    return list(dict.fromkeys(found))


def _likeliest(probe: Outlines, known: Outlines, spacing: int) -> list[Overlap]:
    ways = 1 if spacing == Spacing.EVENED_LENGTH else len(_KNOWN_COUNTS)
    marks = _marks(known, spacing)
    along = marks @ _directions(probe, spacing, ways).T
    whole, partial, best_ways = _unexplained(marks, along, _KNOWN_COUNTS[:ways])
    overlaps = [Overlap(index) for index in whole.argsort()[:WHOLE_CANDIDATES].tolist()]
    for index in partial.argsort()[: PARTIAL_CANDIDATES * (ways > 1)].tolist():
        way = int(best_ways[index])
        probe_share = _share_of_points(probe, spacing, _PROBE_SHARES[way])
        known_share = _share_of_points(
            known[index], spacing, (_KNOWN_COUNTS[way] - 1) / (MARKS - 1)
        )
        overlaps.append(Overlap(index, probe_share, known_share, is_whole=False))
    return overlaps


def _directions(probe: Outlines, spacing: int, ways: int) -> Floats:
    """For each way the probe's x marks, then its y marks: centred, at right angles, of length 1."""
    progress, covered, directions = _progress(probe, spacing), _COVERED[:ways], list[Floats]()
    for axis in probe:
        marks = np.interp(_PLACES[:ways], progress, axis) * covered
        marks -= (marks.sum(axis=1) / _KNOWN_COUNTS[:ways])[:, None] * covered
        for earlier in directions:
            marks -= np.vecdot(marks, earlier)[:, None] * earlier
        directions.append(marks / np.sqrt(np.vecdot(marks, marks) + 1)[:, None])
    return np.concatenate(directions, dtype=np.float32)


def _share_of_points(outline: Outlines, spacing: int, share_of_marks: float) -> float:
    points = np.linspace(0, 1, outline.shape[1])
    return float(np.interp(share_of_marks, _progress(outline, spacing), points))


@kernel
def _unexplained(marks: Floats, along: Floats, counts: NDArray[np.int64]) -> Floats:
    """How much of each outline's variance the probe leaves: whole, at best in part, which part."""
    ways, found = len(counts), np.full((3, len(marks) // 2), np.inf, np.float32)
    variances, left = np.empty(MARKS + 1, np.float32), np.empty(ways, np.float32)
    for index in range(len(marks) // 2):
        left[:] = 0
        for row in range(2 * index, 2 * index + 2):
            total = squares = np.float32(0)
            for count in range(1, MARKS + 1):
                total += marks[row, count - 1]
                squares += marks[row, count - 1] ** 2
                variances[count] = squares - total * total / np.float32(count)
            for way in range(ways):
                explained = along[row, way] ** 2 + along[row, ways + way] ** 2
                variance = variances[counts[way]]
                left[way] += (variance - explained) / (variance + np.float32(1))
        found[0, index] = left[0]
        for way in range(1, ways):
            if left[way] < found[1, index]:
                found[1, index], found[2, index] = left[way], way
    return found


@kernel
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
        progress, at = _progress(outlines[index], spacing), 1
        for mark in range(MARKS):
            place = np.float32(mark / (MARKS - 1))
            while at < len(progress) - 1 and progress[at] < place:
                at += 1
            share = (place - progress[at - 1]) / (progress[at] - progress[at - 1])
            for axis in range(2):
                before = np.float32(outlines[index, axis, at - 1])
                after = np.float32(outlines[index, axis, at])
                marks[2 * index + axis, mark] = before + share * (after - before)
    return marks
