"""Section 2.6: dynamic time warping with a gap cost and a dead zone."""

import math

import numpy as np

from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.compiled import kernel


@kernel
def dissimilarity(first: Floats, second: Floats, gap_cost: float, dead_zone: float) -> float:
    """Equation 2.1, one row at a time. Both sequences are [feature, point]."""
    length = second.shape[1]
    row, dists = np.empty(length + 1), np.empty(length)
    for j in range(length + 1):
        row[j] = j * gap_cost
    for i in range(first.shape[1]):
        _dist(first, i, second, dead_zone, dists)
        corner, left = row[0], (i + 1) * gap_cost
        row[0] = left
        for j in range(length):
            up = row[j + 1]
            left = min(min(up + gap_cost, corner + dists[j]), left + gap_cost)
            corner, row[j + 1] = up, left
    return float(row[length])


@kernel
def _dist(first: Floats, i: int, second: Floats, dead_zone: float, dists: Floats) -> None:
    """Equation 2.2, from point `i` of `first` to every point of `second`."""
    for j in range(len(dists)):
        dists[j] = 0
    for feature in range(len(first)):
        own = first[feature, i]
        for j in range(len(dists)):
            dists[j] += (own - second[feature, j]) ** 2
    for j in range(len(dists)):
        dists[j] = max(math.sqrt(dists[j]) - dead_zone, 0.0)
