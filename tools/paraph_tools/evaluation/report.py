"""What `paraph evaluate` reports."""

from collections.abc import Sequence

import msgspec
import numpy as np

from paraph.errors import InputError
from paraph.signature import Signature
from paraph_tools.evaluation import door, rates
from paraph_tools.evaluation.baseline import score_by_duration
from paraph_tools.evaluation.corpora import CorpusWriter
from paraph_tools.evaluation.protocols import Plan, Protocol, Truth, split_writers
from paraph_tools.evaluation.rates import Rate, Scored
from paraph_tools.evaluation.renderings import suited_to
from paraph_tools.evaluation.scoring import Fold, score_folds, train_folds
from paraph_tools.evaluation.trials import Runner
from paraph_verifier.matching.model import Thresholds
from paraph_verifier.matching.pipeline import Pipeline

DEFAULT_FOLDS = 4


class Report(msgspec.Struct):
    """Rates are in percent. A kind of forgery that the corpus lacks has no entry."""

    method: str
    model: str
    corpus: str
    protocol: str
    references: int
    writers: int
    writers_left_out: int
    unusable_files: int
    trials: dict[str, int]
    eer: dict[str, Rate]
    at_thresholds: dict[str, dict[str, Rate]]
    at_door: dict[str, dict[str, Rate]]  # for pen signatures only


def evaluated(
    pipeline: Pipeline,
    writers: Sequence[CorpusWriter],
    plan: Plan,
    runner: Runner,
    folds: int | None,
    *,
    shipped: bool,
) -> tuple[Scored, Report]:
    """Unless `folds` says otherwise, a shipped model never scores the writers that it saw."""
    method, provenance = pipeline.method, pipeline.model.provenance
    seen = any(writer.source in provenance.sources for writer in writers)
    if shipped and seen and folds is None:
        folds = DEFAULT_FOLDS
    writers, runner = suited_to(method, writers, runner)
    if folds:
        try:
            fitted = train_folds(split_writers(writers, folds), method, runner, plan.seed)
        except InputError as error:
            raise InputError(
                f"{error}. Each fold trains a model that has not seen its writers; "
                "--folds 0 takes the shipped model instead"
            ) from None
        model = f"fitted in {folds} folds that share no writer"
    else:
        fitted = [Fold(writers, pipeline)]
        model = (
            f"trained on {provenance.summary}"
            + seen * "; it may have seen these writers, which flatters it"
        )
    scored = score_folds(fitted, plan, runner)
    counts = np.bincount(scored.truth, minlength=len(Truth))
    forgeries = [truth for truth in (Truth.SKILLED, Truth.RANDOM) if counts[truth]]
    tested = int(scored.writer.max()) + 1
    levels = fitted[0].pipeline.model.thresholds
    eer = _equal_error_rates(scored, forgeries)
    at_door: dict[str, dict[str, Rate]] = {}
    if method.probe_kind is Signature:
        if profiles := door.profiles_of(fitted, plan, runner):
            at_door = {name: door.door_rates(profiles, at.accept) for name, at in levels.items()}
        if Truth.SKILLED in forgeries:
            by_duration = score_by_duration(method, writers, plan, runner)
            eer["skilled_by_duration"] = rates.equal_error_rate(by_duration)
    return scored, Report(
        method=method.name,
        model=model,
        corpus=", ".join(dict.fromkeys(writer.corpus for writer in writers)),
        protocol=_protocol(plan, writers),
        references=plan.references,
        writers=tested,
        writers_left_out=len(writers) - tested,
        unusable_files=len(runner.unusable),
        trials={truth.name.lower(): int(counts[truth]) for truth in Truth},
        eer=eer,
        at_thresholds={
            strictness: _rates_at(scored, thresholds, forgeries)
            for strictness, thresholds in levels.items()
        },
        at_door=at_door,
    )


def _protocol(plan: Plan, writers: Sequence[CorpusWriter]) -> str:
    if plan.protocol is Protocol.MIXED:
        return f"mixed, {plan.draws} draws"
    if any(writer.has_sessions for writer in writers):
        return "cross-session"
    return "the first signatures against the rest (one session)"


def _equal_error_rates(scored: Scored, forgeries: Sequence[Truth]) -> dict[str, Rate]:
    found = {truth.name.lower(): rates.equal_error_rate(scored, truth) for truth in forgeries}
    if Truth.SKILLED in forgeries:
        found["skilled_per_writer"] = rates.equal_error_rate_per_writer(scored)
    return found


def _rates_at(
    scored: Scored, thresholds: Thresholds, forgeries: Sequence[Truth]
) -> dict[str, Rate]:
    accepted, rejected = scored.score >= thresholds.accept, scored.score < thresholds.reject
    found = {"frr": rates.share(scored, Truth.GENUINE, rejected)}
    for truth in forgeries:
        found[f"far_{truth.name.lower()}"] = rates.share(scored, truth, accepted)
    if thresholds.reject < thresholds.accept:
        for truth in (Truth.GENUINE, *forgeries):
            uncertain = rates.share(scored, truth, ~accepted & ~rejected)
            found[f"uncertain_{truth.name.lower()}"] = uncertain
    return found


def describe(report: Report) -> str:
    left_out = report.writers_left_out
    lines = [
        f"Method    {report.method}",
        f"Model     {report.model}",
        f"Corpus    {report.corpus}: {report.writers} writers"
        + (f", and {left_out} left out for too few usable signatures or sessions" * bool(left_out)),
        f"Protocol  {report.protocol}, {report.references} references",
        "Trials    " + ", ".join(f"{count:,} {kind}" for kind, count in report.trials.items()),
        "",
        "Rates in percent, with 95% intervals over writers",
        *(_row(f"eer_{name}", [rate]) for name, rate in report.eer.items()),
        "",
        *_columns("One signature", report.at_thresholds),
    ]
    if report.at_door:
        lines += ["", *_columns("At a door", report.at_door)]
    return "\n".join(lines)


def _columns(title: str, levels: dict[str, dict[str, Rate]]) -> list[str]:
    names = dict.fromkeys(name for column in levels.values() for name in column)
    rows = [_row(name, [column.get(name, "") for column in levels.values()]) for name in names]
    return [_row(title, list(levels)), *rows]


def _row(name: str, cells: Sequence[object]) -> str:
    first, *rest = name.split("_")
    label = " ".join([first.upper() if len(first) == 3 else first, *rest])
    return (f"{label:26}" + "".join(f"{cell!s:24}" for cell in cells)).rstrip()
