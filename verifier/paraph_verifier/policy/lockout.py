"""Failures in a row lead to growing delays, and then to a lock that only an admin lifts."""

import math

import msgspec

from paraph.messages.client import Result
from paraph.reasons import Reason
from paraph.settings.verifier import LockoutSettings


class Lockout(msgspec.Struct, frozen=True):
    """Times are on the store's clock, which no change of the date can move."""

    failures: int = 0
    failed_clock_s: float = 0.0

    def after_failure(self, clock_s: float, tries: int = 1) -> "Lockout":
        return Lockout(self.failures + tries, clock_s)

    def wait_s(self, rules: LockoutSettings, clock_s: float) -> float:
        """How long until the next try: zero if it may come now, infinite if it needs an admin."""
        if self.failures >= rules.lock_after:
            return math.inf
        if self.failures < rules.delay_after:
            return 0.0
        doublings = min(self.failures - rules.delay_after, 64)
        delay_s = min(rules.first_delay_s * 2.0**doublings, rules.longest_delay_s)
        return max(0.0, self.failed_clock_s + delay_s - clock_s)

    def bar(self, rules: LockoutSettings, clock_s: float) -> Result | None:
        """The answer to an attempt that may not be made now."""
        wait_s = self.wait_s(rules, clock_s)
        if wait_s == math.inf:
            return Result.of(Reason.NEEDS_ADMIN, tries_left=0)
        if wait_s:
            message = f"too many failures; try again in {math.ceil(wait_s)} s"
            return Result.of(Reason.DELAYED, message, tries_left=0, retry_after_s=wait_s)
        return None

    def annotate(self, failure: Result, rules: LockoutSettings, clock_s: float) -> Result:
        """Add what the signer may do next."""
        bar = self.bar(rules, clock_s)
        tries_left = max(0, min(rules.delay_after, rules.lock_after) - self.failures)
        retry_after_s = bar.retry_after_s if bar else None
        return msgspec.structs.replace(failure, tries_left=tries_left, retry_after_s=retry_after_s)
