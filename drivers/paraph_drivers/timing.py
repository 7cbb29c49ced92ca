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
# Most pads tick every 5, 7.5, 8 or 10 ms, and a short signature on a busy host times that to 1%.
ROUND_PERIOD_S, ROUND_DOUBT = 0.0005, 0.01

Arrival = tuple[int, float]  # which sample, and when


def is_batched(times_s: Sequence[float]) -> bool:
    """Whether stamps were given to whole reports of several samples, as over Bluetooth."""
    together = sum(later - earlier < SAME_BURST_S for earlier, later in pairwise(times_s))
    return together > BATCHED_SHARE * len(times_s)


def spread_bursts(arrivals_s: Sequence[float]) -> list[float]:
    """Times from zero, on the pad's own even clock."""
    # The last sample of a burst has waited least.
    ends = [
        (index, arrival_s)
        for index, (arrival_s, next_s) in enumerate(pairwise([*arrivals_s, float("inf")]))
        if next_s - arrival_s >= SAME_BURST_S
    ]
    period_s, latest_s = USUAL_PERIOD_S, list(arrivals_s)
    if len(ends) > 1:
        period_s = _sampling_period_s(ends)
        for index, time_s in _tail_times(_steady_runs(ends, period_s), period_s):
            latest_s[index] = min(latest_s[index], time_s)
    backwards = accumulate(reversed(latest_s), lambda next_s, own_s: min(own_s, next_s - period_s))
    # What is left of the delays is less than a period, so it goes when steps are counted in ticks.
    steps = [round((later - earlier) / period_s) for later, earlier in pairwise(backwards)]
    return [ticks * period_s for ticks in accumulate(reversed(steps), initial=0)][: len(latest_s)]


def _sampling_period_s(ends: list[Arrival]) -> float:
    period_s = _median_period_s(ends)
    for _ in range(REFINEMENTS):
        spans = [_promptest(run, period_s) for run in _steady_runs(ends, period_s)]
        if count := sum(b - a for (a, _), (b, _) in spans):
            period_s = sum(b_s - a_s for (_, a_s), (_, b_s) in spans) / count
    round_s = round(period_s / ROUND_PERIOD_S) * ROUND_PERIOD_S
    return round_s if abs(round_s - period_s) <= ROUND_DOUBT * period_s else period_s


def _median_period_s(ends: list[Arrival]) -> float:
    ranked = sorted(((b_s - a_s) / (b - a), b - a) for (a, a_s), (b, b_s) in pairwise(ends))
    counted = list(accumulate(count for _, count in ranked))
    return ranked[bisect_left(counted, counted[-1] / 2)][0]


def _steady_runs(ends: list[Arrival], period_s: float) -> list[list[Arrival]]:
    """Split where the pad fell silent."""
    runs = [ends[:1]]
    for (a, a_s), (b, b_s) in pairwise(ends):
        if abs((b_s - a_s) / period_s - (b - a)) > _slack(b - a):
            runs.append([])
        runs[-1].append((b, b_s))
    return runs


def _slack(count: int) -> float:
    """By how many periods a burst of `count` samples may be late without showing a silence."""
    return SILENCE_PERIODS + count * RATE_DOUBT


def _promptest(run: list[Arrival], period_s: float) -> tuple[Arrival, Arrival]:
    """The least delayed arrival near a run's start, and that near its end."""
    edge = len(run) // 4 or 1
    first, last = (
        min(part, key=lambda arrival: arrival[1] - arrival[0] * period_s)
        for part in (run[:edge], run[-edge:])
    )
    return first, last


def _tail_times(runs: list[list[Arrival]], period_s: float) -> list[Arrival]:
    """No later arrival shows how late a run's last samples are, so its clock is carried on."""
    times = []
    for run, following in pairwise([*runs, []]):
        _, (anchor, anchor_s) = _promptest(run, period_s)
        for (before, _), (index, arrival_s) in pairwise(run):
            if index > anchor:
                # The limit keeps the time of packets that the pad really skipped.
                earliest_s = arrival_s - _slack(index - before) * period_s
                times.append((index, max(anchor_s + (index - anchor) * period_s, earliest_s)))
        # A lone last burst is what the pad sent while the reader was stalled, before it stopped.
        if following is runs[-1] and len(following) == 1 and following[0][0] > run[-1][0] + 1:
            times.append((following[0][0], anchor_s + (following[0][0] - anchor) * period_s))
    return times
