"""Sections 3.1 and 3.2: online contexts, and dynamic time warping over their costs."""

import numpy as np

from paraph_verifier.matching import dtw
from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.papers.qiao.sequence import Points

POINTS = 160
ANGLE_BINS = 24
LENGTH_BINS = 7  # each twice as long as the one before


def online_context(points: Points) -> Floats:
    """Equation 11: vectors to the other points, by angle and by log length along the trajectory."""
    order = np.arange(len(points))
    return _histograms(points, np.abs(order[:, None] - order) / len(points))


def shape_context(points: Points) -> Floats:
    """Belongie's descriptor: the same, by straight distance over twice its mean."""
    distances = np.abs(points[:, None] - points)
    return _histograms(points, distances / (2 * distances.mean() + 1e-12))


def _histograms(points: Points, lengths: Floats) -> Floats:
    """[bin, point]. Each length counts the same, or the many far points would drown the near."""
    vectors = points.astype(np.complex64) - points.astype(np.complex64)[:, None]
    angles = (np.angle(vectors) / np.float32(2 * np.pi) + 1) * ANGLE_BINS
    length_bins = (np.frexp(lengths + 1e-9)[1] + LENGTH_BINS - 1).clip(0, LENGTH_BINS - 1)
    rings = np.zeros((LENGTH_BINS, ANGLE_BINS, len(points)), np.float32)
    _count(angles, length_bins, rings)
    rings /= rings.sum(axis=1, keepdims=True).clip(1) * LENGTH_BINS
    return rings.reshape(-1, len(points))


@kernel
def _count(angles: Floats, length_bins: Indices, rings: Floats) -> None:
    """A vector is shared between the two nearest angles, so a slight turn changes little."""
    bins = rings.shape[1]
    for i in range(len(angles)):
        for j in range(len(angles)):
            if i != j:
                lower = int(angles[i, j])
                rings[length_bins[i, j], lower % bins, i] += lower + 1 - angles[i, j]
                rings[length_bins[i, j], (lower + 1) % bins, i] += angles[i, j] - lower


@kernel
def chi_squared(first: Floats, second: Floats) -> Floats:
    """Equation 12, for every pair of points.

    As (a - b)^2 / (a + b) = a + b - 4ab / (a + b), the many empty bins can be skipped.
    """
    costs = np.empty((first.shape[1], second.shape[1]), np.float32)
    totals = second.sum(axis=0)
    for i in range(first.shape[1]):
        row, total = costs[i], first[:, i].sum()
        for j in range(len(row)):
            row[j] = (total + totals[j]) / 2
        for k in range(len(first)):
            own, theirs = first[k, i], second[k]
            if own > 0:
                for j in range(len(row)):
                    row[j] -= np.float32(2) * own * theirs[j] / (own + theirs[j])
    return np.abs(costs)


def matching_cost(costs: Floats) -> tuple[float, Indices]:
    """Equations 13 and 14: the mean cost along the best warping path, and that path."""
    total, path = dtw.align_costs(costs, 0.0)
    return total / len(path), path


def counterparts(path: Indices) -> Floats:
    """For each point of the second sequence, the mean index of its partners in the first."""
    return np.bincount(path[:, 1], path[:, 0]) / np.bincount(path[:, 1])
