"""Rotating the store key while verifiers run. Any step may be interrupted and run again."""

from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from paraph.errors import InputError
from paraph_verifier.store import audit
from paraph_verifier.store.keyfile import StoreKeys, keep_only, new_key, read_keys, write_keys
from paraph_verifier.store.records import RecordPlace, Transaction
from paraph_verifier.store.schema import records
from paraph_verifier.store.sealing import KeyMissing, Tampered
from paraph_verifier.store.store import Store

BATCH = 100  # doors wait while one batch is sealed anew


class Rotation(NamedTuple):
    key_id: str
    retired: list[Path]
    damaged_records: int


def prepare(store: Store, key_file: Path) -> str:
    """Put the next key into the file, unless it is there already, and return its id."""
    _finish(store, key_file)
    return _next_key_id(key_file)


def rotate(store: Store, key_file: Path, actor: str) -> Rotation:
    """Finish an interrupted rotation if there is one, and else make a new one."""
    earlier, was_interrupted = _finish(store, key_file)
    if was_interrupted:
        return earlier
    if not store.database.path and len(read_keys(key_file)) == 1:
        advice = "run `paraph keys rotate --prepare`, and copy the key file to each first"
        raise InputError(f"other verifiers may share this store; {advice}")
    new_id = _next_key_id(key_file)
    with store.writing() as transaction:
        transaction.key_id, transaction.state.is_rotating = new_id, True
        audit.append(transaction, audit.Entry("rotate-key", None, "done", actor=actor))
    done, _ = _finish(store, key_file)
    return done._replace(retired=earlier.retired + done.retired)


def from_current_on(keys: StoreKeys, current_id: str) -> StoreKeys:
    """The current key, and the next one if it has been prepared."""
    return dict(dropwhile(lambda item: item[0] != current_id, keys.items()))


def _next_key_id(key_file: Path) -> str:
    keys = read_keys(key_file)
    if len(keys) == 1:
        write_keys(key_file, [*keys.values(), new_key()])
    return list(read_keys(key_file))[-1]


def _finish(store: Store, key_file: Path) -> tuple[Rotation, bool]:
    """Leave nothing under a former key, and tell whether a rotation was under way.

    A former key is also retired from the file of a host that missed the last copy.
    """
    resealed, damaged = seal_anew(store)
    with store.reading() as transaction:
        key_id, is_rotating = transaction.key_id, transaction.state.is_rotating
    store.database.scrub()
    retired = keep_only(key_file, from_current_on(read_keys(key_file), key_id))
    if is_rotating:
        with store.writing() as transaction:
            transaction.state.is_rotating = False
    return Rotation(key_id, retired, damaged), is_rotating or resealed > 0


def seal_anew(store: Store) -> tuple[int, int]:
    """Bring every record under the current key. Returns how many were, and how many won't open."""
    with store.reading() as transaction:
        query = sa.select(records.c.kind, records.c.name)
        query = query.where(records.c.key_id != transaction.key_id)
        places = [RecordPlace(*row) for row in transaction.connection.execute(query)]
    damaged = 0
    for start in range(0, len(places), BATCH):
        with store.writing() as transaction:
            damaged += sum(not _seal(transaction, place) for place in places[start : start + BATCH])
    return len(places) - damaged, damaged


def _seal(transaction: Transaction, place: RecordPlace) -> bool:
    try:
        if found := transaction.get_packed(place):
            transaction.put_packed(place, *found)
    except (Tampered, KeyMissing):
        return False
    return True
