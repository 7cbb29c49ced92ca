"""One socket of one role. A message's role is that of the socket it arrives on."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
import zmq

from paraph.link import keep_alive
from paraph.messages.admin import MAX_ENROLLED_PIXELS, FromAdmin
from paraph.messages.base import Message, Refusal, Role, encode
from paraph.messages.client import FromClient
from paraph.messages.pad import FromPad
from paraph.reasons import Reason

log = logging.getLogger(__name__)

TURN = 8  # messages read from one socket before the others have their turn


class Terms(NamedTuple):
    incoming: Any
    message_bytes: int
    queued_messages: int  # for each connection


TERMS = {
    Role.PAD: Terms(FromPad, 2**21, 64),
    Role.CLIENT: Terms(FromClient, 2**12, 16),
    Role.ADMIN: Terms(FromAdmin, MAX_ENROLLED_PIXELS + 2**20, 2),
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
        context: zmq.Context[zmq.Socket[bytes]],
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
            keep_alive(self.socket)
        self._reader = SocketReader(self.socket, self._read_one)

    def send(self, address: bytes, message: Message) -> bool:
        try:
            self.socket.send(address, zmq.SNDMORE | zmq.NOBLOCK)
            self.socket.send(encode(message), zmq.NOBLOCK)
        except zmq.ZMQError:
            return False
        finally:
            self._reader.look_soon()
        return True

    def _read_one(self) -> None:
        address, body, *surplus = self.socket.recv_multipart(zmq.NOBLOCK, copy=False)
        peer = Peer(self, address.bytes, self._identity(body))
        try:
            if surplus:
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


class SocketReader:
    """Calls `read_one` for each message that waits on a ZeroMQ socket.

    The socket's descriptor only signals changes, and a send can swallow the signal.
    """

    def __init__(self, socket: zmq.Socket[bytes], read_one: Callable[[], None]) -> None:
        self._socket = socket
        self._read_one = read_one
        self._loop = asyncio.get_running_loop()
        self._is_scheduled = False
        self._loop.add_reader(socket.fileno(), self.look_soon)
        self.look_soon()

    def look_soon(self) -> None:
        if not self._is_scheduled:
            self._is_scheduled = True
            self._loop.call_soon(self._look)

    def _look(self) -> None:
        if self._socket.closed:  # the service is stopping
            return
        self._is_scheduled = False
        try:
            for _ in range(TURN):
                self._read_one()
        except zmq.Again:
            return
        except Exception:
            log.exception("a message could not be handled")
        self.look_soon()
