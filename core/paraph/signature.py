"""The one pen signature type that crosses every boundary.

It holds plain tuples, so that the capture daemon and the clients need not load numpy.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import gt
from typing import NamedTuple, Self

import msgspec

from paraph.errors import InputError

MAX_SAMPLES = 30_000  # two minutes at 240 Hz
MAX_COORDINATE = 1e9  # far above any pad's range, far below where squares overflow
MAX_PAD_NAME = 128


class Point(NamedTuple):
    """One pen-down sample, for building a signature stroke by stroke."""

    time_s: float | None
    x: float
    y: float
    pressure: float | None = None


class Signature(msgspec.Struct, frozen=True, tag="signature", omit_defaults=True):
    """Pen samples in time order. A stroke is a run of pen-down samples.

    `x` and `y` share one unit, and `y` grows upwards. `pressure` runs from 0 to 1. A signature
    without `time_s` can be shown but not verified.
    """

    time_s: tuple[float, ...] | None
    x: tuple[float, ...]
    y: tuple[float, ...]
    down: tuple[bool, ...]
    pressure: tuple[float, ...] | None = None
    pad: str | None = None
    units_per_mm: float | None = None

    def __post_init__(self) -> None:
        count = len(self.down)
        if count > MAX_SAMPLES:
            raise InputError(f"the signature has {count} samples; the limit is {MAX_SAMPLES}")
        if not any(self.down):
            raise InputError("the signature has no pen-down samples")
        _check_channel("x", self.x, count, -MAX_COORDINATE, MAX_COORDINATE)
        _check_channel("y", self.y, count, -MAX_COORDINATE, MAX_COORDINATE)
        if self.pressure is not None:
            _check_channel("pressure", self.pressure, count, 0, 1)
        if self.time_s is not None:
            _check_channel("time", self.time_s, count, -1e12, 1e12)
            if any(map(gt, self.time_s, self.time_s[1:])):
                raise InputError("the signature's time runs backwards")
        if self.units_per_mm is not None and not 0 < self.units_per_mm < math.inf:
            raise InputError("the signature's units per mm must be a positive number")
        if self.pad is not None and len(self.pad) > MAX_PAD_NAME:
            raise InputError(f"the pad's name is longer than {MAX_PAD_NAME} characters")

    def __repr__(self) -> str:
        # Pen data must not reach a log or a traceback.
        return f"<Signature of {len(self.down)} samples>"

    @classmethod
    def from_strokes(
        cls,
        strokes: Iterable[Sequence[Point]],
        pad: str | None = None,
        units_per_mm: float | None = None,
    ) -> Self:
        """Join strokes, with one pen-up sample after each but the last. Time starts at zero."""
        points: list[Point] = []
        down: list[bool] = []
        for stroke in filter(None, strokes):
            if points:
                points.append(points[-1])
                down.append(False)
            points += stroke
            down += [True] * len(stroke)
        if not points:
            raise InputError("the signature has no pen-down samples")
        times, x, y, pressure = zip(*points, strict=True)
        return cls(
            time_s=None if None in times else tuple([time - times[0] for time in times]),
            x=x,
            y=y,
            down=tuple(down),
            pressure=None if None in pressure else pressure,
            pad=pad,
            units_per_mm=units_per_mm,
        )

    def stroke_spans(self) -> list[slice]:
        spans, start = [], 0
        for is_down, run in groupby(self.down):
            stop = start + len(list(run))
            if is_down:
                spans.append(slice(start, stop))
            start = stop
        return spans

    def strokes(self) -> list[list[Point]]:
        absent = (None,) * len(self.down)
        points = list(map(Point, self.time_s or absent, self.x, self.y, self.pressure or absent))
        return [points[span] for span in self.stroke_spans()]

    @property
    def duration_s(self) -> float | None:
        """From the first pen-down sample to the last."""
        if self.time_s is None:
            return None
        spans = self.stroke_spans()
        return float(self.time_s[spans[-1].stop - 1] - self.time_s[spans[0].start])


def _check_channel(name: str, values: Sequence[float], count: int, low: float, high: float) -> None:
    if len(values) != count:
        raise InputError(f"the signature has {count} samples but {len(values)} {name} values")
    if not math.isfinite(sum(values)):
        raise InputError(f"the signature's {name} values include NaN or infinity")
    if min(values) < low or max(values) > high:
        raise InputError(f"the signature's {name} values must lie between {low:g} and {high:g}")
