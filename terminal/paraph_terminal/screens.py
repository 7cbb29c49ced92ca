"""All that the signer's page is told. No reason or message of the verifier gets through."""

from typing import Literal

import msgspec

from paraph.messages.client import Result
from paraph.outcome import Outcome
from paraph.reasons import Category, Reason

State = Literal[
    "idle",
    "signing",
    "accept",
    "reject",
    "delayed",
    "busy",
    "locked",
    "timeout",
    "unfinished",
    "cancelled",
    "error",
    "no_pad",
    "no_badges",
    "offline",
]

TROUBLES: tuple[State, ...] = ("no_pad", "no_badges", "offline")
_FAULTS: dict[Category, State] = {Category.NO_PAD: "no_pad", Category.NO_VERIFIER: "offline"}


class Screen(msgspec.Struct, frozen=True, omit_defaults=True):
    state: State
    who: str | None = None
    detail: str | None = None
    aspect: float | None = None
    again: bool = False
    tries_left: int | None = None
    retry_after_s: float | None = None
    left_s: float | None = None


def screen_for(result: Result, name: str | None) -> Screen:
    match result.outcome:
        case Outcome.ACCEPT:
            return Screen("accept", who=name)
        case Outcome.TIMEOUT:
            return Screen("unfinished" if result.reason is Reason.UNFINISHED else "timeout")
        case Outcome.CANCELLED:
            return Screen("cancelled")
        case Outcome.ERROR:
            return Screen(_FAULTS.get((result.reason or Reason.FAULT).category, "error"))
    if result.retry_after_s:
        state: State = "busy" if result.reason is Reason.RATE_LIMIT else "delayed"
        return Screen(state, retry_after_s=round(result.retry_after_s + 0.49))
    if result.outcome is Outcome.LOCKED or result.tries_left == 0:
        return Screen("locked")
    return Screen("reject", tries_left=result.tries_left)
