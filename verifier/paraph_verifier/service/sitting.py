"""Taking signatures from one pad for one request."""

import asyncio
import os

from paraph.messages import pad as m
from paraph.messages.base import Message, PadInfo
from paraph.messages.client import Clear, Ink, Prompt
from paraph.reasons import Reason
from paraph_verifier.service.listener import Peer
from paraph_verifier.service.session import Ended, Session

_NEWS_DELAY_S = 0.1  # for `Resumed` to arrive after the daemon's grace has run out


class Sitting:
    """One pad, held for one request. Each arming has a fresh nonce, good for one signature."""

    def __init__(self, session: Session, pad: PadInfo, daemon: Peer) -> None:
        self.session = session
        self.pad = pad
        self.daemon = daemon
        self.nonce = b""

    async def take(
        self,
        timeout_s: float,
        prompt: Prompt,
        hint: m.EndingHint | None = None,
        *,
        after_pause: bool = False,
    ) -> m.Signed:
        deadline = asyncio.get_running_loop().time() + timeout_s
        self._arm(deadline, hint, after_pause)
        try:
            async with asyncio.timeout_at(deadline):
                while True:
                    match await self._next_news():
                        case m.Signed() as signed:
                            return signed
                        case m.PadInk(points=points):
                            self.session.caller.peer.send(Ink(points))
                        case m.Armed():
                            self.session.caller.peer.send(prompt)
                        case m.Spoiled(reason=reason):
                            prompt = self.prompt(prompt.number, prompt.total, reason)
                        case m.Unavailable(reason=reason):
                            raise Ended(reason)
                        case Clear():
                            prompt = self.prompt(prompt.number, prompt.total)
                            self._arm(deadline, hint, after_pause=False)
        except TimeoutError:
            raise Ended(Reason.NO_SIGNATURE) from None

    async def pen_returns(self, until: float) -> bool:
        """Whether the signature just taken turns out to have been cut short."""
        try:
            async with asyncio.timeout_at(until + _NEWS_DELAY_S):
                while not isinstance(await self._next_news(), m.Resumed):
                    pass
        except (TimeoutError, Ended):
            return False
        return True

    def prompt(self, number: int = 1, total: int = 1, reason: Reason | None = None) -> Prompt:
        return Prompt(self.pad, number, total, reason, reason.text if reason else None)

    def _arm(self, deadline: float, hint: m.EndingHint | None, after_pause: bool) -> None:
        self.nonce = os.urandom(16)
        left_s = deadline - asyncio.get_running_loop().time()
        if not self.daemon.send(m.Arm(self.pad.name, self.nonce, left_s, hint, after_pause)):
            raise Ended(Reason.PAD_UNPLUGGED)

    async def _next_news(self) -> Message:
        while True:
            news = await self.session.next_news()
            if getattr(news, "nonce", self.nonce) == self.nonce:
                return news
