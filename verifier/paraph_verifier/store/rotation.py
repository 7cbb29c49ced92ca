"""Rotating the store key while verifiers run. Any step may be interrupted and run again."""

from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from paraph_verifier.store import audit
from paraph_verifier.store.keyfile import new_key, read_keys, write_keys
from paraph_verifier.store.records import Transaction, place
from paraph_verifier.store.schema import records
from paraph_verifier.store.sealing import Tampered
from paraph_verifier.store.store import Store

BATCH = 100  # doors wait while one batch is sealed anew


class Rotation(NamedTuple):
    key_id: str
    retired: list[Path]
    damaged_records: int


def retired_path(key_file: Path, key_id: str) -> Path:
    return key_file.with_name(f"{key_file.name}.retired-{key_id}")


def prepare(key_file: Path) -> str:
    """Put the next key into the file, unless it is there already, and return its id."""
    keys = read_keys(key_file)
    if len(keys) == 1:
        write_keys(key_file, [*keys.values(), new_key()])
    return list(read_keys(key_file))[-1]


def rotate(store: Store, key_file: Path, actor: str) -> Rotation:
    new_id = prepare(key_file)
    with store.writing() as transaction:
        if transaction.key_id != new_id:
            transaction.key_id = new_id
            audit.append(transaction, audit.Entry("rotate-key", None, "done", actor=actor))
    damaged = 0
    after: tuple[str, str] | None = ("", "")
    while after:
        with store.writing() as transaction:
            after, skipped = _seal_anew(transaction, after)
        damaged += skipped
    store.database.scrub()
    keys = read_keys(key_file)
    return Rotation(new_id, keep_only(key_file, {new_id: keys[new_id]}), damaged)


def keep_only(key_file: Path, kept: dict[str, bytes]) -> list[Path]:
    """Move every other key to a file of its own, since older backups still need it."""
    retired = []
    for key_id, key in read_keys(key_file).items():
        if key_id not in kept:
            retired.append(retired_path(key_file, key_id))
            write_keys(retired[-1], [key])
    write_keys(key_file, kept.values())
    return retired


def _seal_anew(
    transaction: Transaction, after: tuple[str, str]
) -> tuple[tuple[str, str] | None, int]:
    """One batch. Returns where the next one starts, and how many records would not open."""
    kind, name, sealer = records.c.kind, records.c.name, transaction.sealer
    query = sa.select(kind, name, records.c.key_id, records.c.sealed)
    query = query.where(sa.tuple_(kind, name) > after, records.c.key_id != transaction.key_id)
    rows = transaction.connection.execute(query.order_by(kind, name).limit(BATCH)).all()
    damaged = 0
    for row in rows:
        try:
            content = sealer.open(row.key_id, place(row.kind, row.name), row.sealed)
        except Tampered:
            damaged += 1
            continue
        sealed = sealer.seal(transaction.key_id, place(row.kind, row.name), content)
        update = records.update().where(kind == row.kind, name == row.name)
        transaction.connection.execute(update.values(key_id=transaction.key_id, sealed=sealed))
    return ((rows[-1].kind, rows[-1].name) if rows else None), damaged
