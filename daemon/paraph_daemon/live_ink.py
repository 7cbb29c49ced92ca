"""The line that a signer sees: positions alone, spaced by distance so that they hide speed."""

from math import dist

from paraph.messages.base import MAX_INK_POINTS, InkPoint
from paraph_drivers.samples import Sample

SPACING = 0.003  # of the pad's width


class LiveInk:
    def __init__(self, width: float) -> None:
        self._width = width
        self._shown = (0.0, 0.0)
        self._points: list[InkPoint] = []

    def extend(self, sample: Sample, *, starts: bool) -> None:
        if starts or dist(self._shown, (sample.x, sample.y)) >= SPACING * self._width:
            self._show(sample, starts)

    def end_stroke(self, last: Sample) -> None:
        if self._shown != (last.x, last.y):
            self._show(last, False)

    def take(self) -> list[tuple[InkPoint, ...]]:
        """The new points, in batches that fit a message."""
        points, self._points = self._points, []
        starts = range(0, len(points), MAX_INK_POINTS)
        return [tuple(points[start : start + MAX_INK_POINTS]) for start in starts]

    def _show(self, sample: Sample, starts: bool) -> None:
        self._shown = (sample.x, sample.y)
        self._points.append((self._share(sample.x), self._share(sample.y), starts))

    def _share(self, position: float) -> float:
        return min(max(round(position / self._width, 4), -10.0), 10.0)
