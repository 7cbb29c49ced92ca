"""The line that a signer sees. It shows the shape and must not give the movement away.

So its points lie evenly along the line, and they leave in batches on a slow, even clock.
"""

from math import inf

from paraph.messages.base import LIVE_INK_PERIOD_S, MAX_INK_POINTS, InkPoint
from paraph_drivers.samples import Sample

SPACING = 0.003  # of the pad's width
REACH = 10.0  # in pad widths, to each side


class LiveInk:
    def __init__(self, width: float) -> None:
        self._width = width
        self._pen = 0j
        self._to_next = SPACING
        self._points: list[InkPoint] = []
        self._began_s = inf
        self.due_s = inf

    def extend(self, sample: Sample, *, starts: bool) -> None:
        x, y = (min(max(place / self._width, -REACH), REACH) for place in (sample.x, sample.y))
        pen = complex(x, y)
        if starts:
            self._began_s = min(self._began_s, sample.time_s)
            self._show(pen, sample.time_s, starts=True)
        else:
            while (step := abs(pen - self._pen)) >= self._to_next:
                self._show(self._pen + (pen - self._pen) * self._to_next / step, sample.time_s)
            self._to_next -= step
        self._pen = pen

    def take(self) -> list[tuple[InkPoint, ...]]:
        """The new points, in batches that fit a message."""
        points, self._points, self.due_s = self._points, [], inf
        starts = range(0, len(points), MAX_INK_POINTS)
        return [tuple(points[start : start + MAX_INK_POINTS]) for start in starts]

    def _show(self, place: complex, time_s: float, *, starts: bool = False) -> None:
        self._pen, self._to_next = place, SPACING
        self._points.append((round(place.real, 4), round(place.imag, 4), starts))
        self.due_s = min(self.due_s, time_s + (self._began_s - time_s) % LIVE_INK_PERIOD_S)
