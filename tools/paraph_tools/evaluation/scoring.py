"""Scoring a corpus, with a given model or with models fitted in folds that share no writer.

All cross-validation goes through `fit_folds` and `enrollments_within`. So one rule holds: a model
has seen neither the writers that it scores nor their random forgers.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from paraph.errors import InputError
from paraph_tools.evaluation.corpora import CorpusWriter
from paraph_tools.evaluation.protocols import Enrollment, Plan, enrollments
from paraph_tools.evaluation.rates import Scored
from paraph_tools.evaluation.trials import Measured, Runner, measure
from paraph_tools.training.fitting import fit, training_enrollments
from paraph_tools.training.trainers import TRAINERS, train
from paraph_verifier.matching.calibration import line_for
from paraph_verifier.matching.method import Method
from paraph_verifier.matching.model import Model
from paraph_verifier.matching.pipeline import LOWEST_SCORE, Pipeline
from paraph_verifier.matching.statistics import normalised, reference_statistics

Groups = Sequence[Sequence[CorpusWriter]]


class Fold(NamedTuple):
    """Writers, and the pipeline that scores them."""

    writers: Sequence[CorpusWriter]
    pipeline: Pipeline


def fit_folds(groups: Groups, model_of: Callable[[list[CorpusWriter]], Model]) -> list[Fold]:
    """Each group with the model of all the other groups."""
    if min(len({writer.person for writer in group}) for group in groups) < 2:
        raise InputError(f"{len(groups)} folds need at least {2 * len(groups)} writers")
    found = []
    for group in groups:
        model = model_of([writer for other in groups if other is not group for writer in other])
        if seen := sorted({writer.person for writer in group} & set(model.provenance.sources)):
            raise InputError(f"the model of a fold has seen {seen[0]}, whom it is to score")
        found.append(Fold(group, Pipeline(model)))
    return found


def enrollments_within(groups: Groups, method: Method[Any, Any], plan: Plan) -> list[Enrollment]:
    """Random forgers come from the writer's own group."""
    return [each for group in groups for each in enrollments(group, method, plan)]


def refit_folds(
    groups: Groups, method: Method[Any, Any], measured: Sequence[Measured]
) -> list[Fold]:
    """Where only the classifier learns, one pass of alignments serves every fold."""
    return fit_folds(groups, lambda seen: fit(method, [m for m in measured if m.writer in seen]))


def train_folds(groups: Groups, method: Method[Any, Any], runner: Runner, seed: int) -> list[Fold]:
    """The models that `paraph train` would write."""
    if method.family not in TRAINERS:
        wanted = [each for group in groups for each in training_enrollments(method, group, seed)]
        return refit_folds(groups, method, measure(method, wanted, runner))
    titles = (f"Fold {number} of {len(groups)}" for number in range(1, len(groups) + 1))
    return fit_folds(groups, lambda seen: train(method, seen, runner.titled(next(titles)), seed))


def score_with(
    pipeline: Pipeline, writers: Sequence[CorpusWriter], plan: Plan, runner: Runner
) -> Scored:
    return score_folds([Fold(writers, pipeline)], plan, runner)


def score_folds(folds: Sequence[Fold], plan: Plan, runner: Runner) -> Scored:
    measured = []
    for writers, pipeline in folds:
        measured += measure(pipeline.method, enrollments(writers, pipeline.method, plan), runner)
    return scored(measured, folds)


def scored(measured: Sequence[Measured], folds: Sequence[Fold]) -> Scored:
    if not measured:
        raise InputError(
            "no writer has enough usable genuine signatures for the references and a test; "
            "lower --references, or try --protocol mixed"
        )
    pipelines = {writer: fold.pipeline for fold in folds for writer in fold.writers}
    numbers: dict[CorpusWriter, int] = {}
    rows = []
    for each in measured:
        number, pipeline = numbers.setdefault(each.writer, len(numbers)), pipelines[each.writer]
        statistics = reference_statistics(each.pairs, pipeline.model.typical)
        calibration = line_for(pipeline.model.calibration, statistics.count)
        for (_, truth), comparison in zip(each.enrollment.probes, each.comparisons, strict=True):
            if comparison is None:
                rows.append((number, truth, LOWEST_SCORE, np.full(3, np.nan)))
            else:
                score = pipeline.score(comparison, statistics, calibration)
                rows.append(
                    (number, truth, score, normalised(comparison.measures, statistics)[:, 0])
                )
    return Scored(*map(np.array, zip(*rows, strict=True)))
