"""How a probe differs from a set of references, along its alignment with each.

Nobody repeats a whole signature, but each part of it resembles that part of one reference or
another. So besides the mean gap to each reference, there is the gap to whichever
reference fits each part best.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.compiled import brief_kernel
from paraph_verifier.matching.motion.features import EDGES, MEASURES

PART_REACH = 4  # frames to each side, so that a part lasts 180 ms
FLOOR = 0.002  # keeps the logarithm of a perfect match finite


class Gaps(NamedTuple):
    each: Floats  # [reference, measure]
    parts: Floats  # [measure]


def gaps_to(probe: Floats, references: Sequence[Floats], paths: Sequence[Indices]) -> Gaps:
    """From the rows of the probe and of the references."""
    sums = np.zeros((len(paths), len(probe), len(MEASURES)), np.float32)
    steps = np.zeros((len(paths), len(probe)), np.float32)
    for k, (reference, path) in enumerate(zip(references, paths, strict=True)):
        sum_gaps(probe, reference, path, EDGES, sums[k], steps[k])
    return Gaps(*_pooled(sums, steps))


@brief_kernel
def sum_gaps(
    probe: Floats, reference: Floats, path: Indices, edges: Indices, sums: Floats, steps: Floats
) -> None:
    """For each frame of the probe, count its steps of the path and add up their gaps.

    A gap is the mean absolute difference within a group of columns.
    """
    gaps = np.empty(probe.shape[1], np.float32)
    for step in range(len(path)):
        i = path[step, 0]
        ours, theirs = probe[i], reference[path[step, 1]]
        for column in range(len(gaps)):
            gaps[column] = abs(ours[column] - theirs[column])
        steps[i] += 1
        for group in range(sums.shape[1]):
            total = np.float32(0)
            for index in range(np.uint64(edges[group]), np.uint64(edges[group + 1])):
                total += gaps[index]
            sums[i, group] += total / np.float32(edges[group + 1] - edges[group])


@brief_kernel
def _pooled(sums: Floats, steps: Floats) -> tuple[Floats, Floats]:
    """A frame weighs as much as it has steps, so that leaving out a stroke does not go unseen."""
    count, frames, groups = sums.shape
    each, weights = np.empty((count, groups)), np.zeros(frames, np.float32)
    best = np.full((frames, groups), np.inf, np.float32)
    for k in range(count):
        _fit_parts(sums[k], steps[k], best, each[k])
        for i in range(frames):
            weights[i] += steps[k, i]
    roots, total = np.zeros(groups), weights.sum()
    for i in range(frames):
        for group in range(groups):
            # Averaged as roots, so that one slip does not decide.
            roots[group] += weights[i] / total * math.sqrt(best[i, group])
    return each, roots**2 + FLOOR


@brief_kernel
def _fit_parts(sums: Floats, steps: Floats, best: Floats, whole: Floats) -> None:
    """Lower `best` wherever this reference fits better, and put its mean gaps into `whole`."""
    frames, groups = sums.shape
    before, taken = np.zeros((frames + 1, groups)), np.zeros(frames + 1)
    for i in range(frames):
        taken[i + 1] = taken[i] + steps[i]
        for group in range(groups):
            before[i + 1, group] = before[i, group] + sums[i, group]
    for i in range(frames):
        start, stop = max(i - PART_REACH, 0), min(i + PART_REACH + 1, frames)
        share = 1 / (taken[stop] - taken[start])
        for group in range(groups):
            gap = (before[stop, group] - before[start, group]) * share
            best[i, group] = min(best[i, group], gap)
    for group in range(groups):
        whole[group] = before[frames, group] / taken[frames] + FLOOR
