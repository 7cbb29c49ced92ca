"""Ages that a wrong date cannot falsify.

The store's clock counts the seconds for which a verifier has run, and nobody can set it. Only the
date can tell how long none ran. Such a gap counts at once towards refusing what has expired, but
towards erasing it only when it has proved true.
"""

import datetime
import math
import time

import msgspec

DAY_S = 86_400
EARLIEST_DATE = 1_767_225_600  # 2026-01-01. A machine that shows an earlier date has lost it.
TOLERANCE_S = 300  # well above the minute of the store's clock that a crash can lose


def machine_date() -> float:
    return time.time()


class StoreClock:
    """Each write saves the reading, and each verifier catches up with what the others saved."""

    def __init__(self) -> None:
        self._offset_s = -math.inf

    def read(self, saved_s: float) -> float:
        """Always later than `saved_s`, so that no two writes share a reading."""
        now = time.clock_gettime(time.CLOCK_BOOTTIME)
        self._offset_s = max(self._offset_s, saved_s - now)
        return max(math.nextafter(saved_s, math.inf), now + self._offset_s)


class Expiry(msgspec.Struct, frozen=True):
    """`at` is the date that was expected. Schema 0001 stored nothing else that is still used."""

    at: float
    start_clock_s: float | None = None
    span_s: float = 0.0


class Gap(msgspec.Struct, array_like=True):
    """Time that the date says has passed, while the store's clock stood at `after_clock_s`."""

    after_clock_s: float
    length_s: float
    proved_clock_s: float


class Calendar(msgspec.Struct):
    """How the date has moved against the store's clock.

    A jump of the date, either way, is proved once it has held for as long as it is large.
    """

    origin: float = 0.0  # the date when the clock read zero; zero until a date has been seen
    gaps: list[Gap] = []
    proved_lag_s: float = 0.0  # the sum of the proved jumps back
    lag_s: float = 0.0  # a jump back that is not yet proved
    lag_proved_clock_s: float = 0.0
    doubted_clock_s: float | None = None  # since when the date has been lost, or lagging

    def observe(self, date: float, clock_s: float, saved_clock_s: float) -> None:
        """Take in the machine's date. The last write was at `saved_clock_s`."""
        if self.lag_s and saved_clock_s >= self.lag_proved_clock_s:
            self.prove_lag(saved_clock_s)
        since_s = self._trusted_until(saved_clock_s)
        ahead_s = date + self.proved_lag_s - self.position(clock_s)
        withdrawable_s = self.unproved_s(saved_clock_s) + TOLERANCE_S
        if date < EARLIEST_DATE:
            self.doubted_clock_s = since_s
        elif not self.origin:
            self.origin, self.doubted_clock_s = date - clock_s, None
        elif ahead_s >= -withdrawable_s:
            # Whoever was enrolled while the date was wrong has not lived through this gap.
            self._follow(ahead_s, since_s, clock_s)
            self._end_doubt(saved_clock_s)
        elif self.lag_s and ahead_s + self.lag_s >= -withdrawable_s:
            self._follow(ahead_s + self.lag_s, saved_clock_s, clock_s)
        else:
            self.lag_s, self.lag_proved_clock_s = -ahead_s, clock_s - ahead_s
            self.doubted_clock_s = since_s

    def _follow(self, ahead_s: float, after_clock_s: float, clock_s: float) -> None:
        if ahead_s > TOLERANCE_S:
            self.gaps.append(Gap(after_clock_s, ahead_s, clock_s + ahead_s))
        elif ahead_s < -TOLERANCE_S:
            for gap in reversed(self._unproved(after_clock_s)):
                withdrawn_s = min(gap.length_s, -ahead_s)
                gap.length_s -= withdrawn_s
                gap.proved_clock_s -= withdrawn_s
                ahead_s += withdrawn_s
            self.gaps = [gap for gap in self.gaps if gap.length_s > 0]

    def _end_doubt(self, clock_s: float) -> None:
        """Running with a doubted date has proved nothing."""
        for gap in self._unproved(clock_s):
            gap.proved_clock_s += clock_s - self._trusted_until(clock_s)
        self.lag_s, self.doubted_clock_s = 0.0, None

    def prove_lag(self, clock_s: float) -> None:
        self.proved_lag_s += self.lag_s
        self._end_doubt(clock_s)

    def confirm(self, clock_s: float) -> None:
        """Somebody vouches for the date that was observed last."""
        self.prove_lag(clock_s)
        for gap in self._unproved(clock_s):
            gap.proved_clock_s = clock_s

    def _trusted_until(self, clock_s: float) -> float:
        return clock_s if self.doubted_clock_s is None else self.doubted_clock_s

    def _unproved(self, clock_s: float) -> list[Gap]:
        until_s = self._trusted_until(clock_s)
        return [gap for gap in self.gaps if gap.proved_clock_s > until_s]

    def unproved_s(self, clock_s: float) -> float:
        return sum(gap.length_s for gap in self._unproved(clock_s))

    def wait_s(self, clock_s: float) -> float:
        """How long verifiers must still run until every jump is proved."""
        ends = [gap.proved_clock_s for gap in self._unproved(clock_s)]
        lag_wait_s = self.lag_proved_clock_s - clock_s if self.lag_s else 0.0
        return lag_wait_s + (max(ends) - self._trusted_until(clock_s) if ends else 0.0)

    def position(self, clock_s: float, *, proved: bool = False) -> float:
        """What the date would be had it never been set back."""
        gaps_s = sum(gap.length_s for gap in self.gaps)
        return self.origin + clock_s + gaps_s - (self.unproved_s(clock_s) if proved else 0.0)

    def age_s(self, start_clock_s: float, clock_s: float, *, proved: bool = False) -> float:
        gaps_s = sum(gap.length_s for gap in self.gaps if gap.after_clock_s >= start_clock_s)
        if proved:
            unproved = self._unproved(clock_s)
            gaps_s -= sum(gap.length_s for gap in unproved if gap.after_clock_s >= start_clock_s)
        return clock_s - start_clock_s + gaps_s


class Moment(msgspec.Struct, frozen=True):
    """The time of one transaction, and what follows from it for an expiry."""

    date: float
    clock_s: float
    calendar: Calendar

    def expiry_after(self, days: float) -> Expiry:
        return Expiry(self.date + days * DAY_S, self.clock_s, days * DAY_S)

    def remaining_s(self, expiry: Expiry, *, proved: bool = False) -> float:
        calendar = self.calendar
        if expiry.start_clock_s is not None:
            return expiry.span_s - calendar.age_s(expiry.start_clock_s, self.clock_s, proved=proved)
        position = calendar.position(self.clock_s, proved=proved) - calendar.proved_lag_s
        return expiry.at - (min if proved else max)(position, self.date)

    def latest_day(self) -> datetime.date:
        """What has ended by this local day counts as ended, even if the date was set back."""
        return datetime.date.fromtimestamp(-self.remaining_s(Expiry(0.0)))

    def earliest_day(self) -> datetime.date:
        """What begins after this local day has not begun, even if the date has jumped ahead."""
        return datetime.date.fromtimestamp(-self.remaining_s(Expiry(0.0), proved=True))

    def date_of(self, expiry: Expiry) -> float:
        date = self.date + self.remaining_s(expiry)
        return expiry.at if abs(date - expiry.at) <= 2 * TOLERANCE_S else date

    def has_passed(self, expiry: Expiry) -> bool:
        return self.remaining_s(expiry) <= 0 or self.date >= self.date_of(expiry)

    def allows_erasure(self, expiry: Expiry) -> bool:
        return self.remaining_s(expiry, proved=True) <= 0

    def first_look(self, expiry: Expiry) -> float:
        """A proved position before which `allows_erasure` is false, whatever the date does."""
        if expiry.start_clock_s is None:
            return expiry.at
        proved = self.calendar.position(self.clock_s, proved=True)
        return proved + self.remaining_s(expiry, proved=True)
