"""Tables of error rates: by protocol, strictness, count of references and change of pad."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from paraph_tools.accuracy.pads import CHANGES
from paraph_tools.accuracy.panel import SIGCOMP, SUSIG, TASK_1, TASK_2, Panel, rows_of
from paraph_tools.evaluation.protocols import Plan, Protocol, Truth
from paraph_tools.evaluation.rates import (
    Scored,
    equal_error_rate,
    equal_error_rate_per_writer,
    share,
)
from paraph_tools.evaluation.trials import Measured
from paraph_verifier.matching.motion.method import THRESHOLDS

Row = Sequence[object]
Results = Mapping[str, Sequence[Measured]]  # by corpus: cross-session, five references

BALANCED = THRESHOLDS["balanced"].accept
TRIES = 3
COUNTS = (3, 5, 8, 10, 12)
STRANGERS = 10  # in the studies that repeat every trial many times


def by_protocol(panel: Panel, results: Results) -> Iterator[Row]:
    yield (
        *("Corpus", "Protocol", "Writers", "Genuine / skilled / random trials", "Skilled EER"),
        *("Random EER", "Skilled EER, a threshold for each writer", "Cllr"),
    )
    studies = [(name, "cross-session", results[name]) for name in (TASK_1, TASK_2, SUSIG)]
    susig = results[SUSIG]
    studies += [
        (f"{SUSIG}, in view", "cross-session", [m for n, m in enumerate(susig) if n % 3 != 2]),
        (f"{SUSIG}, held out", "cross-session", susig[2::3]),
        (SIGCOMP, "first five", results[SIGCOMP]),
    ]
    mixed = Plan(Protocol.MIXED, strangers=STRANGERS)
    studies += [(name, "mixed, 10 draws", panel.measure(name, mixed)) for name in (TASK_1, TASK_2)]
    for name, protocol, measured in studies:
        scores = panel.score(measured)
        yield (
            *(name, protocol, scores.writer.max() + 1),
            " / ".join(f"{count:,}" for count in np.bincount(scores.truth)),
            *(equal_error_rate(scores), equal_error_rate(scores, Truth.RANDOM)),
            *(equal_error_rate_per_writer(scores).value, cllr(scores)),
        )


def cllr(scores: Scored) -> float:
    """What it costs, in bits, to take the scores at their word. Always answering 0 costs 1."""
    genuine, forged = (scores.score[scores.truth == t] for t in (Truth.GENUINE, Truth.SKILLED))
    return float((np.logaddexp(0, -genuine).mean() + np.logaddexp(0, forged).mean()) / np.log(4))


def by_strictness(panel: Panel, results: Results) -> Iterator[Row]:
    kinds = ("FRR", "Skilled FAR", "Random FAR")
    yield "Strictness", "Corpus", *kinds, *(f"{kind}, three tries" for kind in kinds)
    scores = {name: panel.score(measured) for name, measured in results.items()}
    scores[f"{SUSIG}, held out"] = panel.score(results[SUSIG][2::3])
    for strictness, thresholds in THRESHOLDS.items():
        for name, each in scores.items():
            once = [share(each, t, _wrong(each, t, thresholds.accept)) for t in Truth]
            yield f"`{strictness}`", name, *once, *rates(best_of_tries(each), thresholds.accept)


def _wrong(scores: Scored, truth: Truth, threshold: float) -> np.ndarray:
    return np.asarray((scores.score >= threshold) != (truth is Truth.GENUINE))


def rates(scores: Scored, threshold: float = BALANCED) -> list[float]:
    """FRR, skilled FAR and random FAR."""
    return [100 * float(_wrong(scores, t, threshold)[scores.truth == t].mean()) for t in Truth]


def best_of_tries(scores: Scored) -> Scored:
    """One trial for each run of consecutive signatures of one kind against one writer."""
    firsts = []
    for _, run in groupby(range(len(scores.score)), lambda n: (scores.writer[n], scores.truth[n])):
        firsts += list(run)[: 1 - TRIES]
    return rows_of(scores, firsts, [scores.score[n : n + TRIES].max() for n in firsts])


def by_count(panel: Panel) -> Iterator[Row]:
    """A session has ten signatures, so more references than that need the mixed protocol."""
    yield "Corpus and protocol", *(f"{count} references" for count in COUNTS)
    studies = [(name, Protocol.CROSS_SESSION) for name in (TASK_1, TASK_2, SUSIG)]
    for name, protocol in (*studies, (SUSIG, Protocol.MIXED), (SIGCOMP, Protocol.CROSS_SESSION)):
        found = [panel.measure(name, Plan(protocol, count, 1, STRANGERS)) for count in COUNTS]
        cells = [_joined(rates(panel.score(each))) if each else "" for each in found]
        yield f"{name}, {'first ones' if name == SIGCOMP else protocol}", *cells


def by_pad(panel: Panel) -> Iterator[Row]:
    yield "The probe's pad", *panel.corpora
    for label, change in {"The same": None, **CHANGES}.items():
        found = [panel.score(panel.measure(n, Plan(strangers=1), change)) for n in panel.corpora]
        yield label, *(_joined([equal_error_rate(s).value, *rates(s)[:2]]) for s in found)


def _joined(figures: Sequence[float]) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures)
