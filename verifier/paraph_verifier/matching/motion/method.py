"""DTW over a learned description of how the pen moves, and a classifier over what it shows."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from paraph.scan import Specimen
from paraph.settings.verifier import Strictness
from paraph_verifier.matching import dtw
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.method import Comparison, Method, Thresholds
from paraph_verifier.matching.motion.channels import frames_of, pressure_of, track_of
from paraph_verifier.matching.motion.classifier import BOUNDED_HEADS, evidence_of
from paraph_verifier.matching.motion.measures import Features, features_of, measures_between
from paraph_verifier.matching.motion.network import Weights, embed, weights_of
from paraph_verifier.matching.statistics import NEAREST, ReferenceStatistics
from paraph_verifier.matching.trajectory import trajectory_of

STEP_PENALTY = 0.15

THRESHOLDS: Mapping[Strictness, Thresholds] = {
    "convenient": Thresholds.at(-2.5),
    "balanced": Thresholds.at(-1.2),
    "strict": Thresholds.at(1.0),
}


class References(NamedTuple):
    features: Sequence[Features]
    bank: dtw.Bank
    pace: Floats


class Motion(Method[Features, References]):
    family = "motion"
    revision = 2
    classifier = BOUNDED_HEADS
    training_counts = (1, 2, 3, 5, 8, 12)
    thresholds = THRESHOLDS

    @cached_property
    def weights(self) -> Weights:
        return weights_of(self.learned)

    def features(self, specimen: Specimen) -> Features:
        trajectory = trajectory_of(specimen)
        frames = frames_of(track_of(trajectory))
        return features_of(frames, embed(frames, self.weights), pressure_of(trajectory))

    def gather(self, references: Sequence[Features]) -> References:
        bank = dtw.Bank([each.aligned for each in references])
        return References(references, bank, np.mean([each.pace for each in references], axis=0))

    def compare(self, gathered: References, probe: Features) -> Comparison:
        totals, paths = dtw.align(probe.aligned, gathered.bank, STEP_PENALTY)
        alignments = zip(gathered.features, totals.tolist(), paths, strict=True)
        measures = [measures_between(probe, *alignment) for alignment in alignments]
        return Comparison(np.array(measures), probe.pace - gathered.pace)

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        closeness = statistics.averages[NEAREST]
        return evidence_of(comparison.measures, statistics.spread, closeness, comparison.extra)
