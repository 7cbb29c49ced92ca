"""Opening a store, and its transactions."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from paraph.errors import Fault
from paraph.places import Places
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.store.clock import StoreClock
from paraph_verifier.store.database import PASSWORD_FILE, Database
from paraph_verifier.store.keyfile import KEY_FILE, Keys, create_key_file, new_key, read_keys
from paraph_verifier.store.records import STATE, State, Transaction
from paraph_verifier.store.schema import REVISION
from paraph_verifier.store.sealing import Sealer


class Store:
    """Creates or migrates the schema as needed, and proves that the key fits."""

    def __init__(self, database: Database, load_keys: Callable[[], Keys]) -> None:
        self.database = database
        self.sealer = Sealer(load_keys)
        self._clock = StoreClock()
        if (revision := database.revision()) != REVISION:
            with database.migrating() as connection:
                transaction = self._transaction(connection)
                if revision is None and not transaction.count(STATE):
                    transaction.begin_with(State(new_key()), next(iter(self.sealer.keys)))
                    transaction.add(STATE, "", transaction.state)
        with self.reading():
            pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self.database.reading() as connection:
            transaction = self._transaction(connection)
            transaction.load_state(lock=False)
            yield transaction

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """Writers take turns, across all the verifiers of a site."""
        with self.database.writing() as connection:
            transaction = self._transaction(connection)
            transaction.load_state(lock=True)
            yield transaction
            transaction.put(STATE, "", transaction.state)

    def _transaction(self, connection: sa.Connection) -> Transaction:
        return Transaction(connection, self.sealer, self._clock, self.database.padding)


def key_path(places: Places) -> Path:
    return places.secret(KEY_FILE)


def database_of(places: Places, settings: VerifierSettings) -> Database:
    if settings.database is None:
        return Database(places.store)
    path = places.secret(PASSWORD_FILE)
    return Database(settings.database, path.read_text().rstrip("\n") if path.exists() else None)


def open_store(places: Places, settings: VerifierSettings, *, create: bool = False) -> Store:
    database, path = database_of(places, settings), key_path(places)
    if database.revision() is None:
        if database.path and database.path.exists():
            raise Fault(f"{database.name} is empty or not a store; restore a backup")
        if not create:
            raise Fault(f"there is no store at {database.name}; `paraph serve` makes one")
        if not path.exists():
            create_key_file(path)
        if database.path:
            with database.replacement() as fresh:
                Store(fresh, lambda: read_keys(path))
    return Store(database, lambda: read_keys(path))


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
