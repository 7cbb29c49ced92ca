"""Tables of error rates: at a door, and by protocol, strictness, references, pad and training."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from paraph_tools.accuracy.study import Judges, Row, Study
from paraph_tools.evaluation.baseline import score_by_duration
from paraph_tools.evaluation.door import (
    DEFAULT_RULES,
    TITLES,
    DoorProfile,
    Scores,
    Tactic,
    door_rates,
    entry_of,
    profiles_of,
)
from paraph_tools.evaluation.pads import CHANGES
from paraph_tools.evaluation.protocols import Plan, Protocol, Truth, enrollments
from paraph_tools.evaluation.rates import Scored, equal_error_rate, equal_error_rate_per_writer
from paraph_tools.evaluation.scoring import Fold, score_folds
from paraph_verifier.matching.motion.method import THRESHOLDS, Motion
from paraph_verifier.matching.pipeline import LOWEST_SCORE

BALANCED = THRESHOLDS["balanced"].accept
FAILURES = (0, 1, 3, 5)
COUNTS = (1, 3, 5, 8, 10)
SKILLED_ONLY = Plan(strangers=0)
MIXED = Plan(Protocol.MIXED, strangers=0)


def main_figures(study: Study, folds: Sequence[Fold]) -> dict[str, float]:
    at_door = door_rates(profiles_of(folds, Plan(), study.runner), BALANCED)
    return {TITLES[name]: rate.value for name, rate in at_door.items()} | {
        "Skilled EER, cross-session": equal_error_rate(study.score(folds, SKILLED_ONLY)).value,
        "Skilled EER, mixed, 10 draws": equal_error_rate(study.score(folds, MIXED)).value,
    }


def main_table(study: Study, judges: Judges) -> Iterator[Row]:
    yield "Percent", *judges
    columns = [main_figures(study, folds) for folds in judges.values()]
    for title in columns[0]:
        yield title, *(f"{column[title]:.1f}" for column in columns)
    everyone = [[writer for fold in folds for writer in fold.writers] for folds in judges.values()]
    timed = [score_by_duration(Motion(), each, SKILLED_ONLY, study.runner) for each in everyone]
    title = "For comparison: cross-session EER of time on paper alone"
    yield title, *(f"{equal_error_rate(each).value:.1f}" for each in timed)


def by_training(study: Study, seeds: int) -> Iterator[Row]:
    trainings = {f"Seed {seed}": study.judges(seed) for seed in range(seeds)}
    trainings["Synthetic network"] = study.synthetic_judges()
    yield "Percent", "Corpus", *trainings
    for corpus in trainings["Seed 0"]:
        columns = [main_figures(study, judges[corpus]) for judges in trainings.values()]
        for title in columns[0]:
            yield title, corpus, *(f"{column[title]:.1f}" for column in columns)


def by_protocol(study: Study, judges: Judges) -> Iterator[Row]:
    yield (
        *("Corpus", "Writers", "Genuine / skilled / random trials", "Skilled EER"),
        *("Random EER", "Skilled EER, a threshold for each writer", "Cllr"),
    )
    for name, folds in judges.items():
        scores = study.score(folds, Plan())
        yield (
            *(name, scores.writer.max() + 1),
            " / ".join(f"{count:,}" for count in np.bincount(scores.truth)),
            *(equal_error_rate(scores), equal_error_rate(scores, Truth.RANDOM)),
            *(equal_error_rate_per_writer(scores).value, cllr(scores)),
        )


def cllr(scores: Scored) -> float:
    """What it costs, in bits, to take the scores at their word. Always answering 0 costs 1."""
    genuine, forged = (scores.score[scores.truth == t] for t in (Truth.GENUINE, Truth.SKILLED))
    return float((np.logaddexp(0, -genuine).mean() + np.logaddexp(0, forged).mean()) / np.log(4))


def rates(scores: Scored, threshold: float = BALANCED) -> list[float]:
    """FRR, skilled FAR and random FAR, as far as there are such trials."""
    wrong = (scores.score >= threshold) != (scores.truth == Truth.GENUINE)
    return [100 * float(wrong[scores.truth == truth].mean()) for truth in np.unique(scores.truth)]


def by_strictness(study: Study, judges: Judges) -> Iterator[Row]:
    yield "Corpus", "Strictness", "FRR / skilled FAR / random FAR", *TITLES.values()
    for name, folds in judges.items():
        scores, profiles = study.score(folds, Plan()), profiles_of(folds, Plan(), study.runner)
        for strictness, (_, pass_mark) in THRESHOLDS.items():
            at_door = door_rates(profiles, pass_mark).values()
            cells = (f"{each.value:.1f} ({each.low:.0f} to {each.high:.0f})" for each in at_door)
            yield name, f"`{strictness}`", _joined(rates(scores, pass_mark)), *cells


def by_looks(study: Study, judges: Judges) -> Iterator[Row]:
    yield "Without looks / with them", *judges
    columns = []
    for folds in judges.values():
        looked = profiles_of(folds, Plan(), study.runner)
        blind = [DoorProfile(*([s._replace(looks=()) for s in kind] for kind in p)) for p in looked]
        columns.append([door_rates(each, BALANCED) for each in (blind, looked)])
    for name, title in TITLES.items():
        yield title, *(_joined([each[name].value for each in column]) for column in columns)


def by_failures(study: Study, judges: Judges) -> Iterator[Row]:
    yield "Another person's failures", *judges
    columns = [profiles_of(folds, Plan(), study.runner) for folds in judges.values()]
    for failures in FAILURES:
        yield failures, *(f"{_in_within_two(profiles, failures):.1f}" for profiles in columns)


def _in_within_two(profiles: Sequence[DoorProfile], failures: int) -> float:
    before = [Scores((), LOWEST_SCORE)] * failures
    pairs = [pair for profile in profiles for pair in pairwise(profile.genuine)]
    found = [
        entry_of([*before, *each], BALANCED, DEFAULT_RULES, Tactic.SIGN_AGAIN) for each in pairs
    ]
    return 100 * sum(map(bool, found)) / len(found)


def by_count(study: Study, judges: Judges) -> Iterator[Row]:
    yield "References", *judges
    for count in COUNTS:
        plan = Plan(references=count, strangers=0)
        yield count, *(_joined(rates(study.score(folds, plan))) for folds in judges.values())


def by_pad(study: Study, judges: Judges, *, references_too: bool) -> Iterator[Row]:
    yield "The pad of all signatures" if references_too else "The probe's pad", *judges
    everyone = [writer for folds in judges.values() for fold in folds for writer in fold.writers]
    planned = [] if references_too else enrollments(everyone, Motion(), SKILLED_ONLY)
    spared = {sample.path for each in planned for sample in each.references}
    runners = {label: study.changing(each, spared) for label, each in CHANGES.items()}
    for label, runner in {"As recorded": study.runner, **runners}.items():
        found = [score_folds(folds, SKILLED_ONLY, runner) for folds in judges.values()]
        yield label, *(_joined(rates(scores)) for scores in found)


def _joined(figures: Sequence[float]) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures)
