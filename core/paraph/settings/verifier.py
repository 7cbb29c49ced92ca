"""The `[verifier]` table."""

from typing import Annotated, Literal

from msgspec import Meta

from paraph.messages.client import Timeout
from paraph.settings.section import Section

Strictness = Literal["convenient", "balanced", "strict"]
Count = Annotated[int, Meta(ge=1, le=10**9)]
Positive = Annotated[float, Meta(gt=0, le=10**6)]


class LockoutSettings(Section, frozen=True):
    delay_after: Count = 5
    first_delay_s: Positive = 30.0
    longest_delay_s: Positive = 3600.0
    lock_after: Count = 20


class VerifierSettings(Section, frozen=True):
    method: str | None = None
    model: str | None = None
    strictness: Strictness = "balanced"
    refresh: bool = True
    timeout_s: Timeout = 30.0
    answer_within_s: Timeout = 3.0
    attempts_per_pad_per_minute: Count = 30
    lockout: LockoutSettings = LockoutSettings()
    profile_days: Positive | None = None
    review_days: Positive = 14.0
    audit_days: Positive = 365.0
    audit_records: Count = 1_000_000
    database: str | None = None
    listen: str | None = None
