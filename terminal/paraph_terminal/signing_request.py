"""One request to sign, from its claim to its result."""

import asyncio
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from paraph.messages.client import Result

Source = Literal["badge", "api"]


@dataclass(eq=False)
class SigningRequest:
    """`caption` says who is signing. `name` is shown only once the signature is accepted."""

    user: str
    source: Source
    caption: str
    name: str | None = None
    detail: str | None = None
    reference: str | None = None
    picture: bool = False
    timeout_s: float | None = None
    is_unknown_badge: bool = False
    is_cancelled: bool = False
    result: Result | None = None
    ended_at: str | None = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def end(self, result: Result) -> None:
        self.result = result
        self.ended_at = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        self.ended.set()
