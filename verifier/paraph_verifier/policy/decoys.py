"""Lockout for ids that nobody has, so that a terminal can treat them as it treats a forger."""

import time
from collections import OrderedDict

from paraph.messages.client import Result
from paraph.settings.verifier import LockoutSettings
from paraph_verifier.policy.lockout import Lockout

MAX_DECOYS = 4096


class Decoys:
    def __init__(self, rules: LockoutSettings) -> None:
        self._rules = rules
        self._lockouts: OrderedDict[str, Lockout] = OrderedDict()

    def bar(self, user: str) -> Result | None:
        return self._lockouts.get(user, Lockout()).bar(self._rules, time.monotonic())

    def fail(self, user: str, result: Result) -> Result:
        now = time.monotonic()
        lockout = self._lockouts[user] = self._lockouts.pop(user, Lockout()).after_failure(now)
        if len(self._lockouts) > MAX_DECOYS:
            self._lockouts.popitem(last=False)
        return lockout.annotate(result, self._rules, now)
