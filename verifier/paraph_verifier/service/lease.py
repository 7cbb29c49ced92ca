"""One pad, held for one request: arming it, and what has been written on it since."""

import asyncio
import os
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from paraph.messages import pad as m
from paraph.messages.base import Message, PadInfo
from paraph.messages.client import Clear, FinishSignature, Ink, Prompt, TypedPin
from paraph.reasons import Reason
from paraph.signature import Signature
from paraph_verifier.service.listener import Peer
from paraph_verifier.service.session import Ended, Session

FINISHING_S = 30.0  # for the rest of a signature that a look has accepted


class Writing(NamedTuple):
    """`sheet` changes whenever the signer starts afresh. `time` is no later than the writing."""

    sheet: int
    ink: Signature
    is_whole: bool
    time: float


class PinEntry(NamedTuple):
    typed: TypedPin
    time: float


class PadLease:
    """Each arming has a fresh nonce, good for one signature.

    Prompts, live ink and the buttons are served at once, whatever the request is waiting for.
    """

    def __init__(self, session: Session, pad: PadInfo, daemon: Peer, patience_s: float) -> None:
        self.session = session
        self.pad = pad
        self.daemon = daemon
        self.nonce = b""
        self.sheet = 0
        self.is_finishing = False
        self.is_silent = False
        self.takes_pin = False
        self._pin: PinEntry | None = None
        self._patience_s = patience_s
        self._now = asyncio.get_running_loop().time
        self._prompt = Prompt(pad)
        self._deadline = self._armed_at = self._answer_due = inf
        self._newest: Writing | None = None
        self._taken: Writing | None = None
        self._has_ink = False
        self._is_decided = True
        self._is_over = False
        session.on_button = self._press

    async def take(self, deadline: float, prompt: Prompt) -> Signature:
        """One completed signature."""
        self.ask(deadline, prompt)
        while not (isinstance(writing := await self.next_input(), Writing) and writing.is_whole):
            pass
        self.decide()
        return writing.ink

    def ask(self, deadline: float, prompt: Prompt) -> None:
        self._deadline, self._prompt = deadline, prompt
        self._is_decided = False
        self._new_sheet()
        self.nonce, self._armed_at = os.urandom(16), self._now()
        self._answer_due = self._armed_at + self._patience_s
        left_s = deadline - self._armed_at + FINISHING_S
        if not self.daemon.send(m.Arm(self.pad.name, self.nonce, left_s)):
            self.lose(Reason.PAD_UNPLUGGED)

    def prompt(self, reason: Reason | None = None, number: int = 1, total: int = 1) -> Prompt:
        return Prompt(self.pad, number, total, reason, reason.text if reason else None)

    def decide(self) -> None:
        """From now on, Clear comes too late for this sheet."""
        self._is_decided = True

    async def next_input(self) -> Writing | PinEntry:
        """The newest ink, once there is new. What came before the request ended is still given."""
        while self._newest is None or self._newest is self._taken:
            if self._pin:
                return self._pin
            if self.session.ended:
                raise self.session.ended
            if self._now() >= self._deadline:
                raise Ended(Reason.UNFINISHED if self._has_ink else Reason.NO_SIGNATURE)
            if self._now() >= self._answer_due:
                self.is_silent = True
                raise Ended(Reason.PAD_UNPLUGGED, "the pad's capture daemon does not answer")
            await self.session.until_changed(min(self._deadline, self._answer_due))
        self._taken = self._newest
        return self._newest

    async def whole_of(self, look: Writing) -> Signature | None:
        """Keep the pad until that signature is over, so that its end starts no other attempt."""
        self.is_finishing, deadline = True, self._now() + FINISHING_S
        while self.sheet == look.sheet and not self._is_over and self._now() < deadline:
            if self._newest and self._newest.is_whole:
                return self._newest.ink
            await self.session.until_changed(deadline)
        return None

    def lose(self, reason: Reason, message: str | None = None) -> None:
        self._is_over, self.is_silent = True, False
        self.session.end(reason, message)

    def hear(self, message: Message) -> None:
        is_wanted = self._is_decided or not (self.session.ended or self._now() >= self._deadline)
        self.is_silent = False
        match message:
            case m.Armed():
                self._answer_due = inf
                self._new_sheet()
                self._tell(replace(self._prompt, left_s=max(self._deadline - self._now(), 0)))
            case m.PadInk():
                self._has_ink = True
                self._tell(Ink(message.points))
            case m.Lifted() | m.Signed() if is_wanted:
                self._write(message)
            case m.Spoiled():
                self._prompt = self._again(message.reason)
            case m.Unavailable():
                self.lose(message.reason)
        self.session.changed.set()

    def _write(self, message: m.Lifted | m.Signed) -> None:
        ink, earlier = message.signature, self._newest
        if earlier and earlier.is_whole:
            return  # sent again
        if earlier and not _continues(ink, earlier.ink):
            self.sheet += 1  # else one try would pay for several signatures
        time = min(self._armed_at + message.elapsed_s, self._now())
        self._newest = Writing(self.sheet, ink, isinstance(message, m.Signed), time)
        self._has_ink = True

    def _press(self, button: Clear | FinishSignature | TypedPin) -> None:
        if self._is_decided or self.session.ended:
            return
        if isinstance(button, Clear):
            self.ask(self._deadline, self._again(None))
        elif isinstance(button, FinishSignature):
            self.daemon.send(m.Finish(self.nonce))
        elif self.takes_pin:
            self._pin = self._pin or PinEntry(button, self._now())
        self.session.changed.set()

    def _again(self, reason: Reason | None) -> Prompt:
        return self.prompt(reason, self._prompt.number, self._prompt.total)

    def _new_sheet(self) -> None:
        self.sheet += 1
        self._newest, self._has_ink = None, False

    def _tell(self, event: Prompt | Ink) -> None:
        if not self._is_decided:
            self.session.caller.peer.send(event)


def _continues(ink: Signature, earlier: Signature) -> bool:
    count = len(earlier.x)
    return ink.x[:count] == earlier.x and ink.y[:count] == earlier.y
