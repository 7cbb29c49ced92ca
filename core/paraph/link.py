"""One peer's connection to one verifier. It reconnects by itself and says when it does."""

import os
import struct
from enum import Enum
from functools import cache
from typing import Any, Generic, TypeVar

import msgspec
import zmq

from paraph.errors import InputError
from paraph.messages.base import Message, Role, encode
from paraph.places import Places
from paraph.settings.site import SiteSettings, tcp_endpoint

Incoming = TypeVar("Incoming")

HEARTBEAT_MS = 1000
HEARTBEAT_TIMEOUT_MS = 3000
_KEY_REFUSED = 400  # the status of RFC 27
_FAILED_HANDSHAKES = (
    zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
)


class Change(Enum):
    CONNECTED = "connected"
    DISCONNECTED = "disconnected"
    REFUSED = "refused"
    NO_HANDSHAKE = "no handshake"  # an outage, or the verifier of another site


class PeerKey(msgspec.Struct, frozen=True):
    """The file that `paraph keys issue` writes. The three keys are Z85 text."""

    name: str
    role: Role
    pad: str | None
    public_key: str
    secret_key: str
    verifier_key: str

    def __repr__(self) -> str:
        return f"<PeerKey {self.name}>"


def keep_alive(socket: zmq.Socket[Any], role: Role) -> None:
    """Notice a TCP peer whose host lost power or network."""
    if role is Role.ADMIN:
        # ZeroMQ's heartbeat waits behind a whole message, and scans take long on a slow line.
        socket.tcp_keepalive, socket.tcp_keepalive_idle, socket.tcp_keepalive_intvl = 1, 2, 1
        socket.tcp_maxrt = 3 * HEARTBEAT_TIMEOUT_MS
    else:
        socket.heartbeat_ivl = HEARTBEAT_MS
        socket.heartbeat_timeout = HEARTBEAT_TIMEOUT_MS
    # A handshake that the verifier cannot judge just now hangs until this runs out.
    socket.handshake_ivl = HEARTBEAT_TIMEOUT_MS


@cache
def _context(process: int, host: str) -> zmq.Context[zmq.Socket[bytes]]:
    """One for each host: a context looks names up in its only I/O thread, which may stall."""
    return zmq.Context()


class Link(Generic[Incoming]):
    """Poll `sockets`, then call `receive`. Nothing is queued for a verifier that is away."""

    def __init__(
        self,
        endpoint: str,
        role: Role,
        decoder: msgspec.msgpack.Decoder[Incoming],
        key: PeerKey | None = None,
    ) -> None:
        self.endpoint = endpoint
        self.connected = False
        self._decoder = decoder
        self._socket = _context(os.getpid(), endpoint.rpartition(":")[0]).socket(zmq.DEALER)
        self._socket.linger = 0
        self._socket.immediate = True
        self._socket.reconnect_ivl = 50
        self._socket.reconnect_ivl_max = 500
        if key is not None:
            self._socket.ipv6 = "[" in endpoint
            self._socket.curve_publickey = key.public_key.encode()
            self._socket.curve_secretkey = key.secret_key.encode()
            self._socket.curve_serverkey = key.verifier_key.encode()
            keep_alive(self._socket, role)
        self._monitor: zmq.Socket[bytes] = self._socket.get_monitor_socket(
            zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED | _FAILED_HANDSHAKES,
            f"inproc://link-{id(self)}-{self._socket.underlying}",
        )
        self._socket.connect(endpoint)
        self.sockets = (self._socket, self._monitor)

    def send(self, message: Message | bytes, *, droppable: bool = False) -> bool:
        """Whether the message was handed over. Unless it is droppable, allow it a moment."""
        if not self.connected or not (droppable or self._socket.poll(200, zmq.POLLOUT)):
            return False
        try:
            self._socket.send(
                message if isinstance(message, bytes) else encode(message), zmq.NOBLOCK
            )
        except zmq.Again:
            return False
        return True

    def receive(self) -> list[Incoming | Change]:
        """All that has arrived, without waiting."""
        arrived: list[Incoming | Change] = []
        while self._socket.poll(0):
            try:
                arrived.append(self._decoder.decode(self._socket.recv()))
            except msgspec.DecodeError:
                continue  # a newer verifier's message
        while self._monitor.poll(0):
            event, detail = struct.unpack("=HI", self._monitor.recv_multipart()[0])
            if event == zmq.EVENT_HANDSHAKE_SUCCEEDED:
                self.connected = True
                arrived.append(Change.CONNECTED)
            elif (event, detail) == (zmq.EVENT_HANDSHAKE_FAILED_AUTH, _KEY_REFUSED):
                arrived.append(Change.REFUSED)
            elif event & _FAILED_HANDSHAKES:
                arrived.append(Change.NO_HANDSHAKE)
            elif self.connected:
                self.connected = False
                arrived.append(Change.DISCONNECTED)
        return arrived

    def close(self) -> None:
        self._socket.disable_monitor()
        self._monitor.close(linger=0)
        self._socket.close()


def open_links(role: Role, incoming: Any, places: Places, site: SiteSettings) -> list[Link[Any]]:
    """A link to each of the site's verifiers, or else to the local one.

    `incoming` is the union of the messages that this role receives.
    """
    decoder = msgspec.msgpack.Decoder(incoming)
    if not site.verifiers:
        return [Link(places.endpoint(role), role, decoder)]
    key = read_peer_key(role, places, site)
    return [Link(tcp_endpoint(address, role), role, decoder, key) for address in site.verifiers]


def read_peer_key(role: Role, places: Places, site: SiteSettings) -> PeerKey:
    path = places.secret(site.key_file(role))
    advice = f"TCP always needs a key; make one with `paraph keys issue NAME --role {role}`"
    try:
        key = msgspec.json.decode(path.read_bytes(), type=PeerKey)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. {advice}") from None
    except msgspec.DecodeError:
        raise InputError(f"{path} is not a key file. {advice}") from None
    if {len(key.public_key), len(key.secret_key), len(key.verifier_key)} != {40}:
        raise InputError(f"{path} is damaged. {advice}")
    return key
