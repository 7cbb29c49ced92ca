"""Connections, transactions and migrations: all that differs between SQLite and PostgreSQL."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from paraph.errors import Fault
from paraph_verifier.store import postgresql
from paraph_verifier.store.schema import REVISION
from paraph_verifier.store.sealing import MustRestart
from paraph_verifier.store.statements import Statements, statements_on

BUSY_S = 5
PAGE_BYTES = 1024
JOURNAL_SUFFIXES = ("-wal", "-shm", "-journal")
_PRAGMAS = (
    f"page_size = {PAGE_BYTES}",
    "synchronous = FULL",
    "secure_delete = ON",
    "temp_store = MEMORY",
    "cache_size = -512",
)
_MIGRATION_LOCK = 0x70617261
_VERSION = sa.text("SELECT version_num FROM alembic_version")


class Damaged(Fault):
    """The file itself is unsound, as opposed to busy, full or out of reach."""


def is_damage(error: object) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    """`location` is the path of an SQLite file, or a `postgresql://` URL."""

    may_lock_others_out = False  # if that is the only way to read a file on a full disk

    def __init__(self, location: Path | str, password: str | None = None) -> None:
        self.path = location if isinstance(location, Path) else None
        if self.path:
            self.name = str(self.path)
            self._engine = self._sqlite_engine()
        else:
            parameters = postgresql.parameters(str(location), BUSY_S)
            self.name = postgresql.display_name(parameters)
            self._engine = postgresql.engine(parameters, password)
        # Threads queue here fairly, where SQLite would make them sleep and retry.
        self._writer = threading.Lock()
        self._inodes: dict[Path, int] = {}
        # SQLite zeroes the overflow pages of an erased row, but may leave copies of the row's
        # first bytes behind when it balances a tree. So those bytes are padding.
        self.padding = bytes(PAGE_BYTES if self.path else 0)

    def _sqlite_engine(self) -> sa.Engine:
        return sa.create_engine(
            "sqlite://",
            creator=self._open_file,
            poolclass=sa.QueuePool,
            pool_size=8,
            pool_use_lifo=True,
            hide_parameters=True,
        )

    def _open_file(self, *first_pragmas: str) -> sqlite3.Connection:
        assert self.path
        # `mode=rw`: a store that has vanished must be an error, not a new empty file.
        connection = sqlite3.connect(
            f"{self.path.absolute().as_uri()}?mode=rw",
            uri=True,
            timeout=BUSY_S,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            for pragma in (*first_pragmas, *_PRAGMAS):
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error as error:
            connection.close()
            is_full = error.sqlite_errorname == "SQLITE_IOERR_SHMSIZE"
            if first_pragmas or not (is_full and self.may_lock_others_out):
                raise
            # The disk has no room for the journal's index, so nobody else has the file open.
            return self._open_file("locking_mode = EXCLUSIVE")
        return connection

    def close(self) -> None:
        self._inodes = {}
        self._engine.dispose()

    def stay_in_place(self) -> None:
        """From now on, fail if the file or its journal is moved, deleted or replaced.

        SQLite would go on writing to files that the next start does not find.
        """
        if self.path:
            with self._connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                connection.execute(_VERSION).all()  # opens the journal
            files = (self.path, Path(f"{self.path.resolve()}-wal"))
            self._inodes = {file: file.stat().st_ino for file in files if file.exists()}

    def _check_in_place(self, connection: sa.Connection) -> None:
        for file, inode in self._inodes.items():
            try:
                is_in_place = file.stat().st_ino == inode
            except FileNotFoundError:
                is_in_place = False
            if not is_in_place:
                # Save what was acknowledged, while both files are still open.
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                raise MustRestart(f"{file} was moved, deleted or replaced while it was in use")

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self.snapshot() as statements:
            yield statements.connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self.change() as statements:
            yield statements.connection

    @contextmanager
    def session(self) -> Iterator[Statements]:
        """With no transaction, so it serves for one reading statement."""
        with self._connect() as connection:
            self._check_in_place(connection)
            yield statements_on(connection)

    @contextmanager
    def snapshot(self) -> Iterator[Statements]:
        """All that is read in it is consistent."""
        with self.session() as statements:
            statements.write("BEGIN" if self.path else "BEGIN ISOLATION LEVEL REPEATABLE READ")
            yield statements
            if not self.path:  # quicker than leaving it to the pool
                statements.fetch("ROLLBACK")

    @contextmanager
    def change(self) -> Iterator[Statements]:
        """Once the block has ended without an error, its changes are on disk."""
        if not self._writer.acquire(timeout=2 * BUSY_S):
            raise Fault(f"the store {self.name} is too busy; try again")
        try:
            with self.session() as statements:
                statements.write("BEGIN IMMEDIATE" if self.path else "BEGIN")
                yield statements
                statements.commit()
                if self.path:
                    self._check_in_place(statements.connection)
        finally:
            self._writer.release()

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (sa.exc.SQLAlchemyError, sqlite3.Error) as error:
            original = getattr(error, "orig", None) or error
            cause = str(original).partition("\n")[0]
            kind = Damaged if is_damage(original) else Fault
            raise kind(f"the store {self.name} failed: {cause}") from None

    def allow_long_work(self, connection: sa.Connection) -> None:
        """Lift the time limits that keep one frozen verifier from blocking a site."""
        if not self.path:
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            connection.exec_driver_sql("SET LOCAL statement_timeout = 0")

    def shut_others_out(self) -> None:
        """Until `close`, no verifier on any host can use this PostgreSQL database."""
        take = sa.select(sa.func.pg_try_advisory_lock(postgresql.USE_LOCK))
        for _ in range(20):  # the server takes a moment to notice one that has just stopped
            with self.reading() as connection:
                if connection.scalar(take):
                    return
            time.sleep(0.05)
        advice = "stop every verifier of the site, restore, and start them again"
        raise Fault(f"a verifier is running on {self.name}; {advice}")

    def revision(self) -> str | None:
        """None where there is no store yet."""
        if self.path and not self._file_exists():
            return None
        with self.reading() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            found: str | None = connection.scalar(_VERSION)
            return found

    def _file_exists(self) -> bool:
        return bool(self.path and self.path.exists())

    def refuse_newer(self, revision: str | None) -> None:
        if revision is not None and revision > REVISION:
            advice = "upgrade Paraph; the store was not touched"
            raise Fault(f"{self.name} is from a newer Paraph (schema {revision}); {advice}")

    @contextmanager
    def migrating(self, revision: str = REVISION) -> Iterator[sa.Connection]:
        """A writing transaction in which the schema has been created or brought up to date."""
        from alembic import command
        from alembic.config import Config

        self.refuse_newer(found := self.revision())
        config = Config()
        config.set_main_option("script_location", f"{__package__}:migrations")
        with self.writing() as connection:
            self.allow_long_work(connection)
            if not self.path:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
                encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
                if found is None and encoding not in ("UTF8", "SQL_ASCII"):
                    advice = "create it with ENCODING 'UTF8'"
                    raise Fault(f"{self.name} is in {encoding}, which lacks most scripts; {advice}")
            config.attributes["connection"] = connection
            command.upgrade(config, revision)
            yield connection

    def scrub(self) -> bool:
        """Empty SQLite's journal of old page images. False while a long reader prevents it."""
        if not self.path:
            return True
        with self._writer, self._connect() as connection:
            connection.exec_driver_sql("PRAGMA busy_timeout = 200")  # doors wait meanwhile
            try:
                return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_S * 1000}")
