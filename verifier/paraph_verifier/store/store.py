"""Opening a store, and its transactions."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import Self

from paraph.errors import Fault
from paraph.files import sync_folder, write_private
from paraph.places import DATABASE_PASSWORD, STORE_KEY, Places
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.store import audit
from paraph_verifier.store.clock import Calendar, StoreClock
from paraph_verifier.store.database import Database
from paraph_verifier.store.draft import DraftDatabase
from paraph_verifier.store.keyfile import StoreKeys, create_key_file, new_key, read_keys
from paraph_verifier.store.records import (
    CALENDAR,
    STATE,
    Content,
    Kind,
    State,
    Transaction,
    read_record,
)
from paraph_verifier.store.schema import REVISION
from paraph_verifier.store.sealing import MustRestart, Sealer
from paraph_verifier.store.statements import Statements, statements_on


class Store:
    """Creates or migrates the schema as needed, and proves that the key fits."""

    def __init__(self, database: Database, load_keys: Callable[[], StoreKeys]) -> None:
        self.database = database
        self.sealer = Sealer(load_keys)
        self._clock = StoreClock()
        if (revision := database.revision()) != REVISION:
            with database.migrating() as connection:
                statements = statements_on(connection)
                self._set_up(self._transaction(statements), is_new=revision is None)
                statements.commit()
        with database.snapshot() as statements:
            transaction = self._transaction(statements)
            transaction.load_state(lock=False)
            self._secret = transaction.state.secret

    def _set_up(self, transaction: Transaction, *, is_new: bool) -> None:
        if is_new and not transaction.count(STATE):
            transaction.begin_with(State(new_key()), next(iter(self.sealer.keys)))
        else:
            transaction.load_state(lock=True)
            if transaction.state.date_offset_s is None:
                _convert_from_0001(transaction)
        transaction.save_state()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def get(self, kind: Kind[Content], name: str) -> Content | None:
        """One record alone, which is quicker than a transaction."""
        with self.database.session() as statements:
            return read_record(statements, self.sealer, kind, name)

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self.database.snapshot() as statements:
            yield self._begin(statements, lock=False)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """Writers take turns, across all the verifiers of a site."""
        with self.database.change() as statements:
            transaction = self._begin(statements, lock=True)
            yield transaction
            transaction.save_state()

    def _begin(self, statements: Statements, *, lock: bool) -> Transaction:
        transaction = self._transaction(statements)
        transaction.load_state(lock=lock)
        if transaction.state.secret != self._secret:
            raise MustRestart(f"{self.database.name} now holds another store")
        return transaction

    def _transaction(self, statements: Statements) -> Transaction:
        return Transaction(statements, self.sealer, self._clock, self.database.padding)


def _convert_from_0001(transaction: Transaction) -> None:
    """The trail tells how the date has moved, so that a wrong one today is not taken on trust."""
    calendar = Calendar()
    audit.replay_dates(transaction, calendar, 0.0)
    # Expiries of that schema are bare dates, which the latest records' dates fit best.
    calendar.prove_lag(transaction.clock_s)
    transaction.put(CALENDAR, "", calendar)
    transaction.state.date_offset_s = calendar.position(0.0)
    transaction.state.marks_since_serial = transaction.state.audit_head.serial
    transaction.save_calendar()


def key_path(places: Places) -> Path:
    return places.secret(STORE_KEY)


def database_of(
    places: Places, settings: VerifierSettings, fallback_password: bytes | None = None
) -> Database:
    if settings.database is None:
        return Database(places.store)
    path = places.secret(DATABASE_PASSWORD)
    password = path.read_bytes() if path.exists() else fallback_password
    return Database(settings.database, password.decode().rstrip("\r\n") if password else None)


def create_key(places: Places) -> None:
    """A new key comes with leave to make one new store, at the verifier's first start."""
    places.state.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_private(places.first_start, b"", replace=True)
    create_key_file(key_path(places))


def end_first_start(places: Places) -> None:
    if places.first_start.exists():
        places.first_start.unlink()
        sync_folder(places.state)


def no_store(places: Places, database: Database) -> Fault:
    if database.path and database.path.exists():
        return Fault(f"{database.name} is empty or not a store; run `paraph restore`")
    if places.first_start.exists() or not key_path(places).exists():
        return Fault(f"there is no store at {database.name}; `paraph serve` makes one")
    return Fault(
        f"the store {database.name} is gone, though its key is here; put it back, or run "
        f"`paraph restore`. To start with nobody enrolled, move {places.config / STORE_KEY} "
        "away and, under systemd, run `paraph install --new-key`"
    )


def open_store(places: Places, settings: VerifierSettings, *, create: bool = False) -> Store:
    """With `create`, a store is made if there has never been one for this key."""
    path = key_path(places)
    with ExitStack() as on_failure:
        database = on_failure.enter_context(closing(database_of(places, settings)))
        if database.revision() is None:
            has_had_one = path.exists() and not places.first_start.exists()
            if not create or has_had_one or (database.path and database.path.exists()):
                raise no_store(places, database)
            if not path.exists():
                create_key(places)
            if database.path:
                with closing(DraftDatabase(places.state)) as fresh:
                    Store(fresh, lambda: read_keys(path))
                    fresh.replace(database)
        store = Store(database, lambda: read_keys(path))
        database.stay_in_place()
        end_first_start(places)
        on_failure.pop_all()
    return store


def sole_use_of_key(places: Places) -> AbstractContextManager[None]:
    lock = key_path(places).with_suffix(".lock")
    return sole_use(lock, "a rotation or a restore is under way; wait for it to end")


@contextmanager
def sole_use(path: Path, complaint: str) -> Iterator[None]:
    """Hold a lock on a folder or a lock file, which the kernel drops when the process dies."""
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Fault(complaint) from None
        yield
    finally:
        os.close(descriptor)
