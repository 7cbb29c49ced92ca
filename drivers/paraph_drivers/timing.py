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
    steps = [(j - i, later - earlier) for (i, earlier), (j, later) in pairwise(ends)]
    if not steps:
        return USUAL_PERIOD_S
    period_s = _median_period_s(steps)
    # Summed, the steps' delays cancel. Silences are left out.
    for _ in range(2):
        steady = [
            (count, span_s)
            for count, span_s in steps
            if abs(span_s - count * period_s) <= (SILENCE_PERIODS + count / 4) * period_s
        ] or steps
        period_s = sum(span_s for _, span_s in steady) / sum(count for count, _ in steady)
    return period_s


def _median_period_s(steps: list[tuple[int, float]]) -> float:
    ranked = sorted((span_s / count, count) for count, span_s in steps)
    counted = list(accumulate(count for _, count in ranked))
    return ranked[bisect_left(counted, counted[-1] / 2)][0]


def spread_bursts(arrivals_s: Sequence[float]) -> list[float]:
    period_s = sampling_period_s(arrivals_s)
    backwards = accumulate(
        reversed(arrivals_s), lambda next_s, own_s: min(own_s, next_s - period_s)
    )
    return list(backwards)[::-1]
