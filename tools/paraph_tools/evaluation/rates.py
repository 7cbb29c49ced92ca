"""Error rates from scored trials, with confidence intervals over writers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from paraph_tools.evaluation.protocols import Truth
from paraph_verifier.matching.arrays import Flags, Floats, Indices

RESAMPLINGS = 400


@dataclass(frozen=True)
class Scored:
    """One row for each trial. An unusable probe has the lowest score, and is rejected."""

    writer: Indices
    truth: Indices
    score: Floats
    distances: Floats  # the normalised distances to the nearest, farthest and template reference


@dataclass(frozen=True, order=True)
class Rate:
    """In percent, with a 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def error_curve(scored: Scored, forgery: Truth) -> Callable[[Floats], tuple[Floats, Floats]]:
    """FRR and FAR at every threshold, as a function of how much each writer weighs."""
    rows = np.flatnonzero(np.isin(scored.truth, (Truth.GENUINE, forgery)))
    rows = rows[np.argsort(scored.score[rows])]
    genuine, writer = scored.truth[rows] == Truth.GENUINE, scored.writer[rows]
    cuts = np.append(np.unique(scored.score[rows], return_index=True)[1], len(rows))

    def share_below(weights: Floats) -> Floats:
        below = np.append(0, weights.cumsum())
        return np.asarray(below[cuts] / below[-1] if below[-1] else below[cuts] * np.nan)

    def curve(weights: Floats) -> tuple[Floats, Floats]:
        return share_below(weights[writer] * genuine), 1 - share_below(weights[writer] * ~genuine)

    return curve


def crossing(frr: Floats, far: Floats) -> float:
    closest = np.abs(frr - far).argmin()
    return float(50 * (frr[closest] + far[closest]))


def equal_error_rate(scored: Scored, forgery: Truth = Truth.SKILLED) -> Rate:
    """With one threshold for all writers."""
    curve = error_curve(scored, forgery)
    rate = over_writers(scored.writer.max() + 1, lambda weights: crossing(*curve(weights)))
    return _never_certain(rate, _fewest(scored, forgery))


def equal_error_rate_per_writer(scored: Scored, forgery: Truth = Truth.SKILLED) -> Rate:
    """With each writer's own best threshold, which no terminal can know."""
    curve = error_curve(scored, forgery)
    own = np.array([crossing(*curve(alone)) for alone in np.eye(scored.writer.max() + 1)])
    known = ~np.isnan(own)
    rate = _ratio(np.where(known, own, 0), known * 1.0)
    return _never_certain(rate, _fewest(scored, forgery))


def share(scored: Scored, truth: Truth, counted: Flags) -> Rate:
    """How many of the trials of one kind are `counted`."""
    among = scored.truth == truth
    hits, totals = (np.bincount(scored.writer, rows) for rows in (among & counted, among))
    return share_of_counts(hits, totals)


def share_of_counts(hits: Indices, totals: Indices) -> Rate:
    """From one count of each for every writer."""
    return _never_certain(_ratio(100.0 * hits, 1.0 * totals), int(totals.sum()))


def _fewest(scored: Scored, forgery: Truth) -> int:
    return min(int(np.count_nonzero(scored.truth == kind)) for kind in (Truth.GENUINE, forgery))


def _never_certain(rate: Rate, trials: int) -> Rate:
    """Resampling finds no error where none occurred, so the binomial bound stands in."""
    if rate.high or not trials:
        return rate
    return Rate(rate.value, rate.low, round(100 * (1 - 0.025 ** (1 / trials)), 3))


def _ratio(above: Floats, below: Floats) -> Rate:
    return over_writers(
        len(above), lambda w: float(w @ above / (w @ below)) if w @ below else np.nan
    )


def over_writers(count: int, figure: Callable[[Floats], float]) -> Rate:
    """A bootstrap over writers, since one writer's trials are not independent."""
    weights = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLINGS)
    low, high = np.nanpercentile([figure(row) for row in weights * 1.0], [2.5, 97.5])
    return Rate(*(round(float(each), 3) for each in (figure(np.ones(count)), low, high)))
