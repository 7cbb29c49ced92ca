"""Requests and answers over links, with failover between a site's verifiers."""

import os
import socket
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

import zmq

from paraph.errors import Fault
from paraph.link import Change, Link, open_links
from paraph.messages.base import Message, Refusal, Role
from paraph.messages.client import Event, Ink, Prompt, Result, Working
from paraph.places import Places
from paraph.reasons import Reason
from paraph.settings.site import SiteSettings

CONNECT_S = 4.0
SILENCE_S = 10.0  # a live verifier says `Working` twice a second
# Another verifier of the site may do better after these.
_VERIFIER_TROUBLES = (Reason.NO_PAD, Reason.FAULT)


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

    def exchange(self, request: Message, on_event: Callable[[Event], object] | None) -> Message:
        self._interjections.clear()
        self._links = self._links or self._open()
        try:
            for _ in self._links:
                answer = self._converse(self._pick_link(), request, on_event)
                reason = answer.reason if isinstance(answer, Result | Refusal) else None
                self._turn += reason in _VERIFIER_TROUBLES
                if reason is not Reason.NO_PAD:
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

    def _pick_link(self) -> Link[Message]:
        started = time.monotonic()
        refused = False
        while True:
            for link in self._links:
                refused |= Change.REFUSED in link.receive()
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
                raise self._nobody_answers(refused)
            _poll([part for link in self._links for part in link.sockets], 0.05)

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

    def _nobody_answers(self, refused: bool) -> Unreachable:
        where = ", ".join(self._site.verifiers) or self._places.socket(self._role)
        if refused and self._site.verifiers:
            advice = "it is revoked, unknown there, or of another role; see `paraph keys list`"
            return Unreachable(
                Reason.KEY_REFUSED, f"{where} refused the {self._role} key: {advice}"
            )
        return Unreachable(Reason.NO_VERIFIER, f"no verifier answers at {where}")

    def _converse(
        self, link: Link[Message], request: Message, on_event: Callable[[Event], object] | None
    ) -> Message:
        lost = Unreachable(Reason.VERIFIER_LOST)
        if not link.send(request):
            raise lost
        while ready := _poll([*link.sockets, self._wake], SILENCE_S):
            if self._wake in ready:
                os.eventfd_read(self._wake)
            while self._interjections:
                link.send(self._interjections.popleft())
            for arrival in link.receive():
                if isinstance(arrival, Change):
                    raise lost
                if not isinstance(arrival, Prompt | Ink | Working):
                    return arrival
                if on_event and not isinstance(arrival, Working):
                    on_event(arrival)
        raise lost


def _poll(sources: list[Any], timeout_s: float) -> dict[Any, int]:
    return dict(zmq.zmq_poll([(source, zmq.POLLIN) for source in sources], int(timeout_s * 1000)))
