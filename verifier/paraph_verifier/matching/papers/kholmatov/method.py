"""The thesis's on-line system, in each of its variants."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from paraph.errors import InputError
from paraph.scan import Specimen
from paraph_verifier.matching import classifiers
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.method import Comparison, Method
from paraph_verifier.matching.papers.kholmatov import features
from paraph_verifier.matching.papers.kholmatov.dissimilarity import dissimilarity
from paraph_verifier.matching.statistics import ReferenceStatistics, normalised, z_scores


class FeatureKind(NamedTuple):
    """The gap cost and the dead zone are shares of the references' average feature vector."""

    extract: Callable[[Floats], Floats]
    gap_cost: float
    dead_zone: float


FEATURES = {
    "differences": FeatureKind(features.differences, gap_cost=0.5, dead_zone=0.03),
    "offsets": FeatureKind(features.offsets, gap_cost=0.25, dead_zone=0.02),
    "curvature": FeatureKind(features.curvature_differences, gap_cost=0.6, dead_zone=0.05),
    "critical-points": FeatureKind(features.critical_differences, gap_cost=0.6, dead_zone=0.05),
}
TRANSFORMS = {"normalised": normalised, "z-scores": z_scores}
CLASSIFIERS = {"linear": classifiers.PCA_LINEAR, "bayes": classifiers.BAYES, "svm": classifiers.SVM}
# The first of each is the thesis's best, and the default.
CHOICES = (list(FEATURES), list(TRANSFORMS), list(CLASSIFIERS))


class ThesisProfile(NamedTuple):
    references: Sequence[Floats]
    gap_cost: float
    dead_zone: float

    def distance(self, first: Floats, second: Floats) -> float:
        return dissimilarity(first, second, self.gap_cost, self.dead_zone)


class Kholmatov(Method[Floats, ThesisProfile]):
    family = "kholmatov"
    training_counts = (1, 3, 5, 8)
    trains_on_random_forgeries = False

    def choose(self, options: Sequence[str]) -> Sequence[str]:
        given = [[word for word in options if word in choices] for choices in CHOICES]
        if sum(map(len, given)) < len(options) or max(map(len, given)) > 1:
            groups = "; ".join(", ".join(choices) for choices in CHOICES)
            raise InputError(
                f"kholmatov cannot take {':'.join(options)!r}; give at most one of each: {groups}"
            )
        kind, transform, classifier = (
            (words or choices)[0] for words, choices in zip(given, CHOICES, strict=True)
        )
        self.kind, self.transform = FEATURES[kind], TRANSFORMS[transform]
        self.classifier = CLASSIFIERS[classifier]
        return kind, transform, classifier

    def features(self, specimen: Specimen) -> Floats:
        return np.ascontiguousarray(self.kind.extract(features.sample_points(specimen)))

    def gather(self, references: Sequence[Floats]) -> ThesisProfile:
        unit = float(np.mean([np.linalg.norm(each, axis=0).mean() for each in references])) or 1.0
        return ThesisProfile(references, unit * self.kind.gap_cost, unit * self.kind.dead_zone)

    def among(self, gathered: ThesisProfile, references: Sequence[Floats]) -> Floats:
        """Section 2.7: the N(N-1)/2 pairwise alignments."""
        pairs = np.zeros((len(references), len(references), 1))
        for i, j in combinations(range(len(references)), 2):
            pairs[i, j] = pairs[j, i] = gathered.distance(references[i], references[j])
        return pairs

    def compare(self, gathered: ThesisProfile, probe: Floats) -> Comparison:
        distances = [gathered.distance(probe, reference) for reference in gathered.references]
        return Comparison(np.array(distances)[:, None])

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        """Section 2.8: the distances to the nearest, farthest and template reference."""
        return self.transform(comparison.measures, statistics)[:, 0]
