"""Typed, sealed records within one transaction."""

import logging
import zlib
from collections.abc import Iterator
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

log = logging.getLogger(__name__)

Content = TypeVar("Content")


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

# Built once: SQLAlchemy takes longer to build a statement than SQLite to run it.
_ONE = sa.and_(records.c.kind == sa.bindparam("of"), records.c.name == sa.bindparam("called"))
_SELECT = sa.select(records.c.key_id, records.c.sealed).where(_ONE)
_LOCK = _SELECT.with_for_update()
_UPDATE = records.update().where(_ONE)
_INSERT = records.insert()
_DELETE = records.delete().where(_ONE)
_NEXT_KIND = sa.select(sa.func.min(records.c.kind)).where(records.c.kind > sa.bindparam("of"))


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
        found = self.connection.execute(_SELECT, {"of": kind.name, "called": name}).first()
        return None if found is None else self._open(kind, name, found)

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
        place = RecordPlace(kind.name, name)
        self._insert(place, self._row(place, kind.pack(content), None))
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
        return self.connection.execute(_SELECT, _one(place)).first() is not None

    def drop(self, place: RecordPlace) -> None:
        """Delete a record of whatever kind, and leave no mark."""
        self.connection.execute(_DELETE, _one(place))

    def get_packed(self, place: RecordPlace) -> tuple[bytes, float | None] | None:
        """The content of a record of whatever kind, and its `expires_at`."""
        query = _SELECT.add_columns(records.c.expires_at)
        if (found := self.connection.execute(query, _one(place)).first()) is None:
            return None
        return self.sealer.open(found.key_id, str(place), found.sealed), found.expires_at

    def put_packed(self, place: RecordPlace, packed: bytes, expires_at: float | None) -> None:
        row = self._row(place, packed, expires_at)
        if not self.connection.execute(_UPDATE, _one(place) | row).rowcount:
            self._insert(place, row)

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
                yield found.name, self._open(kind, found.name, found)
            except Tampered:
                log.error("a %s record is damaged, and is left out of a listing", kind.name)
                yield found.name, None

    def count(self, kind: Kind[Any]) -> int:
        query = sa.select(sa.func.count()).where(records.c.kind == kind.name)
        return self.connection.execute(query).scalar_one()

    def due(self) -> list[RecordPlace]:
        """The records whose time may have come."""
        proved = self.moment.calendar.position(self.clock_s, proved=True)
        query = sa.select(records.c.kind, records.c.name).where(records.c.expires_at <= proved)
        return [RecordPlace(*row) for row in self.connection.execute(query)]

    def _open(self, kind: Kind[Content], name: str, found: Any) -> Content:
        place = str(RecordPlace(kind.name, name))
        try:
            return kind.unpack(self.sealer.open(found.key_id, place, found.sealed))
        except KeyMissing as error:
            if kind is STATE:
                raise
            # The current key is at hand, so starting again would not find this one.
            raise Tampered(f"{error}; restore a backup") from None

    def _row(
        self, place: RecordPlace, packed: bytes, expires_at: float | None
    ) -> dict[str, object]:
        sealed = self.sealer.seal(self.key_id, str(place), packed)
        return {"key_id": self.key_id, "sealed": sealed, "expires_at": expires_at}

    def _insert(self, place: RecordPlace, row: dict[str, object]) -> None:
        self.connection.execute(_INSERT, {**place._asdict(), "padding": self._padding, **row})


def _one(place: RecordPlace) -> dict[str, object]:
    return {"of": place.kind, "called": place.name}
