"""Fitting a model: the method's learned part if it has one, the classifier, the calibration."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from paraph.errors import InputError
from paraph_tools.evaluation.corpora import Writer
from paraph_tools.evaluation.protocols import Enrollment, Plan, Protocol, Truth, enrollments
from paraph_tools.evaluation.trials import Bench, Measured, measure
from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.method import Method
from paraph_verifier.matching.model import Model
from paraph_verifier.matching.registry import load_method
from paraph_verifier.matching.statistics import between_others, reference_statistics

# Families that need more than `train_classifier`, as "module:function". Each function takes what
# `train` takes, and usually ends in `train_classifier(load_method(name, learned), ...)`.
TRAINERS: dict[str, str] = {
    "motion": "paraph_tools.training.motion.training:train",
    "elastic": "paraph_tools.training.scans:train_elastic",
}

TRAINING_STRANGERS = 5
LEAST_TRIALS = 5
# With fewer references the three distances coincide, which would only blur the classifier.
LEAST_COUNT_TO_CLASSIFY = 3


def train(name: str, writers: Sequence[Writer], bench: Bench, seed: int = 0) -> Model:
    method = load_method(name)
    model: Model
    if method.family in TRAINERS:
        module, function = TRAINERS[method.family].split(":")
        model = getattr(import_module(module), function)(method.name, writers, bench, seed)
    else:
        model = train_classifier(method, writers, bench, seed)
    corpora = ", ".join(dict.fromkeys(writer.corpus for writer in writers))
    return replace(model, trained_on=model.trained_on or f"{len(writers)} writers of {corpora}")


def train_classifier(
    method: Method[Any, Any], writers: Sequence[Writer], bench: Bench, seed: int = 0
) -> Model:
    return fit(method, measure(method, training_enrollments(method, writers, seed), bench))


def training_enrollments(
    method: Method[Any, Any], writers: Sequence[Writer], seed: int = 0
) -> list[Enrollment]:
    """For each count of references, one enrollment under each protocol."""
    has_forgeries = any(writer.forgeries for writer in writers)
    strangers = TRAINING_STRANGERS if method.trains_on_random_forgeries or not has_forgeries else 0
    return [
        enrollment
        for count in method.training_counts
        for protocol in Protocol
        for enrollment in enrollments(writers, method, Plan(protocol, count, 1, strangers, seed))
    ]


def fit(method: Method[Any, Any], measured: Sequence[Measured]) -> Model:
    """Fit the classifier, and calibrate its value for each count of references."""
    spreads = [between_others(m.pairs).mean(axis=(0, 1)) for m in measured if len(m.pairs) > 1]
    if not spreads:
        raise InputError("training needs writers with at least 4 genuine signatures each")
    typical = np.median(spreads, axis=0)
    evidence, labels, counts = _table(method, measured, typical)
    enough = [
        count
        for count in np.unique(counts)
        if np.bincount(labels[counts == count] == Truth.GENUINE, minlength=2).min() >= LEAST_TRIALS
    ]
    if not enough:
        raise InputError(
            f"training needs at least {LEAST_TRIALS} genuine signatures beyond the references, and "
            f"{LEAST_TRIALS} forgeries or signatures of other writers; add writers"
        )
    classifier = method.classifier
    rows = counts >= min(LEAST_COUNT_TO_CLASSIFY, max(enough))
    fitted = classifier.fit(evidence[rows], labels[rows])
    values = classifier.apply(fitted, evidence)
    calibration = [(n, *_calibrate(values[counts == n], labels[counts == n])) for n in enough]
    return Model(
        method.name, method.revision, typical, fitted, np.array(calibration), method.learned
    )


def _table(
    method: Method[Any, Any], measured: Sequence[Measured], typical: Floats
) -> tuple[Floats, Indices, Indices]:
    evidence, labels, counts = [], [], []
    for each in measured:
        statistics = reference_statistics(each.pairs, typical)
        for (_, truth), comparison in zip(each.enrollment.probes, each.comparisons, strict=True):
            if comparison is not None and not comparison.ruled_out:
                evidence.append(method.evidence(comparison, statistics))
                labels.append(truth)
                counts.append(statistics.count)
    return np.array(evidence, dtype=float), np.array(labels, dtype=int), np.array(counts)


def _calibrate(values: Floats, labels: Indices) -> tuple[float, float]:
    """With both classes weighing the same, logistic regression gives a log-likelihood ratio."""
    from sklearn.linear_model import LogisticRegression

    genuine = labels == Truth.GENUINE
    # Far forgeries must not set the unit, or the penalty on the slope would flatten it.
    centre, unit = values[genuine].mean(), values[genuine].std() or 1.0
    line = LogisticRegression(class_weight="balanced", tol=1e-8, max_iter=1000)
    line.fit((values[:, None] - centre) / unit, genuine)
    slope = float(line.coef_[0, 0] / unit)
    if slope <= 0:
        raise InputError(
            "in this corpus the forgeries are no further from the references than the genuine "
            "signatures are; check which files are in which folder"
        )
    return slope, float(line.intercept_[0] - slope * centre)
