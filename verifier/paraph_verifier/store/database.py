"""Connections, transactions and migrations: all that differs between SQLite and PostgreSQL."""

import os
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from paraph.errors import Fault, InputError, missing_extra
from paraph.files import sync_folder
from paraph_verifier.store.schema import REVISION

BUSY_S = 5
PAGE_BYTES = 1024
PASSWORD_FILE = "database.password"
_PRAGMAS = ("synchronous = FULL", "secure_delete = ON", "temp_store = MEMORY", "cache_size = -512")
_MIGRATION_LOCK = 0x70617261
_VERSION = sa.text("SELECT version_num FROM alembic_version")


class Database:
    """`location` is the path of an SQLite file, or a `postgresql://` URL."""

    def __init__(self, location: Path | str, password: str | None = None) -> None:
        self.path = location if isinstance(location, Path) else None
        self._engine = (
            _sqlite_engine(self.path) if self.path else _postgres_engine(str(location), password)
        )
        self.name = str(self.path or self._engine.url.set(drivername="postgresql", query={}))
        # Threads queue here fairly, where SQLite would make them sleep and retry.
        self._writer = threading.Lock()
        # SQLite zeroes the overflow pages of an erased row, but may leave copies of the row's
        # first bytes behind when it balances a tree. So those bytes are padding.
        self.padding = bytes(PAGE_BYTES if self.path else 0)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One consistent snapshot."""
        with self._connect() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """Once the block has ended without an error, its changes are on disk."""
        if not self._writer.acquire(timeout=2 * BUSY_S):
            raise Fault(f"the store {self.name} is too busy; try again")
        try:
            with self._connect() as connection:
                if self.path:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
                connection.commit()
        finally:
            self._writer.release()

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except sa.exc.SQLAlchemyError as error:
            cause = str(getattr(error, "orig", None) or error).partition("\n")[0]
            raise Fault(f"the store {self.name} failed: {cause}") from None

    def allow_long_work(self, connection: sa.Connection) -> None:
        """Lift the time limits that keep one frozen verifier from blocking a site."""
        if not self.path:
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")

    def revision(self) -> str | None:
        """None where there is no store yet."""
        if self.path and not self.path.exists():
            return None
        with self.reading() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            found: str | None = connection.scalar(_VERSION)
            return found

    @contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        """A writing transaction in which the schema has been created or brought up to date."""
        from alembic import command
        from alembic.config import Config

        if (found := self.revision()) is not None and found > REVISION:
            advice = "upgrade Paraph; the store was not touched"
            raise Fault(f"{self.name} is from a newer Paraph (schema {found}); {advice}")
        if self.path and found is None:
            self._create_file(self.path)
        config = Config()
        config.set_main_option("script_location", f"{__package__}:migrations")
        with self.writing() as connection:
            self.allow_long_work(connection)
            if not self.path:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            yield connection

    def _create_file(self, path: Path) -> None:
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        with self._connect() as connection:
            connection.exec_driver_sql(f"PRAGMA page_size = {PAGE_BYTES}")
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    @contextmanager
    def replacement(self) -> Iterator["Database"]:
        """An empty SQLite file which, once filled, takes this one's place in one step."""
        assert self.path
        with scratch_beside(self.path) as draft:
            with closing(Database(draft)) as fresh:
                yield fresh
            owner = self.path.parent.stat()
            with suppress(PermissionError):
                os.chown(draft, owner.st_uid, owner.st_gid, follow_symlinks=False)
            with suppress(Fault):  # it may well be too damaged to open
                self.scrub()
            self.close()
            for suffix in ("-wal", "-shm"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)
            draft.replace(self.path)
        sync_folder(self.path.parent)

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


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".paraph-") as folder:
        yield Path(folder, "store.db")


def _sqlite_engine(path: Path) -> sa.Engine:
    def connect() -> sqlite3.Connection:
        # `mode=rw`: a store that has vanished must be an error, not a new empty file.
        connection = sqlite3.connect(
            f"{path.absolute().as_uri()}?mode=rw",
            uri=True,
            timeout=BUSY_S,
            isolation_level=None,
            check_same_thread=False,
        )
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    return sa.create_engine(
        "sqlite://",
        creator=connect,
        poolclass=sa.QueuePool,
        pool_size=8,
        pool_use_lifo=True,
        hide_parameters=True,
    )


def _postgres_engine(location: str, password: str | None) -> sa.Engine:
    if not location.startswith(("postgresql://", "postgres://")):
        raise InputError("`verifier.database` must be a postgresql:// URL; leave it out for SQLite")
    options = {
        "lock_timeout": BUSY_S * 1000,
        "idle_in_transaction_session_timeout": 3000,
        "default_transaction_isolation": r"read\ committed",
    }
    try:
        url = sa.make_url(location)
    except (ValueError, sa.exc.ArgumentError):
        raise InputError("`verifier.database` is not a valid URL") from None
    if url.password or "password" in url.query:
        advice = f"put it in the file {PASSWORD_FILE} beside the settings, with mode 600"
        raise InputError(f"every user can read a password in `verifier.database`; {advice}")
    try:
        return sa.create_engine(
            url.set(drivername="postgresql+psycopg", password=password),
            pool_size=8,
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args={
                "connect_timeout": 3,
                "tcp_user_timeout": BUSY_S * 1000,
                "keepalives_idle": 2,
                "keepalives_interval": 1,
                "options": " ".join(f"-c {name}={value}" for name, value in options.items()),
            },
        )
    except ImportError:
        raise missing_extra("postgres", "PostgreSQL") from None
