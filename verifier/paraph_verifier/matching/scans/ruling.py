"""Printed signing lines and boxes. A ruler is straighter than any hand, which tells them apart."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph_verifier.matching.compiled import kernel

Mask = NDArray[np.uint8]

MAX_SLOPE = 0.09  # five degrees
MAX_LINES = 4
MIN_SPAN = 0.6  # of the width of all the ink
MIN_SPAN_PX = 60
MIN_BARE_SHARE = 0.25  # of its span, a line lies clear of writing; dots and dashes reach this too
MAX_WOBBLE_PX = 0.45  # rounding a sloped line to pixels alone gives 0.29
MAX_THICKNESS = 0.02  # of the image's width


class Runs(NamedTuple):
    """Vertical runs of ink."""

    column: NDArray[np.int64]
    top: NDArray[np.int64]
    length: NDArray[np.int64]

    @property
    def middle(self) -> NDArray[np.float64]:
        return self.top + (self.length - 1) / 2


class Line(NamedTuple):
    slope: float
    offset: float
    thickness: float
    first: int
    last: int


def erase_ruling(inked: Mask) -> tuple[Mask, float]:
    """The ink without printed lines, and their angle in radians, which is the page's skew."""
    inked = inked.copy()
    lines = _erase_level_lines(inked)
    if len(lines) >= 2:
        # Only a box has upright lines; without one, a straight upright stroke is writing.
        turned = np.ascontiguousarray(inked.T)
        _erase_level_lines(turned)
        inked = np.ascontiguousarray(turned.T)
    return inked, float(np.arctan(lines[0].slope)) if lines else 0.0


def _erase_level_lines(inked: Mask) -> list[Line]:
    lines: list[Line] = []
    while len(lines) < MAX_LINES:
        runs = Runs(*_vertical_runs(inked))
        line = _find_line(runs, *inked.shape)
        if line is None:
            break
        lines.append(line)
        # A run that is thicker than the line is a stroke that crosses it or runs along it.
        off_line = np.abs(runs.middle - line.offset - line.slope * runs.column)
        is_bare = off_line + runs.length / 2 <= line.thickness / 2 + 1.25
        is_bare &= (runs.column >= line.first - 3) & (runs.column <= line.last + 3)
        _erase(inked, *(values[is_bare] for values in runs))
    return lines


def _find_line(runs: Runs, height: int, width: int) -> Line | None:
    is_thin = runs.length <= max(4, MAX_THICKNESS * width)
    x, y, thickness = runs.column[is_thin], runs.middle[is_thin], runs.length[is_thin]
    if len(x) < MIN_SPAN_PX * MIN_BARE_SHARE:
        return None
    slope, offset = _strongest_line(x, y, height, width)
    for reach_px in (2.0, 1.5, 1.5):
        is_on = np.abs(y - offset - slope * x) <= reach_px
        if np.count_nonzero(is_on) < MIN_SPAN_PX * MIN_BARE_SHARE or np.ptp(x[is_on]) == 0:
            return None
        slope, offset = np.polyfit(x[is_on], y[is_on], 1)
    usual = float(np.median(thickness[is_on]))
    is_on &= np.abs(thickness - usual) <= 1
    if not is_on.any():
        return None
    wobble_px = np.sqrt(np.mean((y - offset - slope * x)[is_on] ** 2))
    # Quantiles, since other strokes cross a hand-drawn line's extension by chance.
    span = np.ptp(np.quantile(x[is_on], (0.1, 0.9))) / 0.8
    ink_span = np.ptp(np.quantile(runs.column, (0.01, 0.99)))
    is_printed = (
        span >= max(MIN_SPAN_PX, MIN_SPAN * ink_span)
        and np.count_nonzero(is_on) >= MIN_BARE_SHARE * span
        and wobble_px <= MAX_WOBBLE_PX
    )
    return Line(slope, offset, usual, x[is_on].min(), x[is_on].max()) if is_printed else None


@kernel
def _vertical_runs(inked: Mask) -> NDArray[np.int64]:
    height, width = inked.shape
    runs = np.empty((3, np.count_nonzero(inked)), np.int64)
    open_run = np.empty(width, np.int64)
    count = 0
    for row in range(height):
        for column in range(width):
            if not inked[row, column]:
                continue
            if row == 0 or not inked[row - 1, column]:
                open_run[column] = count
                runs[0, count], runs[1, count], runs[2, count] = column, row, 0
                count += 1
            runs[2, open_run[column]] += 1
    return runs[:, :count]


@kernel
def _strongest_line(
    x: NDArray[np.int64], y: NDArray[np.float64], height: int, width: int
) -> tuple[float, float]:
    """A Hough transform over nearly level lines, with bins two pixels high."""
    rise = int(MAX_SLOPE * min(width, 4000)) + 1
    lift = int(MAX_SLOPE * width) + 2
    votes = np.empty(height + 2 * lift + 2, np.int64)
    stride = 1 + len(x) // 20_000
    best, best_slope, best_offset = 0, 0.0, 0.0
    for step in range(-rise, rise + 1):
        slope = MAX_SLOPE * step / rise
        votes[:] = 0
        for index in range(0, len(x), stride):
            votes[int(y[index] - slope * x[index] + lift)] += 1
        for row in range(len(votes) - 1):
            if votes[row] + votes[row + 1] > best:
                best, best_slope, best_offset = votes[row] + votes[row + 1], slope, row + 1.0 - lift
    return best_slope, best_offset


@kernel
def _erase(
    inked: Mask, columns: NDArray[np.int64], tops: NDArray[np.int64], lengths: NDArray[np.int64]
) -> None:
    for index in range(len(columns)):
        for row in range(tops[index], tops[index] + lengths[index]):
            inked[row, columns[index]] = 0
