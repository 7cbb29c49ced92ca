"""The text files of the SVC2004, SUSIG and SigComp corpora, and others in their layouts."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress, count, pairwise
from operator import sub

import msgspec

from paraph.errors import InputError
from paraph.formats import samples
from paraph.formats.options import PER_SECOND, ReadOptions
from paraph.formats.samples import Column
from paraph.signature import Signature

NOMINAL_PERIOD_S = 0.01  # SVC2004 and SUSIG
SIGCOMP_RATE_HZ = 200
WACOM_FULL_PRESSURE = 1023
EPAD_FULL_PRESSURE = 127
MIN_SILENCE_S = 0.05  # a longer step between stamps is no jitter: the pad was silent
MAX_BUTTONS = 7  # the tip in bit 0, and two on the barrel
MAX_HEADER_LINES = 20
LAYOUTS = (
    "An SVC2004 file starts with its point count, a SUSIG file with its two header lines, "
    "a SigComp file's name ends in .hwr, and a CSV has a header that names x and y"
)

_ROWS = msgspec.json.Decoder(list[tuple[float, ...]])
_SEPARATORS = str.maketrans(',;"|', "    ")


class _Table:
    """Rows of numbers under a header, whose last line may end in their count."""

    def __init__(self, text: str, widths: Sequence[int], layout: str) -> None:
        self._lines = text.splitlines()
        samples.check_row_count(len(self._lines) // 2)
        first = next(filter(self._is_row, range(min(len(self._lines), MAX_HEADER_LINES))), None)
        if first is None:
            raise InputError("it has no rows of numbers, and is in no format that Paraph reads")
        self._first, self._body = first, _spaced(self._lines[first:])
        self._rows = _split(self._body)
        width = len(self._rows[0])
        if width not in widths:
            raise InputError(f"line {first + 1} has {width} values, but {layout}")
        if len(set(map(len, self._rows))) > 1:
            index = next(i for i, row in enumerate(self._rows) if len(row) != width)
            raise InputError(
                f"line {self._line_of(index)} has {len(self._rows[index])} values where the "
                f"others have {width}; the file is cut short or damaged"
            )
        self.width = width
        self._cells = list(zip(*self._rows, strict=True))

    def _is_row(self, index: int) -> bool:
        cells = self._lines[index].translate(_SEPARATORS).split()
        return len(cells) > 2 and sum(cell[-1].isdigit() for cell in cells) >= len(cells) - 1 > 1

    def _line_of(self, row: int) -> int:
        return list(compress(count(self._first + 1), map(str.split, self._body)))[row]

    def check_count(self, pattern: str, *, required: bool) -> None:
        header = "\n".join(self._lines[: self._first]).translate(_SEPARATORS)
        stated = re.search(pattern, header[-500:].rstrip(), re.IGNORECASE)
        if stated is None and required:
            raise InputError(f"no header says what its columns are. {LAYOUTS}")
        if stated and int(stated[1]) != len(self._rows):
            raise InputError(
                f"its header promises {stated[1]} points but it has {len(self._rows)}; "
                "the file is cut short or was edited"
            )

    def column(self, index: int) -> list[float]:
        try:
            values = list(map(float, self._cells[index]))
            if math.isfinite(sum(values)):
                return values
        except ValueError:
            pass
        row = next((i for i, cell in enumerate(self._cells[index]) if not _is_number(cell)), 0)
        cell = str(self._cells[index][row])
        raise InputError(f"line {self._line_of(row)}: {cell[:30]!r} is not a finite number")


def _spaced(lines: list[str]) -> list[str]:
    """With spaces for the separators that the first row shows."""
    if lines[0] == lines[0].translate(_SEPARATORS):
        return lines
    if re.search(r"\d,\d.*\d[\s;]+\d|\d[\s;]+\d.*\d,\d", lines[0][:200]):
        raise InputError("it mixes commas with another separator; write decimals with a point")
    return [line.translate(_SEPARATORS) for line in lines]


def _split(lines: list[str]) -> Sequence[Sequence[float | str]]:
    rows = "] [".join(lines)
    if "," not in rows and rows.count("[") == len(lines) - 1:
        with suppress(msgspec.DecodeError):  # tidy rows are nearly JSON, which reads far faster
            return list(filter(None, _ROWS.decode(f"[[{rows.replace(' ', ',')}]]")))
    return list(filter(None, map(str.split, lines)))


def _is_number(cell: float | str) -> bool:
    try:
        return abs(float(cell)) < 1e300
    except ValueError:
        return False


def parse_svc2004(text: str, options: ReadOptions) -> Signature:
    table = _Table(text, (4, 7), f"an SVC2004 file has 4 or 7 columns. {LAYOUTS}")
    table.check_count(r"(?:^|\n)\s*(\d{1,12})$", required=True)
    x, y, stamps, buttons = map(table.column, range(4))
    if not set(buttons) <= set(range(MAX_BUTTONS + 1)):
        raise InputError(
            "its fourth column is no button state, so it is not in SVC2004's layout; "
            "name the columns in a header, as in a CSV"
        )
    pressure = table.column(6) if table.width == 7 else None
    spans = _svc2004_strokes(buttons)
    time_s = _pad_times(stamps, spans, options)
    full = options.full_pressure or WACOM_FULL_PRESSURE
    return samples.assemble(spans, time_s, x, y, pressure, full_pressure=full)


def _svc2004_strokes(buttons: Column) -> list[slice]:
    """A clear tip bit marks a stroke's first point.

    A run of them is the pen in the air, which was logged while a barrel button was held.
    """
    starts = sorted({0, *(index for index, state in enumerate(buttons) if not state % 2)})
    spans = [slice(*ends) for ends in pairwise([*starts, len(buttons)])]
    lone = {span.start for span in spans if span.stop - span.start == 1}
    in_air = {i for i in lone if buttons[i] or i - 1 in lone or i + 1 in lone}
    return [span for span in spans if span.start not in in_air]


def parse_susig(text: str, options: ReadOptions) -> Signature:
    table = _Table(text, (5,), "a SUSIG file has 5 columns")
    table.check_count(r"datasize\W*(\d{1,12})$", required=False)
    x, y, stamps, pressure, is_last = map(table.column, range(5))
    stops = sorted({*compress(count(1), is_last), len(x)})
    spans = [slice(*ends) for ends in pairwise([0, *stops])]
    time_s = _pad_times(stamps, spans, options)
    full = options.full_pressure or EPAD_FULL_PRESSURE
    return samples.assemble(spans, time_s, x, y, pressure, full_pressure=full)


def parse_sigcomp(text: str, options: ReadOptions) -> Signature:
    table = _Table(text, (3, 5), "a SigComp file has 3 or 5 columns")
    table.check_count(r"(?:^|\n)\s*(?:\S+ +)?(\d{1,12})$", required=False)
    x, y, pressure = map(table.column, range(3))
    spans = samples.stroke_spans([value > 0 for value in pressure])
    time_s = samples.steady_clock(len(x), options.rate_hz or SIGCOMP_RATE_HZ)
    full = options.full_pressure or WACOM_FULL_PRESSURE
    return samples.assemble(spans, time_s, x, y, pressure, full_pressure=full)


def _pad_times(stamps: Column, spans: Sequence[slice], options: ReadOptions) -> Column | None:
    """When the pad took each sample.

    The stamps are the host's, and their jitter can even give a forgery away. They tell the pad's
    rate and how long each silence lasted; between silences, samples are evenly spaced.
    """
    if not spans or min(stamps) == max(stamps):
        return samples.steady_clock(len(stamps), options.rate_hz)
    per_second = _per_second(stamps, options)
    steps = [step for span in spans for step in map(sub, stamps[span][1:], stamps[span])] or [0]
    typical_s = sorted(steps)[len(steps) // 2] / per_second
    silence = max(MIN_SILENCE_S, 5 * typical_s) * per_second
    if max(steps) > silence or min(steps) < -silence:
        spans = [run for span in spans for run in _cut_at_silences(stamps, span, silence)]
        steps = [step for step in steps if abs(step) <= silence] or [0]
    period_s = sum(steps) / len(steps) / per_second
    tolerance = 0.2 if typical_s == NOMINAL_PERIOD_S else 0.05
    if abs(period_s / NOMINAL_PERIOD_S - 1) <= tolerance:
        period_s = NOMINAL_PERIOD_S
    elif min(steps) > 0 or period_s < samples.PERIOD_RANGE_S[0]:
        return samples.seconds(stamps, per_second)  # another pad, and a clock fine enough for it
    return _evenly_timed(stamps, spans, per_second, period_s)


def _per_second(stamps: Column, options: ReadOptions) -> float:
    """These layouts count milliseconds; the option serves a file that plainly does not."""
    mean_step = (max(stamps) - min(stamps)) / len(stamps)
    if max(stamps) > 1e30 or min(stamps) < -1e30:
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
    ticks, last_s = [0] * runs[0].start, stamps[runs[0].start] / per_second
    for run in runs:
        tick = ticks[-1] if ticks else 0
        ticks += [tick] * (run.start - len(ticks))
        tick += max(1, round((stamps[run.start] / per_second - last_s) / period_s))
        ticks += range(tick, tick + run.stop - run.start)
        last_s = stamps[run.stop - 1] / per_second
    return [tick * period_s for tick in ticks]
