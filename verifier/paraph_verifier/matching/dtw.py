"""Dynamic time warping of sequences with many channels.

A sequence is a float32 array of [channel, point]. A cell costs the sum of squared differences over
the channels, and a step that is not diagonal costs `penalty` more:

    total[i, j] = cost[i, j] + min(total[i-1, j-1], penalty + min(total[i-1, j], total[i, j-1]))

The cost is taken as |a|² + |b|² - 2ab, which needs one multiplication and one addition for each
channel. Its rounding errors grow with |a| and |b|, so the points should lie around the origin.

Cells on an anti-diagonal do not depend on each other. So the kernel takes a *strip* of probe
points, a pair in each lane and the last pair in lane 0, and sweeps it along the reference: at step
`t`, the pair `p` is at column `t - p`. Only the *edge*, a strip's last row, passes to the next.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.compiled import brief_kernel, inlined, kernel
from paraph_verifier.matching.factors import (
    SIXTEEN_BITS,
    SQUARE,
    UNIT,
    WORDS,
    add_products,
    factors_of,
    value_of,
)
from paraph_verifier.matching.lanes import (
    CACHE_LINE,
    LANES,
    aligned_buffer,
    first,
    load,
    minimum,
    shift,
    splat,
    store,
)

STRIP = 2 * LANES  # rows
STEPS_AT_ONCE = 4  # with two rows that makes eight sums, which fit any processor's registers
MARGIN = LANES + STEPS_AT_ONCE  # the columns that a sweep touches outside the reference
# Up to this many cells are kept to trace a path. Beyond it, only the edge of each block is kept.
MOST_CELLS = 1 << 20
BLOCK = 64  # rows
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
        width = (end // CACHE_LINE + 1 | 1) * CACHE_LINE
        self.channels = len(sequences[0])
        points = np.zeros((self.channels, width), np.float32)
        for start, sequence in zip(starts, sequences, strict=True):
            points[:, start : start + sequence.shape[1]] = sequence
        self.points = factors_of(points, 1.0)


def distances(probe: Floats, bank: Bank, penalty: float) -> Floats:
    """The cost of the best path to each reference, in memory linear in their lengths."""
    return _distances(_checked(probe, bank), bank.points, bank.starts, bank.lengths, float(penalty))


def align(
    probe: Floats, bank: Bank, penalty: float, among: slice = slice(None)
) -> tuple[Floats, list[Indices]]:
    """The distances, and each path as rows of [probe point, reference point]."""
    starts, lengths = bank.starts[among], bank.lengths[among]
    totals, paths, begins = _align(
        _checked(probe, bank), bank.points, starts, lengths, float(penalty), MOST_CELLS
    )
    return totals, [paths[index, begin:] for index, begin in enumerate(begins.tolist())]


def align_pair(probe: Floats, reference: Floats, penalty: float) -> tuple[float, Indices]:
    """`align` for one reference that is used once."""
    if len(probe) != len(reference) or not (probe.size and reference.size):
        raise ValueError("both sequences need points, with equally many channels")
    points, starts, lengths = _alone(np.ascontiguousarray(reference, np.float32))
    probe = np.ascontiguousarray(probe, np.float32)
    totals, paths, begins = _align(probe, points, starts, lengths, float(penalty), MOST_CELLS)
    return totals.item(), paths[0, begins.item() :]


def align_costs(costs: Floats, penalty: float) -> tuple[float, Indices]:
    """The distance and the path through a given matrix of cell costs."""
    if not costs.size:
        raise ValueError("the cost matrix is empty")
    return _align_costs(np.ascontiguousarray(costs, np.float32), float(penalty))


def _checked(probe: Floats, bank: Bank) -> Floats:
    if len(probe) != bank.channels or not probe.shape[1]:
        raise ValueError("the probe needs points, with as many channels as the references")
    return np.ascontiguousarray(probe, np.float32)


@brief_kernel
def _alone(reference: Floats) -> tuple[Floats, Indices, Indices]:
    """What a `Bank` of this one reference holds."""
    channels, length = reference.shape
    points = np.zeros((channels, length + 2 * MARGIN), np.float32)
    for channel in range(channels):
        for j in range(length):
            points[channel, MARGIN + j] = reference[channel, j]
    return factors_of(points, 1.0), np.full(1, MARGIN), np.full(1, length)


@kernel
def _distances(
    probe: Floats, points: Floats, starts: Indices, lengths: Indices, penalty: float
) -> Floats:
    rows, strips = probe.shape[1], _strips(probe, penalty)
    found = np.empty(len(starts), np.float64)
    for k in range(len(starts)):
        edge, totals = _top_edge(lengths[k]), aligned_buffer(_strip_cells(lengths[k]))
        found[k] = _fill(
            strips, ZERO, rows, points, starts[k], lengths[k], penalty, edge, totals, ZERO
        )
    return _not_negative(found)


@kernel
def _align(
    probe: Floats, points: Floats, starts: Indices, lengths: Indices, penalty: float, cells: int
) -> tuple[Floats, Indices, Indices]:
    rows, strips = probe.shape[1], _strips(probe, penalty)
    found, begins = np.empty(len(starts), np.float64), np.empty(len(starts), np.int64)
    longest = 0
    for length in lengths:
        longest = max(longest, length)
    paths = np.empty((len(starts), rows + longest, 2), np.int32)
    keeps_all = rows * longest <= cells
    totals = aligned_buffer(((rows if keeps_all else BLOCK) // STRIP + 1) * _strip_cells(longest))
    for k in range(len(starts)):
        start, length, path = starts[k], lengths[k], paths[k]
        if keeps_all:
            edge, stride = _top_edge(length), _strip_cells(length)
            found[k] = _fill(
                strips, ZERO, rows, points, start, length, penalty, edge, totals, stride
            )
            begins[k] = _trace_all(totals, rows, length, penalty, path)
        else:
            found[k], begins[k] = _align_in_blocks(
                strips, rows, points, start, length, penalty, totals, path
            )
    return _not_negative(found), paths, begins


@kernel
def _align_in_blocks(
    strips: Floats,
    rows: int,
    points: Floats,
    start: int,
    length: int,
    penalty: float,
    totals: Floats,
    path: Indices,
) -> tuple[float, int]:
    """Fill `path` from its end. Returns the distance, and where in `path` the alignment begins."""
    blocks, edge, distance = (rows - 1) // BLOCK + 1, _top_edge(length), np.float32(0)
    edges = np.empty((blocks, length), np.float32)
    for block in range(blocks):
        for column in range(length):
            edges[block, column] = edge[LANES + column]
        top, bottom = block * BLOCK, min(rows, (block + 1) * BLOCK)
        distance = _fill(strips, top, bottom, points, start, length, penalty, edge, totals, ZERO)
    # On the way back, each block is filled again, but only in a window that ends at the path. If
    # that gives the same total as the whole block did, the best path lies within the window.
    j, place, wanted = length - 1, len(path), distance
    for block in range(blocks - 1, -1, -1):
        top, bottom, width = block * BLOCK, min(rows, (block + 1) * BLOCK), BLOCK
        while True:
            width = min(2 * width if block else length, j + 1)
            left, stride, edge = j + 1 - width, _strip_cells(width), _top_edge(width)
            above = edges[block, left:]
            if block:
                edge[LANES - 1] = np.inf
                for column in range(width):
                    edge[LANES + column] = above[column]
            at = start + left
            total = _fill(strips, top, bottom, points, at, width, penalty, edge, totals, stride)
            if left == 0 or total <= wanted:
                break
        j, place = _trace(totals, above, top, bottom, left, width, penalty, path, place)
        wanted = edges[block, j]
    return float(distance), place


@kernel
def _align_costs(costs: Floats, penalty: float) -> tuple[float, Indices]:
    rows, length = costs.shape
    stride, edge, extra = _strip_cells(length), _top_edge(length), np.float32(penalty)
    totals = aligned_buffer((rows // STRIP + 1) * stride)
    for i in range(rows):
        corner, left, at = edge[LANES - 1], np.float32(np.inf), _row_start(i, stride)
        edge[LANES - 1] = left
        for j in range(length):
            up = edge[LANES + j]
            left = min(min(up + extra, corner) + costs[i, j], left + (extra + costs[i, j]))
            corner, edge[LANES + j], totals[at + j * STRIP] = up, left, left
    path = np.empty((rows + length, 2), np.int32)
    return float(left), path[_trace_all(totals, rows, length, penalty, path) :]


@kernel
def _fill(
    strips: Floats,
    top: int,
    bottom: int,
    points: Floats,
    start: int,
    length: int,
    penalty: float,
    edge: Floats,
    totals: Floats,
    stride: int,
) -> np.float32:
    """Sweep the rows from `top` to before `bottom`, and move `edge` below them.

    Their strips lie `stride` apart in `totals`. Returns the total of the last cell.
    """
    extra, one = splat(penalty), np.uint64(1)
    for row in range(top, bottom, STRIP):
        own, at = row * len(points), (row - top) // STRIP * stride
        upper = lower = splat(np.inf)
        corner = shift(lower, splat(edge[LANES - 1]))
        for t in range(0, length + LANES - 1, STEPS_AT_ONCE):
            costs = _costs(strips, own, points, start + t - (LANES - 1))
            column = np.uint64(t)
            for upper_cost, lower_cost in costs:
                above = shift(lower, splat(edge[column + np.uint64(LANES)]))
                # The costs include the penalty, and a diagonal step gets it back. That keeps
                # short the chain of operations that wait for each other.
                aside, beside = minimum(corner - extra, upper), minimum(upper - extra, lower)
                upper, corner = minimum(above, aside) + upper_cost, above
                lower = minimum(upper, beside) + lower_cost
                store(totals, at, upper)
                store(totals, at + LANES, lower)
                column, at = column + one, at + STRIP
                edge[column] = first(lower)
    return totals[_row_start(bottom - 1 - top, stride) + (length - 1) * STRIP]  # type: ignore[no-any-return]


@inlined
def _costs(strips: Floats, own: int, points: Floats, other: int) -> Any:
    """Of a strip's upper and lower rows, at each of four steps."""
    squares = _squares(strips, own, points, other)
    (a0, a1), (b0, b1), (c0, c1), (d0, d1) = squares
    if SIXTEEN_BITS:
        a0 = b0 = c0 = d0 = a1 = b1 = c1 = d1 = splat(0.0)
    for word in range(WORDS, len(points)):
        upper, lower, a, b, c, d = _operands(strips, own, points, other, word)
        a0, a1 = add_products(a0, upper, a), add_products(a1, lower, a)
        b0, b1 = add_products(b0, upper, b), add_products(b1, lower, b)
        c0, c1 = add_products(c0, upper, c), add_products(c1, lower, c)
        d0, d1 = add_products(d0, upper, d), add_products(d1, lower, d)
    if SIXTEEN_BITS:
        upper, lower, a, b, c, d = _operands(strips, own, points, other, ZERO + UNIT)
        a0, a1 = value_of(a0, upper, a) + squares[0][0], value_of(a1, lower, a) + squares[0][1]
        b0, b1 = value_of(b0, upper, b) + squares[1][0], value_of(b1, lower, b) + squares[1][1]
        c0, c1 = value_of(c0, upper, c) + squares[2][0], value_of(c1, lower, c) + squares[2][1]
        d0, d1 = value_of(d0, upper, d) + squares[3][0], value_of(d1, lower, d) + squares[3][1]
    return (a0, a1), (b0, b1), (c0, c1), (d0, d1)


@inlined
def _squares(strips: Floats, own: int, points: Floats, other: int) -> Any:
    upper, lower, a, b, c, d = _operands(strips, own, points, other, ZERO + SQUARE)
    return (
        (upper + a, lower + a),
        (upper + b, lower + b),
        (upper + c, lower + c),
        (upper + d, lower + d),
    )


@inlined
def _operands(strips: Floats, own: int, points: Floats, other: int, factor: int) -> Any:
    own, other = own + factor * STRIP, other + factor * points.shape[1]
    a, b = load(points, other), load(points, other + 1)
    c, d = load(points, other + 2), load(points, other + 3)
    return load(strips, own), load(strips, own + LANES), a, b, c, d


@inlined
def _trace_all(totals: Floats, rows: int, length: int, penalty: float, path: Indices) -> int:
    return _trace(totals, totals, ZERO, rows, ZERO, length, penalty, path, len(path))[1]


@kernel
def _trace(
    totals: Floats,
    above: Floats,
    top: int,
    bottom: int,
    left: int,
    width: int,
    penalty: float,
    path: Indices,
    place: int,
) -> tuple[int, int]:
    """Walk back from a window's last cell to the row `above`. Returns the column and the place."""
    stride, extra, j = _strip_cells(width), np.float32(penalty), width - 1
    here = _row_start(bottom - 1 - top, stride)
    for i in range(bottom - 1, top - 1, -1):
        if i > top:
            higher, start, step = totals, _row_start(i - 1 - top, stride), STRIP
        else:
            higher, start, step = above, 0, 1
        while True:
            place -= 1
            path[np.uint64(place), 0], path[np.uint64(place), 1] = i, left + j
            if j == 0:
                break
            if i > 0:
                before = totals[np.uint64(here + (j - 1) * STRIP)]
                up = higher[np.uint64(start + j * step)]
                diagonal = higher[np.uint64(start + (j - 1) * step)] <= min(up, before) + extra
                if diagonal or up <= before:
                    j -= diagonal
                    break
            j -= 1
        here = start
    return left + j, place


@inlined
def _row_start(row: int, stride: int) -> int:
    """Where a row's first cell lies, among strips that are `stride` apart. `STRIP` leads on."""
    pair = row % STRIP // 2
    return row // STRIP * stride + pair * STRIP + row % 2 * LANES + LANES - 1 - pair


@inlined
def _strip_cells(length: int) -> int:
    return (length + MARGIN) * STRIP


@kernel
def _strips(probe: Floats, penalty: float) -> Floats:
    """The factors of -2a as [strip, factor, row]. The last point fills the spare rows."""
    factors, rows = factors_of(probe, -2.0), probe.shape[1]
    for row in range(rows):
        factors[SQUARE, row] += penalty
    strips, at = aligned_buffer((rows + STRIP) * len(factors)), np.uint64(0)
    for top in range(0, rows, STRIP):
        for factor in range(len(factors)):
            for place in range(STRIP):
                row = min(top + 2 * (LANES - 1 - place % LANES) + place // LANES, rows - 1)
                strips[at + np.uint64(place)] = factors[factor, np.uint64(row)]
            at += np.uint64(STRIP)
    return strips


@kernel
def _top_edge(length: int) -> Floats:
    """Column `j` lies at `LANES + j`. Every path starts in the corner before column 0."""
    edge = np.empty(LANES + length + MARGIN, np.float32)
    for index in range(len(edge)):
        edge[index] = 0 if index == LANES - 1 else np.inf
    return edge


@inlined
def _not_negative(found: Floats) -> Floats:
    """Rounding can leave the distance between two copies just below zero."""
    for k in range(len(found)):
        found[k] = 0 if found[k] < 0 else found[k]
    return found
