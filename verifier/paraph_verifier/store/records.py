"""Typed, sealed records within one transaction."""

import logging
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec
import sqlalchemy as sa

from paraph_verifier.store.clock import StoreClock
from paraph_verifier.store.schema import records
from paraph_verifier.store.sealing import Sealer, Tampered, derive

log = logging.getLogger(__name__)

Content = TypeVar("Content")


@dataclass(frozen=True)
class Kind(Generic[Content]):
    name: str
    content_type: Any
    compressed: bool = False

    @cached_property
    def _decoder(self) -> msgspec.msgpack.Decoder[Content]:
        return msgspec.msgpack.Decoder(self.content_type)

    def pack(self, content: Content) -> bytes:
        packed = msgspec.msgpack.encode(content)
        return zlib.compress(packed, 1) if self.compressed else packed

    def unpack(self, packed: bytes) -> Content:
        return self._decoder.decode(zlib.decompress(packed) if self.compressed else packed)


class ChainEnd(msgspec.Struct, frozen=True):
    serial: int = 0
    link: bytes = b""


class State(msgspec.Struct):
    """The one record that every writer locks. The key that seals it is the current key.

    `secret` outlives key rotation, and so do the audit chain and the public keys made from it.
    """

    secret: bytes
    clock_s: float = 0.0
    audit_head: ChainEnd = ChainEnd()
    audit_pruned: ChainEnd = ChainEnd()

    def __repr__(self) -> str:
        return "<State>"


STATE = Kind[State]("state", State)

# Built once: SQLAlchemy takes longer to build a statement than SQLite to run it.
_ONE = sa.and_(records.c.kind == sa.bindparam("of"), records.c.name == sa.bindparam("called"))
_SELECT = sa.select(records.c.key_id, records.c.sealed).where(_ONE)
_LOCK = _SELECT.with_for_update()
_UPDATE = records.update().where(_ONE)
_INSERT = records.insert()
_DELETE = records.delete().where(_ONE)


def place(kind: str, name: str) -> str:
    return f"{kind}/{name}"


class Transaction:
    def __init__(
        self, connection: sa.Connection, sealer: Sealer, clock: StoreClock, padding: bytes
    ) -> None:
        self.connection = connection
        self.sealer = sealer
        self._clock = clock
        self._padding = padding

    def load_state(self, *, lock: bool) -> None:
        found = self.connection.execute(
            _LOCK if lock else _SELECT, {"of": STATE.name, "called": ""}
        ).first()
        if found is None:
            raise Tampered("the store has lost its state record; restore a backup")
        self.begin_with(self._open(STATE, "", found), found.key_id)

    def begin_with(self, state: State, key_id: str) -> None:
        self.state = state
        self.key_id = key_id
        self.now = time.time()
        self.clock_s = state.clock_s = self._clock.read(state.clock_s)

    def secret_for(self, purpose: str) -> bytes:
        return derive(self.state.secret, purpose.encode())

    def get(self, kind: Kind[Content], name: str) -> Content | None:
        found = self.connection.execute(_SELECT, {"of": kind.name, "called": name}).first()
        return None if found is None else self._open(kind, name, found)

    def require(self, kind: Kind[Content], name: str) -> Content:
        if (content := self.get(kind, name)) is None:
            raise Tampered("a part of a stored profile is missing; restore a backup")
        return content

    def put(
        self, kind: Kind[Content], name: str, content: Content, expires_at: float | None = None
    ) -> None:
        row = self._row(kind, name, content, expires_at)
        if not self.connection.execute(_UPDATE, {"of": kind.name, "called": name, **row}).rowcount:
            self._insert(kind, name, row)

    def add(self, kind: Kind[Content], name: str, content: Content) -> None:
        """Like `put`, for a name that is known to be new."""
        self._insert(kind, name, self._row(kind, name, content, None))

    def delete(self, kind: Kind[Any], name: str) -> None:
        self.connection.execute(_DELETE, {"of": kind.name, "called": name})

    def names(self, kind: Kind[Any], prefix: str = "") -> list[str]:
        """The names that start with `prefix`. Names and prefix are hexadecimal."""
        query = sa.select(records.c.name).where(records.c.kind == kind.name)
        if prefix:
            query = query.where(records.c.name >= prefix, records.c.name < prefix + "z")
        return list(self.connection.scalars(query))

    def scan(
        self, kind: Kind[Content], after: str = "", limit: int | None = None
    ) -> Iterator[tuple[str, Content | None]]:
        """Records in order of name. One that does not open is None, so that it hides no other."""
        query = sa.select(records.c.name, records.c.key_id, records.c.sealed).limit(limit)
        query = query.where(records.c.kind == kind.name, records.c.name > after)
        for found in self.connection.execute(query.order_by(records.c.name)).all():
            try:
                yield found.name, self._open(kind, found.name, found)
            except Tampered:
                log.error("a %s record is damaged, and is left out of a listing", kind.name)
                yield found.name, None

    def count(self, kind: Kind[Any]) -> int:
        query = sa.select(sa.func.count()).where(records.c.kind == kind.name)
        return self.connection.execute(query).scalar_one()

    def expired(self) -> list[tuple[str, str]]:
        """The kinds and names of the records whose time has come."""
        query = sa.select(records.c.kind, records.c.name).where(records.c.expires_at <= self.now)
        return [(kind, name) for kind, name in self.connection.execute(query)]

    def _open(self, kind: Kind[Content], name: str, found: Any) -> Content:
        return kind.unpack(self.sealer.open(found.key_id, place(kind.name, name), found.sealed))

    def _row(
        self, kind: Kind[Content], name: str, content: Content, expires_at: float | None
    ) -> dict[str, object]:
        sealed = self.sealer.seal(self.key_id, place(kind.name, name), kind.pack(content))
        return {"key_id": self.key_id, "sealed": sealed, "expires_at": expires_at}

    def _insert(self, kind: Kind[Any], name: str, row: dict[str, object]) -> None:
        self.connection.execute(
            _INSERT, {"kind": kind.name, "name": name, "padding": self._padding, **row}
        )
