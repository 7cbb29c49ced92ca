"""The client role: claim an identity at a pad and learn the outcome."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from paraph.blocking import Blocking, blocking
from paraph.channel import Channel, Unreachable
from paraph.errors import Fault, InputError
from paraph.messages.base import Message, Refusal, Role
from paraph.messages.client import (
    Cancel,
    Claim,
    Clear,
    Event,
    FinishSignature,
    GetStatus,
    Result,
    Status,
    ToClient,
)
from paraph.outcome import Outcome
from paraph.places import Places
from paraph.reasons import Reason
from paraph.settings import load_settings

Answer = TypeVar("Answer", bound=Message)
OnEvent = Callable[[Event], object]


class Refused(InputError):
    """The verifier turned a request down. `index` is that of the specimen at fault, if one is."""

    def __init__(self, reason: Reason, cause: str | None = None, index: int | None = None) -> None:
        self.reason, self.cause, self.index = reason, cause or reason.text, index
        super().__init__(self.cause if index is None else f"signature {index + 1}: {self.cause}")


class AsyncClient:
    """Requests take turns. Only `cancel`, `clear` and `done` are safe from another thread."""

    _role: ClassVar[Role] = Role.CLIENT
    _incoming: ClassVar[Any] = ToClient

    def __init__(self, home: Path | str | None = None) -> None:
        places = Places.find(home)
        self._channel = Channel(self._role, self._incoming, places, load_settings(places).site)
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Waits for the open request."""
        async with self._turn:
            self._channel.close()

    async def verify(
        self,
        user: str,
        *,
        pad: str | None = None,
        timeout_s: float | None = None,
        reference: str | None = None,
        picture: bool = False,
        conceal: bool = False,
        on_event: OnEvent | None = None,
    ) -> Result:
        """Ask `user` to sign, and wait for the outcome. Any failure is the outcome `error`."""
        claim = Claim(user, pad, timeout_s, reference, picture, conceal)
        return await self._outcome(claim, on_event)

    def cancel(self) -> None:
        """End the open attempt, if there is one. A signature that has arrived is still judged."""
        self._channel.interject(Cancel())

    def clear(self) -> None:
        """Let the signer start again."""
        self._channel.interject(Clear())

    def done(self) -> None:
        """Complete the signature without waiting for the pause."""
        self._channel.interject(FinishSignature())

    async def status(self) -> Status:
        return await self._ask(GetStatus(), Status)

    async def _outcome(self, request: Message, on_event: OnEvent | None) -> Result:
        try:
            return await self._decision(request, on_event)
        except Refused as refusal:
            return Result(Outcome.ERROR, refusal.reason, str(refusal))

    async def _decision(self, request: Message, on_event: OnEvent | None = None) -> Result:
        try:
            answer = await self._exchange(request, on_event)
        except Unreachable as fault:
            return Result(Outcome.ERROR, fault.reason, str(fault))
        if isinstance(answer, Refusal) and answer.reason.is_fault:
            return Result(Outcome.ERROR, answer.reason, answer.message)
        return _expect(answer, Result)

    async def _ask(
        self, request: Message, kind: type[Answer], on_event: OnEvent | None = None
    ) -> Answer:
        return _expect(await self._exchange(request, on_event), kind)

    async def _exchange(self, request: Message, on_event: OnEvent | None) -> Message:
        try:
            async with self._turn:
                return await self._channel.exchange(request, on_event)
        except UnicodeEncodeError:
            raise Refused(Reason.BAD_REQUEST, "the request holds bytes that are not text") from None


def _not_if_accepted(result: Result) -> Result:
    return Result.of(Reason.LATE) if result.accepted else result


class Client(Blocking[AsyncClient]):
    """`AsyncClient` for programs without asyncio."""

    _wrapped: ClassVar[type[AsyncClient]] = AsyncClient

    def __init__(self, home: Path | str | None = None) -> None:
        client = self._wrapped(home)
        super().__init__(client, client.aclose)
        self.cancel, self.clear, self.done = client.cancel, client.clear, client.done

    verify = blocking(AsyncClient.verify, if_held_up=_not_if_accepted)
    status = blocking(AsyncClient.status)


def _expect(answer: Message, kind: type[Answer]) -> Answer:
    if isinstance(answer, kind):
        return answer
    if not isinstance(answer, Refusal):
        raise Fault(f"the verifier answered with {type(answer).__name__}; are the versions equal?")
    if answer.reason.is_fault:
        raise Fault(answer.message)
    raise Refused(answer.reason, answer.message, answer.index)
