"""DTW over a learned description of how the pen moves, and a classifier over what it shows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np

from paraph.scan import Specimen
from paraph.settings.verifier import Strictness
from paraph_verifier.matching import dtw
from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.method import Comparison, Method
from paraph_verifier.matching.model import Limits, Thresholds
from paraph_verifier.matching.motion.channels import coarseness_of
from paraph_verifier.matching.motion.classifier import BOUNDED_HEADS
from paraph_verifier.matching.motion.evidence import (
    OF_PRESSURE,
    USUAL_PRESSURE_GAPS,
    Findings,
    Habits,
    evidence_of,
)
from paraph_verifier.matching.motion.features import MEASURES, Features, features_of
from paraph_verifier.matching.motion.measures import FLOOR, gaps_to
from paraph_verifier.matching.motion.network import Weights, weights_of
from paraph_verifier.matching.statistics import ReferenceStatistics
from paraph_verifier.matching.trajectory import trajectory_of

STEP_PENALTY = 0.15

THRESHOLDS: Mapping[Strictness, Thresholds] = {
    "convenient": Thresholds.at(-1.3),
    "balanced": Thresholds.at(0.15),
    "strict": Thresholds.at(1.7),
}


class References(NamedTuple):
    rows: Sequence[Floats]
    bank: dtw.Bank
    pairs: Floats
    habits: Habits


class Motion(Method[Features, References]):
    family = "motion"
    revision = 4
    classifier = BOUNDED_HEADS
    training_counts = (1, 2, 3, 5, 8, 12)
    thresholds = THRESHOLDS
    limits = Limits(unlike_score=-2.5, most_spread=1.5, confident_score=2.0, anchored_score=0.0)

    @cached_property
    def weights(self) -> Weights:
        return weights_of(self.learned)

    def features(self, specimen: Specimen) -> Features:
        return features_of(trajectory_of(specimen), self.weights, self.learned["units"])

    def gather(self, references: Sequence[Features]) -> References:
        rows, bank = [r.rows for r in references], dtw.Bank([r.aligned for r in references])
        pairs, parts = np.full((len(rows), len(rows), len(MEASURES)), FLOOR), []
        for k, paths in enumerate(_paths_among(references, bank) if len(rows) > 1 else ()):
            gaps = gaps_to(rows[k], rows[:k] + rows[k + 1 :], paths)
            pairs[k, np.arange(len(rows)) != k] = gaps.each
            parts.append(gaps.parts)
        habits = Habits(
            spread=np.log(parts).mean(axis=0) if parts else None,
            overall=np.mean([each.overall for each in references], axis=0),
            has_pressure=all(each.trajectory.pressure is not None for each in references),
            coarseness=fmean(coarseness_of(each.trajectory) for each in references),
        )
        if not habits.has_pressure:  # or the model's `typical` would sink to zero
            pairs[:, :, OF_PRESSURE] = USUAL_PRESSURE_GAPS
        return References(rows, bank, pairs, habits)

    def among(self, gathered: References, references: Sequence[Features]) -> Floats:
        return gathered.pairs

    def compare(self, gathered: References, probe: Features) -> Comparison:
        _, paths = dtw.align(probe.aligned, gathered.bank, STEP_PENALTY)
        gaps = gaps_to(probe.rows, gathered.rows, paths)
        has_pressure = probe.trajectory.pressure is not None
        return Comparison(
            gaps.each, Findings(gaps.parts, probe.overall, has_pressure, gathered.habits)
        )

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        return evidence_of(comparison.measures, comparison.extra, statistics)


def _paths_among(references: Sequence[Features], bank: dtw.Bank) -> Iterator[list[Indices]]:
    """From each reference to the others. A pair is aligned once, and its path serves both."""
    to_earlier: list[list[Indices]] = [[] for _ in references]
    for k, reference in enumerate(references):
        _, to_later = dtw.align(reference.aligned, bank, STEP_PENALTY, slice(k + 1, None))
        yield to_earlier.pop(0) + to_later
        for paths, path in zip(to_earlier, to_later, strict=True):
            paths.append(path[:, ::-1].copy())
