"""All that the signer's page is told. No reason or message of the verifier gets through."""

from typing import Literal

import msgspec

from paraph.messages.client import Prompt, Result
from paraph.outcome import Outcome
from paraph.reasons import Category, Reason
from paraph_terminal.signing_request import SigningRequest

State = Literal[
    "idle",
    "signing",
    "accept",
    "captured",
    "enrolled",
    "refused",
    "asking_panel",
    "denied",
    "sent",
    "no_panel",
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
_AFTER_PANEL: dict[str, State] = {"denied": "denied", "no-answer": "sent", "bad-badge": "error"}
_PLAIN: dict[Outcome, State] = {
    Outcome.CANCELLED: "cancelled",
    Outcome.CAPTURED: "captured",
    Outcome.ENROLLED: "enrolled",
    Outcome.REFUSED: "refused",
}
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
    consent: str | None = None
    number: int = 1
    total: int = 1
    takes_pin: bool = False
    takes_ink: bool = False


def signing_screen(attempt: SigningRequest, prompt: Prompt) -> Screen:
    sale = attempt.sale
    return Screen(
        "signing",
        attempt.caption,
        sale.detail if sale else None,
        prompt.pad.aspect,
        prompt.reason is not None,
        left_s=prompt.left_s,
        consent=sale.consent if sale else None,
        number=prompt.number,
        total=prompt.total,
        takes_pin=attempt.badge is not None,  # of everyone, or it would show who has one
        takes_ink=prompt.pad.is_screen,
    )


def after_panel(accepted: Screen, verdict: str) -> Screen:
    return accepted if verdict == "granted" else Screen(_AFTER_PANEL.get(verdict, "no_panel"))


def screen_for(result: Result, name: str | None) -> Screen:
    match result.outcome:
        case Outcome.ACCEPT:
            return Screen("accept", who=name)
        case Outcome.TIMEOUT:
            return Screen("unfinished" if result.reason is Reason.UNFINISHED else "timeout")
        case outcome if outcome in _PLAIN:
            return Screen(_PLAIN[outcome])
        case Outcome.ERROR:
            return Screen(_FAULTS.get((result.reason or Reason.FAULT).category, "error"))
    if result.retry_after_s:
        state: State = "busy" if result.reason is Reason.RATE_LIMIT else "delayed"
        return Screen(state, retry_after_s=round(result.retry_after_s + 0.49))
    if result.outcome is Outcome.LOCKED or result.tries_left == 0:
        return Screen("locked")
    return Screen("reject", tries_left=result.tries_left)
