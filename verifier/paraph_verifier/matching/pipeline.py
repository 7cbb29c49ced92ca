"""The one way from features to a decision, for every method and every caller."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from paraph.errors import Fault, InputError
from paraph.outcome import Outcome
from paraph.scan import Specimen
from paraph.settings.verifier import Strictness
from paraph.signature import Signature
from paraph_verifier.matching.calibration import line_for
from paraph_verifier.matching.method import Comparison
from paraph_verifier.matching.model import RETRAIN, Model, Thresholds
from paraph_verifier.matching.registry import KIND_NAMES, load_method
from paraph_verifier.matching.statistics import ReferenceStatistics, reference_statistics
from paraph_verifier.matching.upside_down import upside_down

# Enrollment aligns every pair of references.
MAX_REFERENCES = 100
LOWEST_SCORE = -1000.0


class Decision(NamedTuple):
    score: float  # the natural log of how much likelier the evidence is if genuine than if forged
    outcome: Outcome
    comparison: Comparison
    features: Any  # of the probe
    upside_down: bool = False  # the probe matched only that way up


@dataclass(frozen=True, repr=False, eq=False)
class ReferenceSet:
    """All that is derived from one writer's references. It is a cache, and never stored."""

    pipeline: "Pipeline"
    features: tuple[Any, ...]
    gathered: Any
    statistics: ReferenceStatistics
    calibration: tuple[float, float]
    may_be_upside_down: bool = False


def outcome_of(score: float, thresholds: Thresholds) -> Outcome:
    if score >= thresholds.accept:
        return Outcome.ACCEPT
    return Outcome.UNCERTAIN if score >= thresholds.reject else Outcome.REJECT


class Pipeline:
    """A method with its model."""

    def __init__(self, model: Model, strictness: Strictness = "balanced") -> None:
        self.model = model
        self.method = load_method(model.method, model.learned)
        if model.revision != self.method.revision:
            raise InputError(
                f"the model is for revision {model.revision} of {self.method.name}, but this "
                f"Paraph has revision {self.method.revision}; {RETRAIN}"
            )
        self.thresholds = model.thresholds[strictness]

    def suits(
        self, reference_kinds: Collection[type[Specimen]], probe_kind: type[Specimen]
    ) -> bool:
        return (
            self.method.probe_kind is probe_kind and self.method.reference_kind in reference_kinds
        )

    def features(self, specimen: Specimen) -> Any:
        return self.method.features(specimen)

    def probe_features(self, probe: Specimen) -> Any:
        if not isinstance(probe, self.method.probe_kind):
            wanted, given = KIND_NAMES[self.method.probe_kind], KIND_NAMES[type(probe)]
            raise InputError(f"the method {self.method.name} checks a {wanted}, not a {given}")
        return self.method.features(probe)

    def prepare(self, features: Sequence[Any]) -> ReferenceSet:
        check_reference_count(len(features))
        gathered = self.method.gather(features)
        statistics = reference_statistics(self.method.among(gathered, features), self.model.typical)
        calibration = line_for(self.model.calibration, len(features))
        return ReferenceSet(self, tuple(features), gathered, statistics, calibration)

    def decide(
        self, references: ReferenceSet, probe_features: Any, probe: Specimen | None = None
    ) -> Decision:
        """Against a stored profile give the `probe` too, which may have to be turned over."""
        decision = self._decide(references, probe_features)
        if references.may_be_upside_down and isinstance(probe, Signature):
            turned = self._decide(references, self.features(upside_down(probe)))
            if turned.score > decision.score:
                return turned._replace(upside_down=True)
        return decision

    def _decide(self, references: ReferenceSet, probe_features: Any) -> Decision:
        comparison = self.method.compare(references.gathered, probe_features)
        score = self.score(comparison, references.statistics, references.calibration)
        return Decision(score, outcome_of(score, self.thresholds), comparison, probe_features)

    def score(
        self,
        comparison: Comparison,
        statistics: ReferenceStatistics,
        calibration: tuple[float, float],
    ) -> float:
        if comparison.ruled_out:
            return LOWEST_SCORE
        evidence = self.method.evidence(comparison, statistics)
        slope, offset = calibration
        score = (
            slope * float(self.method.classifier.apply(self.model.classifier, evidence[None])[0])
            + offset
        )
        if not math.isfinite(score):
            raise Fault(f"the method {self.method.name} gave no finite score; please report this")
        return max(score, LOWEST_SCORE)


def check_reference_count(count: int) -> None:
    if not 1 <= count <= MAX_REFERENCES:
        raise InputError(f"there are {count} references; give 1 to {MAX_REFERENCES}")
