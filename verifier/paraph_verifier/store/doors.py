"""The doors that should be there, and which verifier sees which."""

import msgspec

from paraph.messages.base import Role
from paraph_verifier.store import peer_keys
from paraph_verifier.store.records import Kind, Transaction
from paraph_verifier.store.sealing import derive


class KnownDoor(msgspec.Struct, frozen=True):
    """`daemon` names the capture daemon that served it last."""

    name: str
    description: str = ""
    daemon: str = ""
    host: str = ""
    version: str = ""
    last_seen: float | None = None
    lost_samples: int = 0


class Presence(msgspec.Struct, frozen=True):
    """What one verifier saw last. It is rewritten often, so that the doors need not be."""

    pads: frozenset[str]
    daemons: frozenset[str]
    date: float
    clock_s: float


DOOR = Kind[KnownDoor]("door", KnownDoor, lasting=True)
PRESENCE = Kind[Presence]("presence", Presence)


def record_name(transaction: Transaction, name: str) -> str:
    return derive(transaction.secret_for("doors"), name.encode()).hex()[:32]


def find(transaction: Transaction, name: str) -> KnownDoor | None:
    return transaction.get(DOOR, record_name(transaction, name))


def save(transaction: Transaction, door: KnownDoor) -> None:
    transaction.put(DOOR, record_name(transaction, door.name), door)


def expected(transaction: Transaction) -> list[KnownDoor]:
    """Every pad that has connected and has not been retired, or that has a key to connect."""
    keys = (key for key in peer_keys.listed(transaction) if key.role is Role.PAD)
    doors = {key.pad: KnownDoor(key.pad, daemon=f"key {key.pad}") for key in keys if key.pad}
    doors |= {door.name: door for _, door in transaction.scan(DOOR) if door}
    return [doors[name] for name in sorted(doors)]


def expected_names(transaction: Transaction) -> list[str]:
    return [door.name for door in expected(transaction)]
