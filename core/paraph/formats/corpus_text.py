"""The text files of the SVC2004, SUSIG and SigComp corpora, and others in their layouts."""

import math
from collections.abc import Sequence
from itertools import chain, compress, count, pairwise
from operator import sub

from paraph.errors import InputError
from paraph.formats import samples
from paraph.formats.corpus_table import read_table
from paraph.formats.options import PER_SECOND, ReadOptions
from paraph.formats.samples import Column
from paraph.signature import Signature

NOMINAL_PERIOD_S = 0.01  # SVC2004 and SUSIG
SIGCOMP_RATE_HZ = 200
WACOM_FULL_PRESSURE = 1023
EPAD_FULL_PRESSURE = 127
EPAD_MOST_PRESSURE = 255  # a SUSIG file with more than a byte of pressure is from the Wacom tablet
CLOCK_WRAP_MS = 2**32 / 1000
MIN_SILENCE_S = 0.05  # a longer step between stamps is no jitter: the pad was silent
BUTTON_STATES = frozenset(range(8))  # the tip in bit 0, and two on the barrel
LAYOUTS = (
    "An SVC2004 file starts with its point count, a SUSIG file with its two header lines, "
    "a SigComp file's name ends in .hwr, and a CSV has a header that names x and y"
)


def parse_svc2004(text: str, options: ReadOptions) -> Signature:
    table = read_table(text, (4, 7), f"an SVC2004 file has 4 or 7 columns. {LAYOUTS}")
    if not table.check_count(r"(?:^|\n)\s*(\d{1,12})$"):
        raise InputError(f"no header says what its columns are. {LAYOUTS}")
    x, y, stamps, buttons, *more = table.columns
    if not BUTTON_STATES.issuperset(buttons):
        raise InputError(
            "its fourth column is no button state, so it is not in SVC2004's layout; "
            "name the columns in a header, as in a CSV"
        )
    pressure = more[-1] if more else None
    spans = _svc2004_strokes(buttons)
    time_s = _pad_times(stamps, spans, options)
    full = options.full_pressure or WACOM_FULL_PRESSURE
    return samples.assemble(spans, time_s, x, y, pressure, full_pressure=full)


def _svc2004_strokes(buttons: Column) -> list[slice]:
    """A clear tip bit marks a stroke's first point.

    A run of them is the pen in the air, which was logged while a barrel button was held.
    """
    starts = sorted(
        {0, *(index for index, state in enumerate(buttons) if state != 1 and not state % 2)}
    )
    spans = [slice(*ends) for ends in pairwise([*starts, len(buttons)])]
    lone = {span.start for span in spans if span.stop - span.start == 1}
    in_air = {i for i in lone if buttons[i] or i - 1 in lone or i + 1 in lone}
    return [span for span in spans if span.start not in in_air]


def parse_susig(text: str, options: ReadOptions) -> Signature:
    table = read_table(text, (5,), "a SUSIG file has 5 columns")
    table.check_count(r"datasize\W*(\d{1,12})$")
    x, y, stamps, pressure, is_last = table.columns
    stops = sorted({*compress(count(1), is_last), len(x)})
    spans = [slice(*ends) for ends in pairwise([0, *stops])]
    time_s = _pad_times(_unwrapped(stamps), spans, options)
    usual = EPAD_FULL_PRESSURE if max(pressure) <= EPAD_MOST_PRESSURE else WACOM_FULL_PRESSURE
    upwards = [0 - value for value in y]
    full = options.full_pressure or usual
    return samples.assemble(spans, time_s, x, upwards, pressure, full_pressure=full)


def _unwrapped(stamps: Column) -> Column:
    """The collecting program counted microseconds in 32 bits, and now and then a stamp wrapped."""
    if not CLOCK_WRAP_MS / 2 < max(stamps) - min(stamps) < 3 * CLOCK_WRAP_MS:
        return stamps
    middle = sorted(stamps)[len(stamps) // 2]
    mended = [middle + round(math.remainder(stamp - middle, CLOCK_WRAP_MS)) for stamp in stamps]
    # Stamps in a finer unit span as much without any wrap.
    return mended if max(mended) - min(mended) < CLOCK_WRAP_MS / 10 else stamps


def parse_sigcomp(text: str, options: ReadOptions) -> Signature:
    table = read_table(text, (3, 5), "a SigComp file has 3 or 5 columns")
    table.check_count(r"(?:^|\n)\s*(?:\S+ +)?(\d{1,12})$")
    x, y, pressure, *_ = table.columns
    spans = samples.stroke_spans([value > 0 for value in pressure])
    time_s = samples.steady_clock(len(x), options.rate_hz or SIGCOMP_RATE_HZ)
    full = options.full_pressure or WACOM_FULL_PRESSURE
    return samples.assemble(spans, time_s, x, y, pressure, full_pressure=full)


def _pad_times(stamps: Column, spans: Sequence[slice], options: ReadOptions) -> Column | None:
    """When the pad took each sample.

    The stamps are the host's, and their jitter can even give a forgery away. They tell the pad's
    rate and how long each silence lasted; between silences, samples are evenly spaced.
    """
    if not spans or stamps[0] == stamps[len(stamps) // 2] == stamps[-1]:
        return samples.steady_clock(len(stamps), options.rate_hz)
    per_second = _per_second(stamps, options)
    steps = sorted(chain(*(map(sub, stamps[span][1:], stamps[span]) for span in spans))) or [0]
    typical_s = steps[len(steps) // 2] / per_second
    silence = max(MIN_SILENCE_S, 5 * typical_s) * per_second
    if steps[-1] > silence or steps[0] < -silence:
        spans = [run for span in spans for run in _cut_at_silences(stamps, span, silence)]
        steps = [step for step in steps if abs(step) <= silence] or [0]
    period_s = sum(steps) / len(steps) / per_second
    tolerance = 0.2 if typical_s == NOMINAL_PERIOD_S else 0.05
    if abs(period_s / NOMINAL_PERIOD_S - 1) <= tolerance:
        period_s = NOMINAL_PERIOD_S
    elif steps[0] > 0 or period_s < samples.PERIOD_RANGE_S[0]:
        return samples.seconds(stamps, per_second)  # another pad, and a clock fine enough for it
    return _evenly_timed(stamps, spans, per_second, period_s)


def _per_second(stamps: Column, options: ReadOptions) -> float:
    """These layouts count milliseconds; the option serves a file that plainly does not."""
    mean_step = (max(stamps) - min(stamps)) / len(stamps)
    if mean_step > 1e30:
        raise InputError("its time stamps are too large to be times")
    if len(stamps) <= 10 or 0.2 <= mean_step <= 500:
        return PER_SECOND["ms"]
    return samples.ticks_per_second(None, options)


def _cut_at_silences(stamps: Column, span: slice, silence: float) -> list[slice]:
    cuts = (i for i in range(span.start + 1, span.stop) if abs(stamps[i] - stamps[i - 1]) > silence)
    return [slice(*ends) for ends in pairwise([span.start, *cuts, span.stop])]


def _evenly_timed(
    stamps: Column, runs: Sequence[slice], per_second: float, period_s: float
) -> Column:
    ticks: list[int] = []
    last_s = stamps[runs[0].start] / per_second
    for run in runs:
        tick = ticks[-1] if ticks else -1
        ticks += [tick] * (run.start - len(ticks))
        tick += max(1, round((stamps[run.start] / per_second - last_s) / period_s))
        ticks += range(tick, tick + run.stop - run.start)
        last_s = stamps[run.stop - 1] / per_second
    return [tick * period_s for tick in ticks]
