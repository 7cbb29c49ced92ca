"""Dynamic time warping of sequences with many channels.

A sequence is a float32 array of [channel, point]. A cell costs the sum of squared differences
over the channels, and a step that is not diagonal costs `penalty` more.
"""

from collections.abc import Sequence

import numpy as np

from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.compiled import kernel


class Bank:
    """References laid out for the kernel, once for any number of probes."""

    def __init__(self, sequences: Sequence[Floats]) -> None:
        self.sequences = [np.ascontiguousarray(each, np.float32) for each in sequences]
        self.lengths = np.array([each.shape[1] for each in sequences])


def distances(probe: Floats, bank: Bank, penalty: float) -> Floats:
    """The cost of the best path to each reference."""
    return align(probe, bank, penalty)[0]


def align(probe: Floats, bank: Bank, penalty: float) -> tuple[Floats, list[Indices]]:
    """The distances, and each path as rows of [probe point, reference point]."""
    probe = np.ascontiguousarray(probe, np.float32)
    found = [align_costs(_costs(probe, each), penalty) for each in bank.sequences]
    return np.array([total for total, _ in found]), [path for _, path in found]


@kernel
def _costs(a: Floats, b: Floats) -> Floats:
    costs = np.zeros((a.shape[1], b.shape[1]), np.float32)
    for i in range(a.shape[1]):
        for c in range(a.shape[0]):
            for j in range(b.shape[1]):
                costs[i, j] += (a[c, i] - b[c, j]) ** 2
    return costs


@kernel
def align_costs(costs: Floats, penalty: float) -> tuple[float, Indices]:
    """The distance and the path through any matrix of cell costs."""
    n, m = costs.shape
    total = np.full((n + 1, m + 1), np.inf, np.float32)
    total[0, 0] = 0
    extra = np.float32(penalty)
    for i in range(n):
        for j in range(m):
            aside = min(total[i, j + 1], total[i + 1, j]) + extra
            total[i + 1, j + 1] = costs[i, j] + min(total[i, j], aside)
    path = np.empty((n + m, 2), np.int32)
    i, j, k = n - 1, m - 1, n + m
    while i >= 0 and j >= 0:
        k -= 1
        path[k, 0], path[k, 1] = i, j
        if total[i, j] <= min(total[i, j + 1], total[i + 1, j]) + extra:
            i, j = i - 1, j - 1
        elif total[i, j + 1] <= total[i + 1, j]:
            i -= 1
        else:
            j -= 1
    return float(total[n, m]), path[k:]
