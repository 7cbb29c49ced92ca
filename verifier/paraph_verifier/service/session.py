"""One open request of one connection, and the news that reaches it."""

import asyncio
from typing import NamedTuple

from paraph.messages.admin import KeyInfo
from paraph.messages.base import Message, Refusal
from paraph.messages.client import Result
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph_verifier.service.listener import Peer

MAX_UNREAD = 256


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
    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self._inbox: asyncio.Queue[Message | Ended] = asyncio.Queue()
        self._is_ending = False

    def post(self, message: Message) -> None:
        if self._inbox.qsize() < MAX_UNREAD:
            self._inbox.put_nowait(message)

    def end(self, reason: Reason, message: str | None = None) -> None:
        """Takes its place in the queue, so a signature that came first is still judged."""
        if not self._is_ending:
            self._is_ending = True
            self._inbox.put_nowait(Ended(reason, message))

    async def next_news(self) -> Message:
        news = await self._inbox.get()
        if isinstance(news, Ended):
            self._inbox.put_nowait(news)
            raise news
        return news
