"""A limit on the attempts at each pad, whatever ids they claim."""

import time
from collections import deque

WINDOW_S = 60.0


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._recent: dict[str | None, deque[float]] = {}

    def take(self, pad: str | None) -> float:
        """Count an attempt and return zero, or else return how long to wait."""
        now = time.monotonic()
        times = self._recent.setdefault(pad, deque())
        while times and times[0] <= now - WINDOW_S:
            times.popleft()
        if len(times) >= self._per_minute:
            return times[0] + WINDOW_S - now
        times.append(now)
        return 0.0

    def forget_idle(self) -> None:
        horizon = time.monotonic() - WINDOW_S
        self._recent = {pad: times for pad, times in self._recent.items() if times[-1] > horizon}
