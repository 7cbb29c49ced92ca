"""One socket of one role. A message's role is that of the socket it arrives on."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
import zmq
import zmq.asyncio

from paraph.link import keep_alive
from paraph.messages.admin import MAX_ENROLLED_PIXELS, FromAdmin
from paraph.messages.base import Message, Refusal, Role, encode
from paraph.messages.client import Working
from paraph.messages.pad import FromPad
from paraph.messages.sales import MAX_SUBMITTED_BYTES, FromTerminal
from paraph.reasons import Reason

log = logging.getLogger(__name__)

LARGE_BYTES = 100_000  # such an answer is announced, as it may take a while


class Terms(NamedTuple):
    incoming: Any
    message_bytes: int
    queued_messages: int  # for each connection


TERMS = {
    Role.PAD: Terms(FromPad, 2**21, 64),
    Role.CLIENT: Terms(FromTerminal, MAX_SUBMITTED_BYTES + 2**20, 4),
    Role.ADMIN: Terms(FromAdmin, MAX_ENROLLED_PIXELS * 3 // 2 + 2**20, 2),  # grey and colour
}


class Peer(NamedTuple):
    """One connection. `identity` is a remote peer's public key, or a local one's `uid N`."""

    listener: "Listener"
    address: bytes
    identity: str

    def send(self, message: Message) -> bool:
        """Never waits. False if the peer is gone, or has stopped reading."""
        return self.listener.send(self.address, message)


class Listener:
    def __init__(
        self,
        context: zmq.asyncio.Context,
        role: Role,
        deliver: Callable[[Peer, Message], None],
        curve_secret_key: bytes | None = None,
    ) -> None:
        self.role = role
        self.is_remote = curve_secret_key is not None
        self._deliver = deliver
        self._decoder = msgspec.msgpack.Decoder(TERMS[role].incoming)
        self.socket = context.socket(zmq.ROUTER)
        self.socket.router_mandatory = True
        self.socket.maxmsgsize = TERMS[role].message_bytes
        self.socket.rcvhwm = TERMS[role].queued_messages
        self.socket.backlog = 1024
        if curve_secret_key:
            self.socket.curve_server = True
            self.socket.curve_secretkey = curve_secret_key
            self.socket.zap_domain = role.encode()
            keep_alive(self.socket, role)

    def send(self, address: bytes, message: Message) -> bool:
        encoded = encode(message)
        if len(encoded) > LARGE_BYTES:
            self.send(address, Working(len(encoded)))
        sent = asyncio.ensure_future(self.socket.send_multipart([address, encoded], zmq.NOBLOCK))
        return sent.exception() is None

    async def serve(self) -> None:
        while True:
            try:
                await self._read_one()
            except Exception:
                log.exception("a message could not be handled")
            await asyncio.sleep(0)  # a flood on this socket must not starve the others

    async def _read_one(self) -> None:
        address = await self.socket.recv()
        body = await self.socket.recv(copy=False)
        peer = Peer(self, address, self._identity(body))
        try:
            if body.more:
                while self.socket.rcvmore:
                    await self.socket.recv()
                raise ValueError("a message has one frame")
            message = self._decoder.decode(body.buffer)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            # The error may quote the message, so it goes to the sender and not to the log.
            log.warning("refused a malformed message on the %s socket", self.role)
            cause = f"the {self.role} socket does not take this message: {error}"
            peer.send(Refusal(Reason.BAD_REQUEST, cause[:300]))
        else:
            self._deliver(peer, message)

    def _identity(self, frame: zmq.Frame) -> str:
        if self.is_remote:
            return str(frame.get("User-Id"))
        try:
            # On a local socket, ZeroMQ appends the kernel's word: `:uid:gid:pid`.
            return f"uid {str(frame.get('Peer-Address')).split(':')[-3]}"
        except (zmq.ZMQError, IndexError):
            return "local"
