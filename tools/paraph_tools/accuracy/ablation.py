"""What each part of the evidence is worth: the same models decide with it held at its mean."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from paraph_tools.accuracy.errors import SKILLED_ONLY
from paraph_tools.accuracy.study import Judges, Row, Study
from paraph_tools.evaluation.protocols import enrollments
from paraph_tools.evaluation.rates import equal_error_rate
from paraph_tools.evaluation.scoring import Fold, scored
from paraph_tools.evaluation.trials import measure
from paraph_verifier.matching.arrays import Flags, Floats
from paraph_verifier.matching.motion.evidence import EVIDENCE, TIMING
from paraph_verifier.matching.pipeline import Pipeline
from paraph_verifier.matching.statistics import reference_statistics

# The words that name the evidence to leave out.
ABLATIONS = {
    "Nothing": (),
    "The network's outputs (it still finds the path)": ("distance", "traits", "effort"),
    "Jerk": ("jerk",),
    "Pressure": ("pressure", "pressing"),
    "Slowness, pace and effort": TIMING,
    "Proportions": ("proportions",),
    "The looseness of the references": ("looseness",),
}


def by_evidence(study: Study, judges: Judges) -> Iterator[Row]:
    yield "Left out", *judges
    columns = [list(_error_rates(study, folds)) for folds in judges.values()]
    yield from zip(ABLATIONS, *columns, strict=True)


def _error_rates(study: Study, folds: Sequence[Fold]) -> Iterator[float]:
    measured, evidence = [], []
    for writers, pipeline in folds:
        method = pipeline.method
        for each in measure(method, enrollments(writers, method, SKILLED_ONLY), study.runner):
            statistics = reference_statistics(each.pairs, pipeline.model.typical)
            evidence += [method.evidence(found, statistics) for found, _ in each.example.probes]
            measured.append(each)
    for words in ABLATIONS.values():
        held = np.array([bool(set(words) & set(name.split())) for name in EVIDENCE])
        blinded = [_holding(fold, held, np.mean(evidence, axis=0)) for fold in folds]
        yield equal_error_rate(scored(measured, blinded)).value


def _holding(fold: Fold, held: Flags, means: Floats) -> Fold:
    model = fold.pipeline.model
    weights, bias = model.classifier["weights"], model.classifier["bias"]
    classifier = {"weights": weights * ~held, "bias": bias + weights @ (means * held)}
    return Fold(fold.writers, Pipeline(replace(model, classifier=classifier)))
