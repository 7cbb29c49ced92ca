"""Scoring a corpus, with a given model or with models fitted in folds that share no writer."""

from collections.abc import Callable, Sequence

import numpy as np

from paraph.errors import InputError
from paraph_tools.evaluation.corpora import Writer
from paraph_tools.evaluation.protocols import Plan, enrollments, folds
from paraph_tools.evaluation.rates import Scored
from paraph_tools.evaluation.trials import Bench, Measured, measure
from paraph_tools.training.fitting import TRAINERS, fit, train, training_enrollments
from paraph_verifier.matching.pipeline import LOWEST_SCORE, Pipeline, calibration_for
from paraph_verifier.matching.registry import load_method
from paraph_verifier.matching.statistics import normalised, reference_statistics


def score_with(pipeline: Pipeline, writers: Sequence[Writer], plan: Plan, bench: Bench) -> Scored:
    measured = measure(pipeline.method, enrollments(writers, pipeline.method, plan), bench)
    return scored(measured, lambda _: pipeline)


def score_in_folds(
    name: str, writers: Sequence[Writer], plan: Plan, bench: Bench, fold_count: int
) -> Scored:
    """Each writer is scored by a model that saw neither that writer nor its random forgers."""
    method = load_method(name)
    groups = folds(writers, fold_count)
    if min(len({writer.person for writer in group}) for group in groups) < 2:
        raise InputError(f"{fold_count} folds need at least {2 * fold_count} writers")
    pipelines: dict[Writer, Pipeline] = {}
    tested: list[Measured] = []
    if method.family in TRAINERS:
        for number, group in enumerate(groups, 1):
            step = bench.titled(f"Fold {number} of {fold_count}")
            others = [writer for writer in writers if writer not in group]
            pipeline = Pipeline(train(name, others, step, plan.seed))
            pipelines |= dict.fromkeys(group, pipeline)
            tested += measure(pipeline.method, enrollments(group, method, plan), step)
        return scored(tested, pipelines.__getitem__)
    # Nothing before the classifier is learned, so one pass of alignments serves every fold.
    tests = [each for group in groups for each in enrollments(group, method, plan)]
    lessons = [each for group in groups for each in training_enrollments(method, group, plan.seed)]
    measured = measure(method, list(dict.fromkeys(tests + lessons)), bench)
    is_test, is_lesson = set(tests), set(lessons)
    for group in groups:
        seen = [m for m in measured if m.enrollment in is_lesson and m.writer not in group]
        pipelines |= dict.fromkeys(group, Pipeline(fit(method, seen)))
    return scored([m for m in measured if m.enrollment in is_test], pipelines.__getitem__)


def scored(measured: Sequence[Measured], pipeline_of: Callable[[Writer], Pipeline]) -> Scored:
    if not measured:
        raise InputError(
            "no writer has enough usable genuine signatures for the references and a test; "
            "lower --references, or try --protocol mixed"
        )
    numbers: dict[Writer, int] = {}
    rows = []
    for each in measured:
        number, pipeline = numbers.setdefault(each.writer, len(numbers)), pipeline_of(each.writer)
        statistics = reference_statistics(each.pairs, pipeline.model.typical)
        calibration = calibration_for(pipeline.model, statistics.count)
        for (_, truth), comparison in zip(each.enrollment.probes, each.comparisons, strict=True):
            if comparison is None:
                rows.append((number, truth, LOWEST_SCORE, np.full(3, np.nan)))
            else:
                score = pipeline.score(comparison, statistics, calibration)
                rows.append(
                    (number, truth, score, normalised(comparison.measures, statistics)[:, 0])
                )
    return Scored(*map(np.array, zip(*rows, strict=True)))
