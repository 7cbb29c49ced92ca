"""What a method supplies to the decision pipeline: features and a distance."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from paraph.errors import InputError
from paraph.scan import Specimen
from paraph.settings.verifier import Strictness
from paraph.signature import Signature
from paraph_verifier.matching.arrays import Arrays, Floats
from paraph_verifier.matching.classifiers import LOGISTIC, Classifier
from paraph_verifier.matching.statistics import ReferenceStatistics, normalised

Features = TypeVar("Features")
Gathered = TypeVar("Gathered")


class Comparison(NamedTuple):
    """One probe against a set of references."""

    measures: Floats  # [reference, measure], none negative; the first measure is the distance
    extra: Floats = np.empty(0)  # what all the alignments show together
    ruled_out: bool = False  # a forgery, whatever the classifier would say


class Thresholds(NamedTuple):
    """Scores from `accept` up are accepted, those below `reject` rejected, the rest uncertain."""

    reject: float
    accept: float

    @classmethod
    def at(cls, score: float) -> "Thresholds":
        return cls(score, score)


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
