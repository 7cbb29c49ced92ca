"""A signature as a tablet would sample it: on an even clock, in the tablet's own units."""

from bisect import bisect_right
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from paraph.errors import InputError
from paraph.signature import Point, Signature

SHORTEST_PERIOD_S, LONGEST_PERIOD_S = 0.0025, 0.02
HOVER_S = 0.04  # before the first stroke and after the last
STEADY_PRESSURE = 0.5
# Shares of the pad that a signature may fill, and that it is scaled to fill if it does not.
LEAST_FILL, FITTED_FILL, MOST_FILL = 0.06, 0.35, 0.99


class Frame(NamedTuple):
    """`y` counts from the top. `pressure` runs from 0 to 1."""

    x: int
    y: int
    pressure: float
    down: bool


class TabletSampler:
    """Writes in the middle of a pad. It keeps its scale, so that relative sizes survive."""

    def __init__(self, width: int, height: int, units_per_mm: float) -> None:
        self._width, self._height, self._units_per_mm = width, height, units_per_mm
        self._scale = 1.0

    def write(self, signature: Signature) -> tuple[float, list[Frame]]:
        """The sampling period, and a frame for each tick. The pen hovers between strokes."""
        if signature.time_s is None:
            raise InputError("this signature has no times, so it cannot be played on a pad")
        strokes = self._place(signature)
        period_s = _own_period_s(strokes)
        hover = round(HOVER_S / period_s)
        start_s = _time_s(strokes[0][0]) - hover * period_s
        frames: list[Frame] = []
        for stroke in strokes:
            ink = _resample(stroke, period_s)
            ticks = max(round((_time_s(stroke[0]) - start_s) / period_s) - len(frames), 1)
            frames += _glide(frames[-1] if frames else ink[0], ink[0], ticks) + ink
        return period_s, frames + _glide(frames[-1], frames[-1], hover)

    def _place(self, signature: Signature) -> list[list[Point]]:
        strokes = signature.strokes()
        _, x, y, _ = zip(*(point for stroke in strokes for point in stroke), strict=True)
        fill = max((max(x) - min(x)) / self._width, (max(y) - min(y)) / self._height)
        life_size = self._units_per_mm / signature.units_per_mm if signature.units_per_mm else None
        if life_size and fill * life_size <= MOST_FILL:
            scale = life_size
        else:
            if fill and not LEAST_FILL <= fill * self._scale <= MOST_FILL:
                self._scale = 1.0 if LEAST_FILL <= fill <= MOST_FILL else FITTED_FILL / fill
            scale = self._scale
        left = round(self._width / 2 - scale * (min(x) + max(x)) / 2)
        top = round(self._height / 2 + scale * (min(y) + max(y)) / 2)
        return [
            [point._replace(x=left + scale * point.x, y=top - scale * point.y) for point in stroke]
            for stroke in strokes
        ]


def _time_s(point: Point) -> float:
    return point.time_s or 0.0


def _own_period_s(strokes: list[list[Point]]) -> float:
    steps_s = [_time_s(b) - _time_s(a) for stroke in strokes for a, b in pairwise(stroke)]
    return min(max(median(steps_s or [0.01]), SHORTEST_PERIOD_S), LONGEST_PERIOD_S)


def _resample(stroke: list[Point], period_s: float) -> list[Frame]:
    times_s = [_time_s(point) for point in stroke]
    duration_s = times_s[-1] - times_s[0]
    ticks = round(duration_s / period_s)
    frames = []
    for tick in range(ticks + 1):
        time_s = times_s[0] + duration_s * tick / max(ticks, 1)
        before = bisect_right(times_s, time_s) - 1
        after = min(before + 1, len(stroke) - 1)
        share = (time_s - times_s[before]) / (times_s[after] - times_s[before] or 1)
        x, y, pressure = (
            STEADY_PRESSURE if a is None or b is None else a + share * (b - a)
            for a, b in zip(stroke[before][1:], stroke[after][1:], strict=True)
        )
        frames.append(Frame(round(x), round(y), pressure, True))
    return frames


def _glide(start: Frame, end: Frame, ticks: int) -> list[Frame]:
    shares = (tick / (ticks + 1) for tick in range(1, ticks + 1))
    return [
        Frame(
            round(start.x + s * (end.x - start.x)), round(start.y + s * (end.y - start.y)), 0, False
        )
        for s in shares
    ]
