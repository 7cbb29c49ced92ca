"""An SQLite store that has no name until it is whole, so that a kill leaves nothing behind."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from paraph.errors import Fault
from paraph.files import private_file, remove_drafts
from paraph_verifier.store.database import JOURNAL_SUFFIXES, Damaged, Database, is_damage
from paraph_verifier.store.schema import REVISION, metadata, records

BATCH = 200
CHUNK_BYTES = 1 << 20
LAST_ROWID = 2**62

Row = Sequence[Any]  # the values of a table's `_copied` columns


class DraftDatabase(Database):
    """It takes room on the disk of `folder`, and has one transaction at a time."""

    def __init__(self, folder: Path) -> None:
        self._descriptor, name = tempfile.mkstemp(dir=folder, prefix="paraph-draft-")
        self.path = Path(name)
        try:
            self._connection = self._open_file("journal_mode = MEMORY")
            self._connection.execute("PRAGMA synchronous = OFF")
        finally:
            self.path.unlink()
        super().__init__(self.path)
        self.name = f"being written in {folder}"
        self.is_partial = False

    def _sqlite_engine(self) -> sa.Engine:
        return sa.create_engine(
            "sqlite://",
            creator=lambda: self._connection,
            poolclass=sa.StaticPool,
            hide_parameters=True,
        )

    def _file_exists(self) -> bool:
        return True

    def close(self) -> None:
        super().close()
        self._connection.close()
        os.close(self._descriptor)

    def fill_from(self, source: Database, *, for_backup: bool = False) -> None:
        """Copy one snapshot. Of a damaged file, copy all that can still be read.

        A backup goes without the indexes, since a restore copies its rows to a new draft.
        """
        with (
            self._filling(source, for_backup) as tables,
            suppress(Damaged),
            source.reading() as connection,
        ):
            source.allow_long_work(connection)
            for table in tables:
                read = self._salvaged_rows if source.path else _rows
                self._insert(table, read(connection, table))

    def back_up_sound_file(self, source: Database) -> None:
        """`fill_from` within SQLite: much quicker, but damage is copied or raises a `Fault`."""
        assert source.path
        with self._filling(source, for_backup=True) as tables:
            pass
        with self.session() as statements:
            statements.write("ATTACH ? AS source", f"{source.path.absolute().as_uri()}?mode=rw")
            statements.write("BEGIN")  # not IMMEDIATE, which would lock the source
            for table in tables:
                names = ", ".join(table.columns.keys())
                statements.write(f"INSERT INTO main.{table} SELECT {names} FROM source.{table}")
            statements.commit()
            statements.write("DETACH source")
        with self.reading() as copy:
            # No seal covers this column, and a restore would refuse a value of another type.
            odd = sa.func.typeof(records.c.expires_at).not_in(("real", "null"))
            if copy.scalar(sa.select(sa.func.count()).where(odd)):
                raise Damaged(f"{source.name} is damaged")

    @contextmanager
    def _filling(self, source: Database, for_backup: bool) -> Iterator[list[sa.Table]]:
        """The empty tables of the source's revision. Indexes are quicker made afterwards."""
        try:
            revision = source.revision() or REVISION
        except Damaged:
            revision, self.is_partial = REVISION, True
        source.refuse_newer(revision)
        with self.migrating(revision) as target:
            tables = [
                sa.Table(name, sa.MetaData(), autoload_with=target) for name in metadata.tables
            ]
            indexes = [index for table in tables for index in table.indexes]
            for index in indexes:
                index.drop(target)
            yield tables
            for index in () if for_backup else indexes:
                index.create(target)

    def _insert(self, table: sa.Table, rows: Iterator[Row]) -> None:
        names, padding = table.columns.keys(), f"zeroblob({len(self.padding)})"
        values = ", ".join(padding if name == "padding" else "?" for name in names)
        # Damage can double a row.
        self._connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({values})", rows)

    def _salvaged_rows(self, source: sa.Connection, table: sa.Table) -> Iterator[Row]:
        file: Any = source.connection.driver_connection
        file.text_factory = lambda text: text.decode(errors="replace").replace("\0", "")
        columns = _copied(table)
        names = [column.name for column in columns]
        types = [c.type.python_type | (None if c.nullable else c.type.python_type) for c in columns]
        select = f"SELECT rowid, {', '.join(names)} FROM {table.name} WHERE rowid > ? LIMIT ?"
        after, limit, failures = 0, BATCH, 0
        while after < LAST_ROWID:
            try:
                batch = file.execute(select, (after, limit)).fetchall()
            except sqlite3.Error as error:
                if not is_damage(error) and error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                    raise
                # Go on row by row, and past the bad pages in growing steps.
                self.is_partial, failures = True, failures + (limit == 1)
                after, limit = after + (int(1.02**failures) if limit == 1 else 0), 1
                continue
            if not batch:
                return
            for _, *values in batch:
                if all(map(isinstance, values, types)):
                    yield values
                else:
                    self.is_partial = True
            after, failures = max(after + 1, batch[-1][0]), 0
            limit = min(2 * limit, BATCH)

    def save_as(self, path: Path) -> None:
        """Take the place of `path` and its journals in one step. The draft is used up."""
        remove_drafts(path)
        with private_file(path, replace=True) as stream:
            # From the end, giving back the room as it goes.
            size = os.fstat(self._descriptor).st_size
            for start in reversed(range(0, size, CHUNK_BYTES)):
                stream.seek(start)
                stream.write(os.pread(self._descriptor, CHUNK_BYTES, start))
                os.ftruncate(self._descriptor, start)
            stream.flush()
            os.fsync(stream.fileno())
            for suffix in JOURNAL_SUFFIXES:
                Path(f"{path}{suffix}").unlink(missing_ok=True)

    def replace(self, target: Database) -> None:
        """Become all that `target` holds, in one step."""
        if target.path:
            with suppress(Fault):  # it may well be too damaged to open
                target.scrub()
            target.close()
            path = target.path.resolve()
            self.save_as(path)
            with suppress(PermissionError):
                os.chown(path, path.parent.stat().st_uid, path.parent.stat().st_gid)
            return
        with self.reading() as source, target.migrating() as connection:
            for table in metadata.sorted_tables:
                connection.execute(table.delete())
                _upload(connection, table, _rows(source, table), target.padding)


def _copied(table: sa.Table) -> list[sa.Column[Any]]:
    """Each database has its own padding."""
    return [column for column in table.columns if column.name != "padding"]


def _rows(source: sa.Connection, table: sa.Table) -> Iterator[Row]:
    query = sa.select(*_copied(table)).execution_options(yield_per=BATCH)
    return map(tuple, chain.from_iterable(source.execute(query).partitions()))


def _upload(target: sa.Connection, table: sa.Table, rows: Iterator[Row], padding: bytes) -> None:
    names = [column.name for column in _copied(table)]
    extra = {"padding": padding} if "padding" in table.c else {}
    while batch := [dict(zip(names, row, strict=True)) | extra for row in islice(rows, BATCH)]:
        target.execute(table.insert(), batch)
