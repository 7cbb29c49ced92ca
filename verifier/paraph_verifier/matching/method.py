"""The interface of every method: features, a comparison, and `fit`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from paraph.errors import InputError
from paraph.scan import Specimen
from paraph.settings.verifier import Strictness
from paraph.signature import Signature
from paraph_verifier.matching.arrays import Arrays, Floats, Indices
from paraph_verifier.matching.calibration import counts_with_enough_trials, fit_line
from paraph_verifier.matching.classifiers import GENUINE, LOGISTIC, Classifier
from paraph_verifier.matching.model import Limits, Model, Provenance, Thresholds
from paraph_verifier.matching.statistics import (
    ReferenceStatistics,
    between_others,
    normalised,
    reference_statistics,
)

# With fewer references the three distances coincide, which would only blur the classifier.
LEAST_COUNT_TO_CLASSIFY = 3

Features = TypeVar("Features")
Gathered = TypeVar("Gathered")


class Comparison(NamedTuple):
    """One probe against a set of references."""

    measures: Floats  # [reference, measure], none negative; the first measure is the distance
    extra: Any = np.empty(0)  # what all the alignments show together, for `Method.evidence`
    ruled_out: bool = False  # a forgery, whatever the classifier would say


class Example(NamedTuple):
    """One set of references, and probes whose truth is known."""

    pairs: Floats  # as `Method.among` gives them
    probes: Sequence[tuple[Comparison, int]]  # each with one of the classifiers' labels


class Method(ABC, Generic[Features, Gathered]):
    """A way to measure specimens against each other. It keeps no state, so threads may share it.

    `options` are the words after the family in the method's name, as in `kholmatov:offsets:svm`.
    `learned` holds the arrays of a learned part, which the model file stores.
    """

    family: str
    revision = 1  # raise it when features or evidence change, so that old models are refused
    reference_kind: type[Specimen] = Signature
    probe_kind: type[Specimen] = Signature
    classifier: Classifier = LOGISTIC
    # Training draws reference sets of these sizes, and calibrates the score for each.
    training_counts: tuple[int, ...] = (1, 3, 5, 10)
    trains_on_random_forgeries = True
    # `fit` writes these two into the model, and it is the model's that decide.
    limits = Limits()
    thresholds: Mapping[Strictness, Thresholds] = {
        "convenient": Thresholds.at(-1.0),
        "balanced": Thresholds.at(0.0),
        "strict": Thresholds.at(1.5),
    }

    def __init__(self, options: Sequence[str] = (), learned: Arrays | None = None) -> None:
        self.learned = learned or {}
        self.name = ":".join([self.family, *self.choose(options)])

    def choose(self, options: Sequence[str]) -> Sequence[str]:
        """Take up the options, and return them in the form that names this variant."""
        if options:
            raise InputError(f"the method {self.family} has no option {options[0]!r}")
        return ()

    @abstractmethod
    def features(self, specimen: Specimen) -> Features:
        """What one specimen contributes, as reference or probe. `InputError` if it is unusable."""

    @abstractmethod
    def gather(self, references: Sequence[Features]) -> Gathered:
        """Whatever is worth preparing once for a set of references."""

    @abstractmethod
    def compare(self, gathered: Gathered, probe: Features) -> Comparison: ...

    def among(self, gathered: Gathered, references: Sequence[Features]) -> Floats:
        """The measures of each reference against each. The diagonal is not used."""
        return np.array([self.compare(gathered, reference).measures for reference in references])

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        """The classifier's input, as long for one reference as for many."""
        distances = normalised(comparison.measures, statistics)
        return np.concatenate([distances.ravel(), comparison.extra])

    def fit(self, examples: Sequence[Example], provenance: Provenance) -> Model:
        """Fit the classifier, and calibrate its value for each count of references."""
        spreads = [
            between_others(pairs).mean(axis=(0, 1)) for pairs, _ in examples if len(pairs) > 1
        ]
        if not spreads:
            raise InputError("training needs writers with at least 4 genuine signatures each")
        typical = np.median(spreads, axis=0)
        evidence, labels, counts = self._table(examples, typical)
        genuine = labels == GENUINE
        enough = counts_with_enough_trials(counts, genuine)
        rows = counts >= min(LEAST_COUNT_TO_CLASSIFY, max(enough))
        fitted = self.classifier.fit(evidence[rows], labels[rows])
        values = self.classifier.apply(fitted, evidence)
        lines = [(n, *fit_line(values[counts == n], genuine[counts == n])) for n in enough]
        return Model(
            method=self.name,
            revision=self.revision,
            thresholds=self.thresholds,
            limits=self.limits,
            typical=typical,
            classifier=fitted,
            calibration=np.array(lines),
            learned=self.learned,
            provenance=provenance,
        )

    def _table(
        self, examples: Sequence[Example], typical: Floats
    ) -> tuple[Floats, Indices, Indices]:
        """For each probe its evidence, its label, and the count of its references."""
        evidence, labels, counts = [], [], []
        for pairs, probes in examples:
            statistics = reference_statistics(pairs, typical)
            for comparison, label in probes:
                if not comparison.ruled_out:
                    evidence.append(self.evidence(comparison, statistics))
                    labels.append(label)
                    counts.append(statistics.count)
        return np.array(evidence, dtype=float), np.array(labels, dtype=int), np.array(counts)
