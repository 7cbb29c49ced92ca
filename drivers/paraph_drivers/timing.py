"""When samples were taken, given when they arrived.

A pad samples evenly, but serial lines, hidraw and Bluetooth deliver late and in bursts. Nothing
arrives early, so each sample was taken no later than it arrived, and at least one period before
the next. The latest times that obey both are even through a stall, and keep a true silence.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

USUAL_PERIOD_S = 0.0075  # for when everything came in one burst
SAME_BURST_S = 0.0005
BATCHED_SHARE = 0.2
SILENCE_PERIODS = 2.5
RATE_DOUBT = 0.25
REFINEMENTS = 2

Arrival = tuple[int, float]  # which sample, and when


def is_batched(times_s: Sequence[float]) -> bool:
    """Whether stamps were given to whole reports of several samples, as over Bluetooth."""
    together = sum(later - earlier < SAME_BURST_S for earlier, later in pairwise(times_s))
    return together > BATCHED_SHARE * len(times_s)


def sampling_period_s(arrivals_s: Sequence[float]) -> float:
    # The last sample of a burst has waited least.
    ends = [
        (index, arrival_s)
        for index, (arrival_s, next_s) in enumerate(pairwise([*arrivals_s, float("inf")]))
        if next_s - arrival_s >= SAME_BURST_S
    ]
    if len(ends) < 2:
        return USUAL_PERIOD_S
    period_s = _median_period_s(ends)
    for _ in range(REFINEMENTS):
        spans = [_promptest_span(run, period_s) for run in _steady_runs(ends, period_s)]
        if count := sum(count for count, _ in spans):
            period_s = sum(span_s for _, span_s in spans) / count
    return period_s


def _median_period_s(ends: list[Arrival]) -> float:
    ranked = sorted(((b_s - a_s) / (b - a), b - a) for (a, a_s), (b, b_s) in pairwise(ends))
    counted = list(accumulate(count for _, count in ranked))
    return ranked[bisect_left(counted, counted[-1] / 2)][0]


def _steady_runs(ends: list[Arrival], period_s: float) -> list[list[Arrival]]:
    """Split where the pad fell silent."""
    runs = [ends[:1]]
    for (a, a_s), (b, b_s) in pairwise(ends):
        if abs((b_s - a_s) / period_s - (b - a)) > SILENCE_PERIODS + (b - a) * RATE_DOUBT:
            runs.append([])
        runs[-1].append((b, b_s))
    return runs


def _promptest_span(run: list[Arrival], period_s: float) -> tuple[int, float]:
    """Samples and time from the least delayed arrival near a run's start to that near its end."""
    edge = len(run) // 4 or 1
    (a, a_s), (b, b_s) = (
        min(part, key=lambda arrival: arrival[1] - arrival[0] * period_s)
        for part in (run[:edge], run[-edge:])
    )
    return b - a, b_s - a_s


def spread_bursts(arrivals_s: Sequence[float]) -> list[float]:
    period_s = sampling_period_s(arrivals_s)
    backwards = accumulate(
        reversed(arrivals_s), lambda next_s, own_s: min(own_s, next_s - period_s)
    )
    return list(backwards)[::-1]
