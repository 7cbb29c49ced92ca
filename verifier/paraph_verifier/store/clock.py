"""Time that nobody can set."""

import time

import msgspec

DAY_S = 86_400
# A wall clock that jumps ahead must not wipe the store. So nothing is erased for its age until
# the store's own clock, which stands still while no verifier runs, has seen this share of it.
WITNESSED_SHARE = 0.1


class StoreClock:
    """Seconds for which some verifier has been running on this store.

    Each write saves the reading, and each verifier catches up with what the others saved.
    """

    def __init__(self) -> None:
        self._offset_s = -float("inf")

    def read(self, saved_s: float) -> float:
        now = time.clock_gettime(time.CLOCK_BOOTTIME)
        self._offset_s = max(self._offset_s, saved_s - now)
        return max(saved_s, now + self._offset_s)


class Expiry(msgspec.Struct, frozen=True):
    at: float
    erasable_clock_s: float

    @classmethod
    def after(cls, days: float, now: float, clock_s: float) -> "Expiry":
        return cls(now + days * DAY_S, clock_s + days * DAY_S * WITNESSED_SHARE)

    def allows_erasure(self, now: float, clock_s: float) -> bool:
        return now >= self.at and clock_s >= self.erasable_clock_s
