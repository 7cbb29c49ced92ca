"""From a file's columns to a `Signature`: what the formats of other programs have in common."""

import math
from collections.abc import Sequence
from itertools import accumulate, chain, groupby, pairwise, repeat
from operator import sub
from typing import Annotated

import msgspec

from paraph.errors import InputError
from paraph.formats.options import PER_SECOND, ReadOptions
from paraph.signature import MAX_SAMPLES, Point, Signature

MAX_ROWS = 4 * MAX_SAMPLES  # a file may also log the pen in the air
MAX_STEP_BACK_S = 0.05  # a host's clock jitters by less
PERIOD_RANGE_S = (0.0002, 0.5)  # a wrong unit misses a pad's true period a thousandfold
MM_PER_UNIT = {"m": 1000, "cm": 10, "mm": 1, "in": 25.4, "pt": 25.4 / 72, "himetric": 0.01}

Column = Sequence[float]


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """What we add to a format that forces another unit on x and y, so that reading undoes it."""

    zoom: Annotated[float, msgspec.Meta(ge=1e-12, le=1e12)] = 1.0
    pad: str | None = None
    units_per_mm: float | None = None


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"it has more than {MAX_ROWS:,} points, far too many for one signature")


def stroke_spans(down: Sequence[bool], stroke: Sequence[object] | None = None) -> list[slice]:
    """The runs of pen-down rows, cut again wherever `stroke` changes."""
    spans, start = [], 0
    for (is_down, _), run in groupby(zip(down, stroke or repeat(0), strict=False)):
        stop = start + len(list(run))
        if is_down:
            spans.append(slice(start, stop))
        start = stop
    return spans


def spans_of_lengths(lengths: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]


def touching(pressure: Column | None, count: int) -> list[bool]:
    """Contact as pressure alone tells it. A pad that senses none reports zero throughout."""
    if pressure is None or max(pressure, default=0) <= 0:
        return [True] * count
    return [value > 0 for value in pressure]


def ticks_per_second(stated: float | None, options: ReadOptions) -> float:
    if stated:
        return stated
    if options.time_unit is None:
        raise InputError("the file does not state its unit of time; pass --time-unit ms, s or us")
    return PER_SECOND[options.time_unit]


def steady_clock(count: int, rate_hz: float | None) -> Column | None:
    if rate_hz is None:
        return None
    period_s = 1 / rate_hz
    return [index * period_s for index in range(count)]


def seconds(stamps: Column, per_second: float) -> Column:
    # Subtracting first keeps the digits that a stamp counted from 1970 would lose.
    start = stamps[0] if stamps else 0
    return [(stamp - start) / per_second for stamp in stamps]


def assemble(
    spans: Sequence[slice],
    time_s: Column | None,
    x: Column,
    y: Column,
    pressure: Column | None,
    *,
    full_pressure: float = 1,
    pad: str | None = None,
    units_per_mm: float | None = None,
) -> Signature:
    """Keep the rows in `spans`, a stroke each. `y` grows upwards."""
    spans = [span for span in spans if span.stop > span.start]
    if not spans:
        raise InputError("the signature has no pen-down samples")
    for name, column in (("time", time_s), ("pressure", pressure)):
        if column and not math.isfinite(sum(column)):
            raise InputError(f"the signature's {name} values include NaN or infinity")
    down = [(True,) * (span.stop - span.start) + (False,) for span in spans]
    return Signature(
        time_s=_from_zero(_join(_forwards(time_s, spans), spans)) if time_s else None,
        x=_join(x, spans),
        y=_join(y, spans),
        down=tuple(chain.from_iterable(down))[:-1],
        pressure=_shares(_join(pressure, spans), full_pressure) if pressure else None,
        pad=pad,
        units_per_mm=units_per_mm,
    )


def _join(column: Column, spans: Sequence[slice]) -> tuple[float, ...]:
    """As `Signature.from_strokes` does, but a column at a time, which is far faster."""
    joined: list[float] = []
    for span in spans:
        joined += joined[-1:]  # the pen-up sample
        joined += column[span]
    return tuple(joined)


def _from_zero(time_s: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(seconds(time_s, 1)) if time_s[0] else time_s


def _forwards(time_s: Column, spans: Sequence[slice]) -> Column:
    if sorted(time_s) != time_s:
        latest = list(accumulate(time_s, max))
        for number, step_s in enumerate(map(sub, latest, time_s), 1):
            if step_s > MAX_STEP_BACK_S:
                raise InputError(
                    f"time runs back by {step_s:.3g} s at point {number}; a file holds one "
                    "signature, in the order of writing, on one clock"
                )
        time_s = latest
    steps = sum(span.stop - span.start - 1 for span in spans)
    ink_s = sum(time_s[span.stop - 1] - time_s[span.start] for span in spans)
    if steps >= 10 and not PERIOD_RANGE_S[0] <= ink_s / steps <= PERIOD_RANGE_S[1]:
        raise InputError(
            f"its points would be {ink_s / steps:.3g} s apart, which no pad gives; "
            "check the unit of time, and that no spreadsheet has rounded the times"
        )
    return time_s


def _shares(pressure: Column, full: float) -> tuple[float, ...] | None:
    """None if it never varies, as from a mouse. A peak above `full` widens the range."""
    peak = max(pressure)
    if peak <= 0 or all(value == peak for value in pressure):
        return None
    full = max(full, peak)
    return tuple([value / full if value > 0.0 else 0.0 for value in pressure])


def timed_strokes(signature: Signature, title: str) -> list[list[Point]]:
    if signature.time_s is None:
        raise InputError(f"{title} needs a time for each point, and this signature has none")
    return signature.strokes()


def decimal(value: float) -> str:
    """Without an exponent, which not every reader takes."""
    return f"{value + 0.0:.9f}".rstrip("0").rstrip(".")
