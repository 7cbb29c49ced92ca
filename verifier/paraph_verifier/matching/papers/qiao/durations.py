"""Section 3.3: the lengths of a signature's segments, which stand in for their durations."""

from typing import NamedTuple

import numpy as np

from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.papers.qiao.context import POINTS, counterparts
from paraph_verifier.matching.papers.qiao.sequence import Strokes
from paraph_verifier.matching.trajectory import DownSamples

NEAR_ZERO_SPEED = 0.4  # of the median speed
SHORTEST_SEGMENT = 4  # points
COMPONENTS = 3  # J
LEAST_VARIANCE = 1.0  # one point squared: the alignment is no finer than that


def breaking_points(ink: DownSamples) -> Indices:
    """Which of the `POINTS` evenly spaced points lie where the pen all but stopped."""
    travelled = Strokes.of_pen(ink).travelled()
    point = np.minimum(travelled * (POINTS / travelled[-1]), POINTS - 1).astype(int)
    dwell_s = np.bincount(point[1:], np.diff(ink.time_s), POINTS)
    is_slow = dwell_s * NEAR_ZERO_SPEED > np.median(dwell_s[dwell_s >= min(1e-9, dwell_s.max())])
    breaks = [0, POINTS - 1]
    for candidate in sorted(np.flatnonzero(is_slow), key=lambda index: -dwell_s[index]):
        if min(abs(candidate - other) for other in breaks) >= SHORTEST_SEGMENT:
            breaks.append(int(candidate))
    return np.sort(breaks)


def segment_lengths(path: Indices, breaks: Indices) -> Floats:
    """z: a trajectory cut at the points that the path aligns to the prototype's breaks."""
    return np.diff(counterparts(path)[breaks])


class Durations(NamedTuple):
    """The Gaussian p(z), within its principal components."""

    mean: Floats
    components: Floats
    variances: Floats

    @classmethod
    def fit(cls, lengths: Floats) -> "Durations":
        mean = lengths.mean(axis=0)
        _, singular, components = np.linalg.svd(lengths - mean, full_matrices=False)
        count = min(COMPONENTS, len(lengths) - 1)
        variances = singular[:count] ** 2 / max(1, len(lengths) - 1) + LEAST_VARIANCE
        return cls(mean, components[:count], variances)

    def surprise(self, lengths: Floats) -> float:
        """-ln p(z) by equations 16 and 17, less its constant, which differs between writers."""
        projected = self.components @ (lengths - self.mean)
        return float((projected**2 / self.variances).sum() / 2)
