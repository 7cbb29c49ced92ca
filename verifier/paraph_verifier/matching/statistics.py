"""How a writer's references differ from each other, and a probe's distances on that scale.

Sections 2.7 and 2.8 of Kholmatov's thesis, for any number of measures at once. The first measure
is the distance, which picks the template.
"""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from paraph_verifier.matching.arrays import Floats

NEAREST, FARTHEST, TEMPLATE = range(3)

# Copies of one signature have no spread to divide by. Real sets stay far above this share.
LEAST_SHARE_OF_TYPICAL = 0.02


class ReferenceStatistics:
    """`averages` and `deviations` have a row each for `NEAREST`, `FARTHEST` and `TEMPLATE`."""

    def __init__(self, pairs: Floats, typical: Floats) -> None:
        self.pairs = pairs  # [i, j, measure]: reference i as a probe against reference j
        self.count = len(pairs)
        self._typical = typical

    @cached_property
    def template(self) -> int:
        return int(self._others[:, :, 0].sum(axis=1).argmin())

    @cached_property
    def averages(self) -> Floats:
        return self._not_too_small([sample.mean(axis=0) for sample in self._samples()])

    @cached_property
    def deviations(self) -> Floats:
        if self.count <= 2:
            return self.averages / 4
        return self._not_too_small([sample.std(axis=0) for sample in self._samples()])

    @cached_property
    def spread(self) -> Floats:
        """The average over all pairs."""
        return self._not_too_small(self._others.mean(axis=(0, 1)))

    @cached_property
    def _others(self) -> Floats:
        return between_others(self.pairs) if self.count > 1 else self._typical[None, None]

    def _samples(self) -> tuple[Floats, Floats, Floats]:
        return self._others.min(axis=1), self._others.max(axis=1), self._others[self.template]

    def _not_too_small(self, values: ArrayLike) -> Floats:
        return np.maximum(values, LEAST_SHARE_OF_TYPICAL * np.abs(self._typical) + 1e-12)


def between_others(pairs: Floats) -> Floats:
    """Each reference's measures against the others, without the one against itself."""
    count = len(pairs)
    return pairs[~np.eye(count, dtype=bool)].reshape(count, count - 1, pairs.shape[2])


def reference_statistics(pairs: Floats, typical: Floats) -> ReferenceStatistics:
    """A single reference shows no variation, so it is given that of a `typical` writer."""
    return ReferenceStatistics(pairs, typical)


def three_distances(measures: Floats, statistics: ReferenceStatistics) -> Floats:
    """A probe's measures to the nearest, the farthest and the template reference."""
    return np.array([measures.min(axis=0), measures.max(axis=0), measures[statistics.template]])


def normalised(measures: Floats, statistics: ReferenceStatistics) -> Floats:
    """The three distances, each over its average among the references."""
    return three_distances(measures, statistics) / statistics.averages


def z_scores(measures: Floats, statistics: ReferenceStatistics) -> Floats:
    """The three distances, in standard deviations from their averages among the references."""
    return (three_distances(measures, statistics) - statistics.averages) / statistics.deviations
