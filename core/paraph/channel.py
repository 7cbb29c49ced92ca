"""Requests and answers over links, with failover between a site's verifiers."""

import os
import socket
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any

import zmq
import zmq.asyncio

from paraph.errors import Fault
from paraph.link import Change, Link, open_links
from paraph.messages.base import Message, Refusal, Role, encode
from paraph.messages.client import Event, Fresh, Ink, Prompt, Result, Working
from paraph.places import Places
from paraph.reasons import Reason
from paraph.settings.site import SiteSettings

CONNECT_S = 4.0
SILENCE_S = 10.0  # a live verifier says `Working` twice a second
SLOWEST_BYTES_PER_S = 100_000  # a large message has this much longer
# Another verifier of the site may have the pad, so it is asked at once.
_ELSEWHERE = (Reason.NO_PAD, Reason.PAD_BUSY)


class Unreachable(Fault):
    def __init__(self, reason: Reason, message: str | None = None) -> None:
        super().__init__(message or reason.text)
        self.reason = reason


class Channel:
    def __init__(self, role: Role, incoming: Any, places: Places, site: SiteSettings) -> None:
        self._open = partial(open_links, role, incoming, places, site)
        self._role = role
        self._places = places
        self._site = site
        self._links: list[Link[Message]] = self._open()
        self._turn = os.urandom(1)[0]  # spreads a site's doors over its verifiers
        self._interjections: deque[Message] = deque(maxlen=16)
        self._wake = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)

    def close(self) -> None:
        self._drop_links()
        wake, self._wake = self._wake, -1
        if wake >= 0:
            os.close(wake)

    def interject(self, message: Message) -> None:
        """Send `message` within the open request. Safe from any thread."""
        self._interjections.append(message)
        if self._wake >= 0:
            os.eventfd_write(self._wake, 1)

    async def exchange(
        self, request: Message, on_event: Callable[[Event], object] | None
    ) -> Message:
        self._interjections.clear()
        self._links = self._links or self._open()
        try:
            for _ in self._links:
                answer = await self._converse(await self._pick_link(), request, on_event)
                reason = answer.reason if isinstance(answer, Result | Refusal) else None
                self._turn += reason in (*_ELSEWHERE, Reason.FAULT)
                if reason not in _ELSEWHERE:
                    break
            return answer
        except BaseException:
            # Hanging up frees the pad, and no late answer can pass for the next request's.
            self._drop_links()
            self._turn += 1
            raise

    def _drop_links(self) -> None:
        while self._links:
            self._links.pop().close()

    async def _pick_link(self) -> Link[Message]:
        started = time.monotonic()
        changes: set[object] = set()
        while True:
            for link in self._links:
                changes.update(item for item in link.receive() if isinstance(item, Change))
            waited_s = time.monotonic() - started
            # The verifier whose turn it is gets a head start.
            for offset in range(len(self._links) if waited_s > 0.05 else 1):
                link = self._links[(self._turn + offset) % len(self._links)]
                if link.connected:
                    self._turn += offset
                    return link
            if waited_s > 0.05 and not self._site.verifiers:
                self._knock()
            if waited_s > CONNECT_S:
                raise self._nobody_answers(changes)
            await _poll([part for link in self._links for part in link.sockets], 0.05)

    def _knock(self) -> None:
        """ZeroMQ retries in silence; a plain connection says what is wrong."""
        path = self._places.socket(self._role)
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            try:
                probe.connect(self._links[0].endpoint.removeprefix("ipc://"))
            except BlockingIOError:
                return
            except PermissionError:
                advice = f"use sudo, or join the group that owns {path.parent}"
                message = f"this user does not hold the {self._role} role; {advice}"
                raise Unreachable(Reason.NOT_PERMITTED, message) from None
            except OSError:
                advice = "start `paraph serve`, or check PARAPH_HOME"
                message = f"no verifier listens at {path}; {advice}"
                raise Unreachable(Reason.NO_VERIFIER, message) from None

    def _nobody_answers(self, changes: set[object]) -> Unreachable:
        where = ", ".join(self._site.verifiers) or self._places.socket(self._role)
        if Change.REFUSED in changes and self._site.verifiers:
            advice = "it is revoked, unknown there, or of another role; see `paraph keys list`"
            return Unreachable(
                Reason.KEY_REFUSED, f"{where} refused the {self._role} key: {advice}"
            )
        message = f"no verifier answers at {where}"
        if Change.NO_HANDSHAKE in changes:
            message += "; one listens, but it or its store is stalled, or it serves another site"
        return Unreachable(Reason.NO_VERIFIER, message)

    async def _converse(
        self, link: Link[Message], request: Message, on_event: Callable[[Event], object] | None
    ) -> Message:
        encoded, sent_s, fresh_for_s = encode(request), now_s(), inf
        if not link.send(encoded):
            raise Unreachable(Reason.VERIFIER_LOST)
        on_the_line = len(encoded)
        while True:
            for arrival in await self._arrivals(
                link, SILENCE_S + on_the_line / SLOWEST_BYTES_PER_S
            ):
                match arrival:
                    case Change():
                        raise Unreachable(Reason.VERIFIER_LOST)
                    case Working():
                        on_the_line = arrival.answer_bytes
                    case Fresh():
                        fresh_for_s = arrival.for_s
                    case Prompt() | Ink():
                        if on_event:
                            on_event(arrival)
                    case _:
                        return (
                            arrival if now_s() - sent_s <= fresh_for_s else Result.of(Reason.LATE)
                        )

    async def _arrivals(self, link: Link[Message], limit_s: float) -> list[Message | Change]:
        ready = await _poll([*link.sockets, self._wake], limit_s)
        if not ready:
            raise Unreachable(Reason.VERIFIER_LOST)
        if self._wake in ready:
            os.eventfd_read(self._wake)
        while self._interjections:
            link.send(self._interjections.popleft())
        return link.receive()


async def _poll(sources: list[Any], timeout_s: float) -> dict[Any, int]:
    poller = zmq.asyncio.Poller()
    for source in sources:
        poller.register(source, zmq.POLLIN)
    return dict(await poller.poll(int(timeout_s * 1000)))


def now_s() -> float:
    """Unlike the monotonic clock, this one runs on while the machine sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)
