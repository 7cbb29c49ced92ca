"""Dynamic time warping of sequences with many channels.

A sequence is a float32 array of [channel, point]. A cell costs the sum of squared differences over
the channels, and a step that is not diagonal costs `penalty` more:

    total[i, j] = cost[i, j] + min(total[i-1, j-1], penalty + min(total[i-1, j], total[i, j-1]))

Cells on an anti-diagonal do not depend on each other. So the kernel takes a *strip* of 16 probe
points, one in each lane and the last in lane 0, and sweeps it along the reference: at step `t`,
the strip's row `r` is at column `t - r`. Only the *edge*, a strip's last row, passes to the next.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.lanes import LANES, first, load, minimum, shift, splat, store

STEPS_AT_ONCE = 4
MARGIN = LANES + STEPS_AT_ONCE  # the columns that a sweep touches outside the reference
# A path is traced through at most this many cells at a time; the rest are computed again.
MOST_CELLS = 1 << 21
ZERO: Any = np.int64(0)  # for a literal 0, numba would compile each callee a second time


class Bank:
    """References side by side with margins, laid out once for any number of probes."""

    def __init__(self, sequences: Sequence[Floats] | Floats) -> None:
        lengths = [each.shape[1] for each in sequences]
        if not all(lengths):
            raise ValueError("a reference has no points")
        *starts, end = accumulate((length + MARGIN for length in lengths), initial=MARGIN)
        self.starts, self.lengths = np.array(starts, np.int64), np.array(lengths, np.int64)
        # An odd number of cache lines, so that the channels do not evict each other.
        width = (end // LANES + 1 | 1) * LANES
        self.points = np.zeros((len(sequences[0]), width), np.float32)
        self.sequences = [
            self.points[:, start : start + length]
            for start, length in zip(starts, lengths, strict=True)
        ]
        for place, sequence in zip(self.sequences, sequences, strict=True):
            place[:] = sequence


def distances(probe: Floats, bank: Bank, penalty: float) -> Floats:
    """The cost of the best path to each reference, in memory linear in their lengths."""
    return _distances(_checked(probe, bank), bank.points, bank.starts, bank.lengths, float(penalty))


def align(probe: Floats, bank: Bank, penalty: float) -> tuple[Floats, list[Indices]]:
    """The distances, and each path as rows of [probe point, reference point]."""
    totals, paths, begins = _align(
        _checked(probe, bank), bank.points, bank.starts, bank.lengths, float(penalty), MOST_CELLS
    )
    return totals, [paths[index, begin:] for index, begin in enumerate(begins.tolist())]


def align_costs(costs: Floats, penalty: float) -> tuple[float, Indices]:
    """The distance and the path through a given matrix of cell costs."""
    if not costs.size:
        raise ValueError("the cost matrix is empty")
    return _align_costs(np.ascontiguousarray(costs, np.float32), float(penalty))


def _checked(probe: Floats, bank: Bank) -> Floats:
    if len(probe) != len(bank.points) or not probe.shape[1]:
        raise ValueError("the probe needs points, with as many channels as the references")
    return np.ascontiguousarray(probe, np.float32)


@kernel
def _distances(
    probe: Floats, points: Floats, starts: Indices, lengths: Indices, penalty: float
) -> Floats:
    rows, strips = probe.shape[1], _strips(probe)
    found = np.empty(len(starts), np.float64)
    for k in range(len(starts)):
        edge, totals = _top_edge(lengths[k]), _buffer(_strip_cells(lengths[k]))
        for top in range(0, rows, LANES):
            _sweep(strips, top, points, starts[k], lengths[k], penalty, edge, totals, ZERO)
        found[k] = totals[_cell((rows - 1) % LANES, lengths[k] - 1, ZERO)]
    return found


@kernel
def _align(
    probe: Floats, points: Floats, starts: Indices, lengths: Indices, penalty: float, cells: int
) -> tuple[Floats, Indices, Indices]:
    rows, strips = probe.shape[1], _strips(probe)
    found, begins = np.empty(len(starts), np.float64), np.empty(len(starts), np.int64)
    longest = 0
    for length in lengths:
        longest = max(longest, length)
    paths = np.empty((len(starts), rows + longest, 2), np.int32)
    block_rows = LANES * min(max(1, cells // _strip_cells(longest)), (rows - 1) // LANES + 1)
    totals = _buffer(block_rows // LANES * _strip_cells(longest))
    for k in range(len(starts)):
        found[k], begins[k] = _align_one(
            strips, rows, points, starts[k], lengths[k], penalty, block_rows, totals, paths[k]
        )
    return found, paths, begins


@kernel
def _align_one(
    strips: Floats,
    rows: int,
    points: Floats,
    start: int,
    length: int,
    penalty: float,
    block_rows: int,
    totals: Floats,
    path: Indices,
) -> tuple[float, int]:
    """Fill `path` from its end. Returns the distance, and where in `path` the alignment begins."""
    stride, last_block = _strip_cells(length), (rows - 1) // block_rows
    edge = _top_edge(length)
    edges = np.empty((last_block + 1, len(edge)), np.float32)
    i, j, place, distance = rows - 1, length - 1, len(path), 0.0
    # Down through the blocks, keeping the edge above each; then back up, tracing.
    for visit in range(2 * last_block + 1):
        block = min(visit, 2 * last_block - visit)
        above, block_top = edges[block], block * block_rows
        for column in range(len(edge)):
            if visit <= last_block:
                above[column] = edge[column]
            else:
                edge[column] = above[column]
        for top in range(block_top, min(rows, block_top + block_rows), LANES):
            at = (top - block_top) // LANES * stride
            _sweep(strips, top, points, start, j + 1, penalty, edge, totals, at)
        if visit == last_block:
            distance = totals[_cell(i - block_top, j, stride)]
        if visit >= last_block:
            j, place = _trace(totals, stride, above, block_top, i, j, penalty, path, place)
            i = block_top - 1
    return distance, place


@kernel
def _align_costs(costs: Floats, penalty: float) -> tuple[float, Indices]:
    rows, length = costs.shape
    stride, edge, extra = _strip_cells(length), _top_edge(length), np.float32(penalty)
    totals = _buffer((rows // LANES + 1) * stride)
    for i in range(rows):
        corner, left, at = edge[LANES - 1], np.float32(np.inf), _cell(i, ZERO, stride)
        edge[LANES - 1] = left
        for j in range(length):
            up = edge[LANES + j]
            left = min(min(up + extra, corner) + costs[i, j], left + (extra + costs[i, j]))
            corner, edge[LANES + j], totals[at + j * LANES] = up, left, left
    path, top = np.empty((rows + length, 2), np.int32), ZERO
    _, place = _trace(totals, stride, edge, top, rows - 1, length - 1, penalty, path, len(path))
    return float(left), path[place:]


@kernel
def _sweep(
    strips: Floats,
    top: int,
    points: Floats,
    start: int,
    length: int,
    penalty: float,
    edge: Floats,
    totals: Floats,
    at: int,
) -> None:
    """Fill `totals` from `at` for the strip that begins at row `top`, and move `edge` below it."""
    channels, width = points.shape
    extra = splat(penalty)
    left = splat(np.inf)
    corner = shift(left, splat(edge[LANES - 1]))
    for t in range(0, length + LANES - 1, STEPS_AT_ONCE):
        cost0 = cost1 = cost2 = cost3 = splat(0.0)
        for channel in range(channels):
            own = load(strips, top * channels + channel * LANES)
            other = channel * width + start + t - (LANES - 1)
            step0, step1 = own - load(points, other), own - load(points, other + 1)
            step2, step3 = own - load(points, other + 2), own - load(points, other + 3)
            cost0, cost1 = cost0 + step0 * step0, cost1 + step1 * step1
            cost2, cost3 = cost2 + step2 * step2, cost3 + step3 * step3
        column = np.uint64(t)
        for cost in (cost0, cost1, cost2, cost3):
            up = shift(left, splat(edge[column + np.uint64(LANES)]))
            left = minimum(minimum(up, left) + (cost + extra), corner + cost)
            corner = up
            store(totals, at, left)
            edge[column + np.uint64(1)] = first(left)
            column, at = column + np.uint64(1), at + LANES


@kernel
def _trace(
    totals: Floats,
    stride: int,
    above: Floats,
    top: int,
    i: int,
    j: int,
    penalty: float,
    path: Indices,
    place: int,
) -> tuple[int, int]:
    """Walk back from (i, j) to the row above `top`. Returns the column there, and the place."""
    while i >= top:
        place -= 1
        path[place, 0], path[place, 1] = i, j
        row = i - top
        if j == 0:
            i -= 1
            continue
        left = totals[_cell(row, j - 1, stride)]
        if row:
            corner, up = totals[_cell(row - 1, j - 1, stride)], totals[_cell(row - 1, j, stride)]
        else:
            corner, up = above[LANES + j - 1], above[LANES + j]
        diagonal = i > 0 and corner <= min(up, left) + penalty
        upwards = i > 0 and up <= left
        i, j = i - (diagonal | upwards), j - (diagonal | (not upwards))
    return j, place


@kernel
def _cell(row: int, column: int, stride: int) -> int:
    """Where a cell lies among the totals of strips that are `stride` apart."""
    within = row % LANES
    return row // LANES * stride + (column + within) * LANES + LANES - 1 - within


@kernel
def _strip_cells(length: int) -> int:
    return (length + MARGIN) * LANES


@kernel
def _strips(probe: Floats) -> Floats:
    """The probe as [strip, channel, lane]. The last point fills the spare lanes."""
    channels, rows = probe.shape
    strips = _buffer((rows + LANES) * channels)
    for top in range(0, rows, LANES):
        for channel in range(channels):
            for lane in range(LANES):
                row = min(top + LANES - 1 - lane, rows - 1)
                strips[top * channels + channel * LANES + lane] = probe[channel, row]
    return strips


@kernel
def _top_edge(length: int) -> Floats:
    """Column `j` lies at `LANES + j`. Every path starts in the corner before column 0."""
    edge = np.empty(LANES + length + MARGIN, np.float32)
    for index in range(len(edge)):
        edge[index] = 0 if index == LANES - 1 else np.inf
    return edge


@kernel
def _buffer(size: int) -> Floats:
    """It starts on a cache line, so that no vector straddles two."""
    spare = np.empty(size + LANES, np.float32)
    return spare[-np.int64(spare.ctypes.data) // 4 % LANES :]
