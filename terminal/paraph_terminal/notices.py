"""What a terminal tells its relay and its hook: accepts, lockouts and outages."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

import msgspec

from paraph.messages.client import Receipt, Result
from paraph.outcome import Outcome
from paraph.settings.terminal import HookEvent
from paraph_terminal.signing_request import SigningRequest, Source

OUTAGE_S = 5.0  # a shorter one is a restart


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Notice(msgspec.Struct, frozen=True, kw_only=True):
    event: HookEvent
    door: str | None
    time: str = msgspec.field(default_factory=_now)


class AttemptNotice(Notice, frozen=True, kw_only=True):
    """A lockout without `retry_after_s` needs an admin."""

    id: str | None
    outcome: Outcome
    source: Source
    reference: str | None
    receipt: Receipt | None
    retry_after_s: float | None
    panel: str | None


class OutageNotice(Notice, frozen=True, kw_only=True):
    part: str
    ok: bool


def notice_of_attempt(
    attempt: SigningRequest, result: Result, door: str | None, panel: str | None
) -> Notice | None:
    # Only the attempt that brings a lockout about tells of it, and not each that meets it.
    locks_out = result.tries_left == 0 and result.outcome is not Outcome.LOCKED
    if not (result.accepted or locks_out):
        return None
    sale = attempt.sale
    return AttemptNotice(
        event="accept" if result.accepted else "lockout",
        door=door,
        id=sale.user if sale else result.user,
        outcome=result.outcome,
        source=attempt.source,
        reference=sale.reference if sale else None,
        receipt=result.receipt,
        retry_after_s=result.retry_after_s,
        panel=panel,
    )


class Outages:
    def __init__(self) -> None:
        self._down_since_s: dict[str, float] = {}
        self._told: set[str] = set()

    def follow(self, parts: Mapping[str, bool], door: str | None, now_s: float) -> Iterator[Notice]:
        """Each outage is told once, and so is its end."""
        for part, ok in parts.items():
            if part == "pad" and not parts["verifier"]:
                continue  # only a verifier could say
            if ok:
                self._down_since_s.pop(part, None)
            is_out = not ok and now_s - self._down_since_s.setdefault(part, now_s) >= OUTAGE_S
            if is_out != (part in self._told):
                self._told ^= {part}
                yield OutageNotice(event="outage", door=door, part=part, ok=ok)
