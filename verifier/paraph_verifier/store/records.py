"""Typed, sealed records within one transaction."""

import logging
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
import sqlalchemy as sa

from paraph_verifier.store.clock import (
    EARLIEST_DATE,
    TOLERANCE_S,
    Calendar,
    Moment,
    StoreClock,
    machine_date,
)
from paraph_verifier.store.schema import records
from paraph_verifier.store.sealing import KeyMissing, Sealer, Tampered, derive
from paraph_verifier.store.statements import Statements, statements_on

log = logging.getLogger(__name__)

Content = TypeVar("Content")

MOST_NAMES = 1000  # in one statement


@dataclass(frozen=True)
class Kind(Generic[Content]):
    """A record of a `lasting` kind stays until somebody deletes it, and that leaves a mark.

    So a restore can tell a lost one, which it puts back, from one that must stay deleted.
    """

    name: str
    content_type: Any
    compressed: bool = False
    lasting: bool = False

    @cached_property
    def _decoder(self) -> msgspec.msgpack.Decoder[Content]:
        return msgspec.msgpack.Decoder(self.content_type)

    def pack(self, content: Content) -> bytes:
        packed = msgspec.msgpack.encode(content)
        return zlib.compress(packed, 1) if self.compressed else packed

    def unpack(self, packed: bytes) -> Content:
        return self._decoder.decode(zlib.decompress(packed) if self.compressed else packed)


class RecordPlace(NamedTuple):
    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}"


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
    date_offset_s: float | None = None  # the date less the clock, when the calendar was saved
    marks_since_serial: int = 0  # schema 0001 left no marks of deletion
    is_rotating: bool = False

    def __repr__(self) -> str:
        return "<State>"


STATE = Kind[State]("state", State)
CALENDAR = Kind[Calendar]("calendar", Calendar)
DELETED = Kind[None]("deleted", None)  # named by the place of what was deleted

_ONE = "WHERE kind = ? AND name = ?"
_SELECT = f"SELECT key_id, sealed, expires_at FROM records {_ONE}"
_SELECT_MANY = "SELECT name, key_id, sealed FROM records WHERE kind = ? AND name IN"
_DELETE = f"DELETE FROM records {_ONE}"
_INSERT = (
    "INSERT INTO records (kind, name, key_id, expires_at, padding, sealed) "
    "VALUES (?, ?, ?, ?, ?, ?)"
)
_PUT = (
    f"{_INSERT} ON CONFLICT (kind, name) DO UPDATE "
    "SET key_id = excluded.key_id, expires_at = excluded.expires_at, sealed = excluded.sealed"
)
_NEXT_KIND = sa.select(sa.func.min(records.c.kind)).where(records.c.kind > sa.bindparam("of"))


def read_record(
    statements: Statements, sealer: Sealer, kind: Kind[Content], name: str
) -> Content | None:
    for key_id, sealed, _ in statements.fetch(_SELECT, kind.name, name):
        return _open(sealer, kind, name, key_id, sealed)
    return None


def _open(sealer: Sealer, kind: Kind[Content], name: str, key_id: str, sealed: bytes) -> Content:
    try:
        return kind.unpack(sealer.open(key_id, str(RecordPlace(kind.name, name)), sealed))
    except KeyMissing as error:
        if kind is STATE:
            raise
        # The current key is at hand, so starting again would not find this one.
        raise Tampered(f"{error}; restore a backup") from None


class Transaction:
    def __init__(
        self, source: Statements | sa.Connection, sealer: Sealer, clock: StoreClock, padding: bytes
    ) -> None:
        self.statements = source if isinstance(source, Statements) else statements_on(source)
        self.sealer = sealer
        self._clock = clock
        self._padding = padding

    @property
    def connection(self) -> sa.Connection:
        return self.statements.connection

    def load_state(self, *, lock: bool) -> None:
        select = _SELECT + self.statements.for_update * lock
        if not (found := self.statements.fetch(select, STATE.name, "")):
            raise Tampered("the store has lost its state record; restore a backup")
        key_id, sealed, _ = found[0]
        self.begin_with(_open(self.sealer, STATE, "", key_id, sealed), key_id)

    def begin_with(self, state: State, key_id: str) -> None:
        self.state = state
        self.key_id = key_id
        self.machine_date = machine_date()
        self._saved_clock_s = state.clock_s
        self.clock_s = state.clock_s = self._clock.read(state.clock_s)

    @property
    def now(self) -> float:
        """The machine's date or, if it has lost that, the store's estimate."""
        return self.machine_date if self.machine_date >= EARLIEST_DATE else self.moment.date

    @cached_property
    def moment(self) -> Moment:
        calendar = Calendar() if self.state.date_offset_s is None else self.require(CALENDAR, "")
        date = self.machine_date
        calendar.observe(date, self.clock_s, self._saved_clock_s)
        if date < EARLIEST_DATE and calendar.origin:
            date = calendar.position(self.clock_s) - calendar.proved_lag_s
        return Moment(date, self.clock_s, calendar)

    def save_calendar(self) -> None:
        self.put(CALENDAR, "", self.moment.calendar)
        self.state.date_offset_s = self.machine_date - self.clock_s

    def save_state(self) -> None:
        offset_s = self.state.date_offset_s
        if offset_s is None or abs(self.machine_date - self.clock_s - offset_s) > TOLERANCE_S:
            self.save_calendar()
        self.put(STATE, "", self.state)

    def secret_for(self, purpose: str) -> bytes:
        return derive(self.state.secret, purpose.encode())

    def get(self, kind: Kind[Content], name: str) -> Content | None:
        return read_record(self.statements, self.sealer, kind, name)

    def get_many(self, kind: Kind[Content], names: Sequence[str]) -> Iterator[tuple[str, Content]]:
        """Those that exist."""
        for start in range(0, len(names), MOST_NAMES):
            some = names[start : start + MOST_NAMES]
            select = f"{_SELECT_MANY} ({', '.join('?' * len(some))})"
            for name, key_id, sealed in self.statements.fetch(select, kind.name, *some):
                yield name, _open(self.sealer, kind, name, key_id, sealed)

    def require(self, kind: Kind[Content], name: str) -> Content:
        if (content := self.get(kind, name)) is None:
            raise Tampered(f"a stored {kind.name} record is missing; restore a backup")
        return content

    def put(
        self, kind: Kind[Content], name: str, content: Content, expires_at: float | None = None
    ) -> None:
        """`expires_at` is the `first_look` of the content's expiry."""
        self.put_packed(RecordPlace(kind.name, name), kind.pack(content), expires_at)
        self._unmark(kind, name)

    def add(self, kind: Kind[Content], name: str, content: Content) -> None:
        """Like `put`, for a name that is known to be new."""
        self._write(_INSERT, RecordPlace(kind.name, name), kind.pack(content), None)
        self._unmark(kind, name)

    def delete(self, kind: Kind[Any], name: str) -> None:
        self.drop(RecordPlace(kind.name, name))
        if kind.lasting:
            self.put(DELETED, str(RecordPlace(kind.name, name)), None)

    def _unmark(self, kind: Kind[Any], name: str) -> None:
        if kind.lasting:
            self.delete(DELETED, str(RecordPlace(kind.name, name)))

    def was_deleted(self, place: RecordPlace) -> bool:
        return self.has(RecordPlace(DELETED.name, str(place)))

    def has(self, place: RecordPlace) -> bool:
        return bool(self.statements.fetch(_SELECT, *place))

    def drop(self, place: RecordPlace) -> None:
        """Delete a record of whatever kind, and leave no mark."""
        self.statements.write(_DELETE, *place)

    def get_packed(self, place: RecordPlace) -> tuple[bytes, float | None] | None:
        """The content of a record of whatever kind, and its `expires_at`."""
        for key_id, sealed, expires_at in self.statements.fetch(_SELECT, *place):
            return self.sealer.open(key_id, str(place), sealed), expires_at
        return None

    def put_packed(self, place: RecordPlace, packed: bytes, expires_at: float | None) -> None:
        self._write(_PUT, place, packed, expires_at)

    def places(self, prefix: str = "") -> list[RecordPlace]:
        """The records of every kind whose names start with `prefix`."""
        found, kind = [], ""
        # Kind by kind, so that the primary key's index serves.
        while kind := self.connection.scalar(_NEXT_KIND, {"of": kind}) or "":
            found += [RecordPlace(kind, name) for name in self.names(Kind(kind, None), prefix)]
        return found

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
                yield found.name, _open(self.sealer, kind, *found)
            except Tampered:
                log.error("a %s record is damaged, and is left out of a listing", kind.name)
                yield found.name, None

    def count(self, kind: Kind[Any]) -> int:
        query = sa.select(sa.func.count()).where(records.c.kind == kind.name)
        return self.connection.execute(query).scalar_one()

    def count_deleted(self, kind: Kind[Any]) -> int:
        """Of a lasting kind."""
        marks = sa.and_(records.c.name >= f"{kind.name}/", records.c.name < f"{kind.name}/z")
        query = sa.select(sa.func.count()).where(records.c.kind == DELETED.name, marks)
        return self.connection.execute(query).scalar_one()

    def due(self) -> list[RecordPlace]:
        """The records whose time may have come."""
        proved = self.moment.calendar.position(self.clock_s, proved=True)
        query = sa.select(records.c.kind, records.c.name).where(records.c.expires_at <= proved)
        return [RecordPlace(*row) for row in self.connection.execute(query)]

    def _write(self, sql: str, place: RecordPlace, packed: bytes, expires_at: float | None) -> None:
        sealed = self.sealer.seal(self.key_id, str(place), packed)
        self.statements.write(sql, *place, self.key_id, expires_at, self._padding, sealed)
