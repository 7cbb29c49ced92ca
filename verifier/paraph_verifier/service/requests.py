"""Each request of a client or an admin gets one answer, whatever goes wrong."""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from msgspec.structs import replace

from paraph.client import Refused
from paraph.errors import Fault, InputError
from paraph.messages.base import Message, Refusal, Role
from paraph.messages.client import Button, Cancel, Result, Working
from paraph.reasons import Reason
from paraph_verifier.service.listener import Peer
from paraph_verifier.service.session import Caller, Ended, Session
from paraph_verifier.service.workers import Workers

log = logging.getLogger(__name__)

MAX_OPEN_PER_CALLER = 256  # for one local user or one key, in one role

Handler = Callable[[Session, Any], Awaitable[Message]]


class Requests:
    def __init__(self, handlers: Mapping[type[Message], Handler], workers: Workers) -> None:
        self._handlers = handlers
        self._workers = workers
        self._sessions: dict[Peer, Session] = {}
        self._open: Counter[tuple[Role, str]] = Counter()

    def __bool__(self) -> bool:
        return bool(self._sessions)

    def hear(self, caller: Caller, message: Message) -> None:
        peer = caller.peer
        session = self._sessions.get(peer)
        if isinstance(message, Button):
            if session and isinstance(message, Cancel):
                session.end(Reason.CANCELLED)
            elif session and not isinstance(message, Cancel):
                session.on_button(message)
        elif session:
            peer.send(Refusal(Reason.BUSY, "this connection has a request open already"))
        elif self._open[_quota(caller)] >= MAX_OPEN_PER_CALLER:
            peer.send(Refusal(Reason.BUSY, "this caller has too many requests open"))
        else:
            self._open[_quota(caller)] += 1
            self._sessions[peer] = Session(caller, self._answer)
            self._workers.spawn(self._serve(self._sessions[peer], message))

    def turn_away(self, peer: Peer, refusal: Refusal) -> None:
        """An open request ends with this refusal as its answer; otherwise it is sent alone."""
        if session := self._sessions.get(peer):
            session.end(refusal.reason, refusal.message)
        else:
            peer.send(refusal)

    def beat(self) -> None:
        """Tell each caller that we are alive, and so learn who has vanished."""
        for peer, session in self._sessions.items():
            if not peer.send(Working()):
                session.end(Reason.CLIENT_GONE)

    async def _serve(self, session: Session, request: Message) -> None:
        self._answer(session, await self._handle(session, request))

    def _answer(self, session: Session, answer: Message) -> None:
        peer = session.caller.peer
        if self._sessions.get(peer) is not session:
            return
        del self._sessions[peer]
        self._open -= Counter([_quota(session.caller)])
        if isinstance(answer, Result):
            log.info(
                "%s: %s (%s)", session.pad or "no pad", answer.outcome, answer.reason or "genuine"
            )
            if peer.listener.role is not Role.ADMIN:
                answer = replace(answer, score=None)
        peer.send(answer)

    async def _handle(self, session: Session, request: Message) -> Message:
        try:
            return await self._handlers[type(request)](session, request)
        except Ended as ended:
            return ended.as_refusal()
        except Refused as refusal:
            return Refusal(refusal.reason, refusal.cause, refusal.index)
        except InputError as error:
            return Refusal(Reason.UNUSABLE, str(error))
        except Fault as fault:
            log.error("%s", fault)
            return Refusal(Reason.FAULT, str(fault))
        except Exception:
            log.exception("%s failed", type(request).__name__)
            return Refusal(Reason.FAULT, "the verifier met a fault; see its log")


def _quota(caller: Caller) -> tuple[Role, str]:
    return caller.peer.listener.role, caller.actor
