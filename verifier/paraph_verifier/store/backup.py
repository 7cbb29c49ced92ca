"""A backup is an SQLite store, whichever database it came from, so migrations apply to it too."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from paraph.errors import Fault, InputError
from paraph.files import private_file, sync_folder
from paraph_verifier.store import audit, people, schema
from paraph_verifier.store.database import Database, scratch_beside
from paraph_verifier.store.keyfile import Keys, key_id, read_keys, write_keys
from paraph_verifier.store.records import Transaction, place
from paraph_verifier.store.rotation import keep_only, retired_path
from paraph_verifier.store.sealing import Tampered
from paraph_verifier.store.store import Store

BATCH = 200

_enclosed_keys = sa.Table("enclosed_keys", sa.MetaData(), sa.Column("key", sa.LargeBinary))


class Summary(NamedTuple):
    users: int
    audit_records: int
    key_ids: list[str]
    problem: str | None


def back_up(store: Store, target: Path, actor: str, *, with_key: bool) -> Summary:
    """`target` appears only once it is whole and has been read back."""
    with store.writing() as transaction:
        reason = "with-key" if with_key else None
        audit.append(transaction, audit.Entry("backup", None, "done", reason, actor=actor))
    with scratch_beside(target) as draft:
        with closing(Database(draft)) as copy:
            with store.reading() as transaction:
                store.database.allow_long_work(transaction.connection)
                _copy(transaction.connection, copy)
            keys = store.sealer.reload()
            summary = _examine(Store(copy, lambda: keys))
            if with_key:
                with copy.writing() as connection:
                    _enclosed_keys.create(connection)
                    rows = [{"key": keys[name]} for name in summary.key_ids]
                    connection.execute(_enclosed_keys.insert(), rows)
        # Without a journal, the backup is one file and can be read from read-only media.
        with closing(sqlite3.connect(draft)) as finishing:
            finishing.execute("PRAGMA journal_mode = DELETE")
        draft.replace(target)
    sync_folder(target.parent)
    return summary


def restore(
    source: Path,
    target: Database,
    key_file: Path,
    given_keys: Sequence[Path],
    actor: str,
    *,
    accept_damage: bool = False,
) -> Summary:
    """Replace all that `target` holds. Nothing changes until the backup has been read whole."""
    with ExitStack() as stack:
        draft = stack.enter_context(scratch_beside(target.path or key_file))
        with source.open("rb") as original, private_file(draft) as duplicate:
            shutil.copyfileobj(original, duplicate)
        backup = stack.enter_context(closing(Database(draft)))
        known = [*key_file.parent.glob(retired_path(key_file, "*").name), *given_keys]
        keys = _keys_for(backup, source, [key_file, *known] if key_file.exists() else known)
        store = Store(backup, lambda: keys)
        summary = _examine(store)
        if summary.problem and not accept_damage:
            advice = "try an older backup, or pass --accept-damage to restore the rest"
            raise InputError(f"{source} is damaged: {summary.problem}; {advice}")
        with store.writing() as transaction:
            audit.append(transaction, audit.Entry("restore", None, "done", actor=actor))
        # Until the store is swapped, the key file must open both the old one and the new.
        write_keys(key_file, (keys | (read_keys(key_file) if key_file.exists() else {})).values())
        filling = target.replacement() if target.path else nullcontext(target)
        with store.reading() as transaction, filling as filled:
            _copy(transaction.connection, filled)
        keep_only(key_file, keys)
    return summary


def _keys_for(backup: Database, source: Path, key_files: Sequence[Path]) -> Keys:
    """Just the keys that the backup needs, the current one last."""
    try:
        if backup.revision() is None:
            raise Fault("it has no tables")
    except Fault as error:
        cause = str(error).rpartition(": ")[2]
        raise InputError(f"{source} is not a Paraph backup: {cause}") from None
    available = {name: key for path in key_files for name, key in read_keys(path).items()}
    with backup.migrating() as connection:
        if sa.inspect(connection).has_table(_enclosed_keys.name):
            available |= {key_id(key): key for key in connection.scalars(_enclosed_keys.select())}
        needed = _key_ids(connection)
    if missing := [name for name in needed if name not in available]:
        advice = "pass --key with the store.key of the machine and time that it was made at"
        raise InputError(f"{source} needs the store key {missing[0]}; {advice}")
    return {name: available[name] for name in needed}


def _key_ids(connection: sa.Connection) -> list[str]:
    column = schema.records.c
    current = connection.scalar(sa.select(column.key_id).where(column.kind == "state"))
    used = connection.scalars(sa.select(column.key_id).distinct())
    return sorted(used, key=lambda name: name == current)


def _examine(store: Store) -> Summary:
    with store.reading() as transaction:
        chain = audit.check(transaction)
        damaged = _count_damaged(transaction)
        problem = f"{damaged} records do not open" if damaged else chain.problem
        users = transaction.count(people.PERSON)
        return Summary(users, chain.records, _key_ids(transaction.connection), problem)


def _count_damaged(transaction: Transaction) -> int:
    damaged = 0
    for row in transaction.connection.execute(schema.records.select()):
        try:
            transaction.sealer.open(row.key_id, place(row.kind, row.name), row.sealed)
        except Tampered:
            damaged += 1
    return damaged


def _copy(source: sa.Connection, target: Database) -> None:
    with target.migrating() as connection:
        for table in schema.metadata.sorted_tables:
            connection.execute(table.delete())
            extra = {"padding": target.padding} if table is schema.records else {}
            rows = source.execute(table.select().execution_options(yield_per=BATCH))
            for batch in rows.mappings().partitions():
                connection.execute(table.insert(), [{**row, **extra} for row in batch])
