"""How a writer's references differ from each other, and a probe's distances on that scale.

Sections 2.7 and 2.8 of Kholmatov's thesis, for any number of measures at once. The first measure
is the distance, which picks the template.
"""

from dataclasses import dataclass

import numpy as np

from paraph_verifier.matching.arrays import Floats

NEAREST, FARTHEST, TEMPLATE = range(3)

# Copies of one signature have no spread to divide by. Real sets stay far above this share.
LEAST_SHARE_OF_TYPICAL = 0.02


@dataclass(frozen=True)
class ReferenceStatistics:
    """`averages` and `deviations` have a row each for `NEAREST`, `FARTHEST` and `TEMPLATE`."""

    pairs: Floats  # [i, j, measure]: reference i as a probe against reference j
    template: int
    averages: Floats
    deviations: Floats
    spread: Floats  # the average over all pairs

    @property
    def count(self) -> int:
        return len(self.pairs)


def between_others(pairs: Floats) -> Floats:
    """Each reference's measures against the others, without the one against itself."""
    count = len(pairs)
    return pairs[~np.eye(count, dtype=bool)].reshape(count, count - 1, pairs.shape[2])


def reference_statistics(pairs: Floats, typical: Floats) -> ReferenceStatistics:
    """A single reference shows no variation, so it is given that of a `typical` writer."""
    others = between_others(pairs) if len(pairs) > 1 else typical[None, None]
    template = int(others[:, :, 0].sum(axis=1).argmin())
    samples = (others.min(axis=1), others.max(axis=1), others[template])
    least = LEAST_SHARE_OF_TYPICAL * np.abs(typical) + 1e-12
    averages = np.maximum([sample.mean(axis=0) for sample in samples], least)
    if len(pairs) > 2:
        deviations = np.maximum([sample.std(axis=0) for sample in samples], least)
    else:
        deviations = averages / 4
    spread = np.maximum(others.mean(axis=(0, 1)), least)
    return ReferenceStatistics(pairs, template, averages, deviations, spread)


def three_distances(measures: Floats, statistics: ReferenceStatistics) -> Floats:
    """A probe's measures to the nearest, the farthest and the template reference."""
    return np.array([measures.min(axis=0), measures.max(axis=0), measures[statistics.template]])


def normalised(measures: Floats, statistics: ReferenceStatistics) -> Floats:
    """The three distances, each over its average among the references."""
    return three_distances(measures, statistics) / statistics.averages


def z_scores(measures: Floats, statistics: ReferenceStatistics) -> Floats:
    """The three distances, in standard deviations from their averages among the references."""
    return (three_distances(measures, statistics) - statistics.averages) / statistics.deviations
