"""DTW over a learned description of how the pen moves, and a classifier over what it shows."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from paraph.scan import Specimen
from paraph.settings.verifier import Strictness
from paraph_verifier.matching import dtw
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.method import Comparison, Method
from paraph_verifier.matching.model import Limits, Thresholds
from paraph_verifier.matching.motion.classifier import BOUNDED_HEADS, evidence_of
from paraph_verifier.matching.motion.measures import Features, features_of, measures_between
from paraph_verifier.matching.motion.network import Weights, weights_of
from paraph_verifier.matching.statistics import NEAREST, ReferenceStatistics
from paraph_verifier.matching.trajectory import trajectory_of

STEP_PENALTY = 0.15

THRESHOLDS: Mapping[Strictness, Thresholds] = {
    "convenient": Thresholds.at(-2.5),
    "balanced": Thresholds.at(-1.3),
    "strict": Thresholds.at(1.0),
}


class References(NamedTuple):
    features: Sequence[Features]
    bank: dtw.Bank
    pace: Floats
    has_pressure: bool


class Motion(Method[Features, References]):
    family = "motion"
    revision = 3
    classifier = BOUNDED_HEADS
    training_counts = (1, 2, 3, 5, 8, 12)
    thresholds = THRESHOLDS
    limits = Limits(most_spread=1.5)

    @cached_property
    def weights(self) -> Weights:
        return weights_of(self.learned)

    def features(self, specimen: Specimen) -> Features:
        return features_of(trajectory_of(specimen), self.weights)

    def gather(self, references: Sequence[Features]) -> References:
        bank = dtw.Bank([each.aligned for each in references])
        pace = np.mean([each.pace for each in references], axis=0)
        return References(references, bank, pace, any(each.has_pressure for each in references))

    def compare(self, gathered: References, probe: Features) -> Comparison:
        totals, paths = dtw.align(probe.aligned, gathered.bank, STEP_PENALTY)
        alignments = zip(gathered.features, totals.tolist(), paths, strict=True)
        measures = [measures_between(probe, *alignment) for alignment in alignments]
        withholds = gathered.has_pressure and not probe.has_pressure
        return Comparison(np.array(measures), np.array([*(probe.pace - gathered.pace), withholds]))

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        closeness = statistics.averages[NEAREST]
        return evidence_of(comparison.measures, statistics.spread, closeness, comparison.extra)
