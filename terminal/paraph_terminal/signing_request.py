"""One request to sign, from its start to its result."""

import asyncio
from dataclasses import dataclass, field
from typing import Literal

from paraph.messages.client import Result
from paraph.messages.sales import Sale
from paraph.web.feed import Feed

Source = Literal["badge", "api"]


@dataclass(eq=False)
class SigningRequest:
    """It comes from a `badge` or is a till's `sale`. `caption` says who is signing.

    `name` is shown once they are accepted. `feed` has the prompts and the ink, for the till.
    """

    caption: str | None
    name: str | None = None
    badge: str | None = None
    sale: Sale | None = None
    is_cancelled: bool = False
    is_typing: bool = False  # a PIN
    result: Result | None = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    feed: Feed = field(default_factory=lambda: Feed({"state": "starting"}))

    @property
    def source(self) -> Source:
        return "api" if self.sale else "badge"

    def end(self, result: Result) -> None:
        self.result = result
        self.feed.show({"state": "ended"})
        self.feed.close()
        self.ended.set()
