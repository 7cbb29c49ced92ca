"""One open request of one connection, and what may end it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from paraph.messages.admin import KeyInfo
from paraph.messages.base import Message, Refusal
from paraph.messages.client import Clear, FinishSignature, Result, TypedPin
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph_verifier.service.listener import Peer


class Ended(Exception):
    """The request is over before its signature came."""

    def __init__(self, reason: Reason, message: str | None = None) -> None:
        super().__init__(message or reason.text)
        self.reason = reason
        self.result = Result.of(reason, message)

    def as_refusal(self) -> Refusal:
        """For a request that is not an attempt, and so has no outcome."""
        by_outcome = {Outcome.TIMEOUT: Reason.TIMEOUT, Outcome.CANCELLED: Reason.CANCELLED}
        return Refusal(by_outcome.get(self.reason.outcome, self.reason), str(self))


class Caller(NamedTuple):
    """`actor` names the caller in the audit trail. `own_pad` is the pad its key is tied to."""

    peer: Peer
    actor: str
    own_pad: str | None

    @classmethod
    def of(cls, peer: Peer, key: KeyInfo | None) -> "Caller":
        return cls(peer, f"key {key.name}", key.pad) if key else cls(peer, peer.identity, None)


class Session:
    """`answer` may be called before the request's work is over. Only its first call counts."""

    def __init__(self, caller: Caller, answer: Callable[["Session", Message], None]) -> None:
        self.caller = caller
        self.answer = partial(answer, self)
        self.began = asyncio.get_running_loop().time()
        self.pad: str | None = None
        self.ended: Ended | None = None
        self.on_button: Callable[[Clear | FinishSignature | TypedPin], None] = lambda _: None
        self.changed = asyncio.Event()

    def end(self, reason: Reason, message: str | None = None) -> None:
        self.ended = self.ended or Ended(reason, message)
        self.changed.set()

    async def until_changed(self, deadline: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                await self.changed.wait()
        self.changed.clear()
