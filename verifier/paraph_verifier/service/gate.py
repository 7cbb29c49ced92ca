"""Checks a remote peer's key when it connects, and again at each message."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable

import zmq
import zmq.asyncio
from zmq.utils import z85

from paraph.errors import Fault
from paraph.messages.admin import KeyInfo
from paraph.messages.base import Message, Refusal
from paraph.messages.pad import PadInk, Pads
from paraph.reasons import Reason
from paraph_verifier.keyring import Keyring
from paraph_verifier.service.listener import Peer
from paraph_verifier.service.workers import Workers

log = logging.getLogger(__name__)

MAX_QUEUED_MESSAGES = 64  # for each connection
MAX_OPEN_HANDSHAKES = 2048
RETRY_S = 0.5
_REVOKED = Refusal(Reason.KEY_REFUSED, Reason.KEY_REFUSED.text)


class Gate:
    """`admit` gets each message of a valid key in order; `turn_away` hears of any other."""

    def __init__(
        self,
        context: zmq.asyncio.Context,
        keyring: Keyring,
        workers: Workers,
        admit: Callable[[Peer, Message, KeyInfo | None], None],
        turn_away: Callable[[Peer, Refusal], None],
    ) -> None:
        self._keyring = keyring
        self._workers = workers
        self._admit = admit
        self._turn_away = turn_away
        self._queues: dict[Peer, deque[Message]] = {}
        self._open_handshakes = 0
        self._zap = context.socket(zmq.ROUTER)
        self._zap.hwm = 0  # ZeroMQ aborts if it cannot queue a request here
        self._zap.bind("inproc://zeromq.zap.01")
        workers.spawn(self._read_handshakes())

    def deliver(self, peer: Peer, message: Message) -> None:
        if peer not in self._queues:
            self._queues[peer] = deque()
            self._workers.spawn(self._drain(peer))
        if len(self._queues[peer]) < MAX_QUEUED_MESSAGES:
            self._queues[peer].append(message)

    async def _drain(self, peer: Peer) -> None:
        queue = self._queues[peer]
        try:
            while queue:
                await self._check(peer, queue.popleft())
        finally:
            del self._queues[peer]

    async def _check(self, peer: Peer, message: Message) -> None:
        # Live ink decides nothing, and goes nowhere without the nonce of a checked attempt.
        if isinstance(message, PadInk):
            self._admit(peer, message, None)
            return
        try:
            key = await self._workers.run_door(self._keyring.find, peer.identity.encode())
        except Fault as fault:
            self._turn_away(peer, Refusal(Reason.FAULT, str(fault)))
            if isinstance(message, Pads) and not any(
                isinstance(later, Pads) for later in self._queues[peer]
            ):
                # A daemon announces its pads only once.
                self._queues[peer].append(message)
                await asyncio.sleep(RETRY_S)
            return
        if key is None or key.role is not peer.listener.role:
            log.warning("refused a message from a revoked key")
            self._turn_away(peer, _REVOKED)
        else:
            self._admit(peer, message, key)

    async def _read_handshakes(self) -> None:
        while True:
            self._workers.spawn(self._answer(await self._zap.recv_multipart()))
            await asyncio.sleep(0)

    async def _answer(self, frames: list[bytes]) -> None:
        """The ZeroMQ Authentication Protocol, RFC 27."""
        route, _, version, request_id, domain, address, _, mechanism, *credentials = frames
        public_key = z85.encode(credentials[0]) if mechanism == b"CURVE" else b""
        status = await self._handshake_status(public_key, domain.decode())
        if status == b"400":
            log.warning("refused a key from %s on the %s port", address.decode(), domain.decode())
        await self._zap.send_multipart(
            [route, b"", version, request_id, status, b"", public_key, b""]
        )

    async def _handshake_status(self, public_key: bytes, role: str) -> bytes:
        if self._open_handshakes >= MAX_OPEN_HANDSHAKES:
            return b"300"
        self._open_handshakes += 1
        try:
            key = await self._workers.run_gate(self._keyring.find, public_key)
        except Fault:
            return b"300"  # a passing failure, after which the peer connects again
        finally:
            self._open_handshakes -= 1
        return b"200" if key and key.role == role else b"400"
