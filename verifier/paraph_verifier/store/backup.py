"""A backup is an SQLite store, whichever database it came from, so migrations apply to it too."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from paraph.errors import Fault, InputError
from paraph.places import Places
from paraph.settings import Settings
from paraph_verifier.store import audit, enclosures
from paraph_verifier.store.database import JOURNAL_SUFFIXES, Database
from paraph_verifier.store.draft import DraftDatabase
from paraph_verifier.store.integrity import Summary, examine
from paraph_verifier.store.keyfile import read_keys
from paraph_verifier.store.schema import REVISION
from paraph_verifier.store.store import Store, database_of, key_path, no_store

enclosed_keys = sa.Table("enclosed_keys", sa.MetaData(), sa.Column("key", sa.LargeBinary))
_SQLITE_HEADER = b"SQLite format 3\0"
_JOURNAL_MODE_AT, _WAL = 18, b"\2"


class Backup(NamedTuple):
    """`unrecorded` says why the audit trail has no record of it."""

    file: Path
    summary: Summary
    enclosed: list[str]
    unrecorded: str | None


def check_target(target: Path) -> None:
    """A backup replaces nothing but an earlier backup."""
    if target.name.endswith(JOURNAL_SUFFIXES):
        raise InputError(f"SQLite would take {target} for a journal; choose another name")
    if not target.exists():
        return
    head = b"\0"
    if target.is_file():
        with target.open("rb") as stream:
            head = stream.read(_JOURNAL_MODE_AT + 1)
    if head and (not head.startswith(_SQLITE_HEADER) or head[_JOURNAL_MODE_AT:] == _WAL):
        raise InputError(f"{target} exists and is not a backup; choose another name")


def back_up(
    places: Places, settings: Settings, target: Path, actor: str, *, with_key: bool
) -> Backup:
    """The file appears only once it is whole and has been read back.

    The copy of a damaged store gets another name, so that it never replaces a good backup.
    """
    check_target(target)
    target, key_file = target.resolve(), key_path(places)
    with closing(database_of(places, settings.verifier)) as database, ExitStack() as drafts:
        database.may_lock_others_out = True
        if (revision := database.revision()) is None:
            raise no_store(places, database)
        files = enclosures.gather(places, settings)

        def copy(fill: Callable[[DraftDatabase, Database], None]) -> tuple[DraftDatabase, Summary]:
            drafts.close()
            draft = drafts.enter_context(closing(DraftDatabase(target.parent)))
            keys = read_keys(key_file)
            fill(draft, database)
            keys |= read_keys(key_file)  # a rotation may have begun or ended meanwhile
            return draft, _complete(Store(draft, lambda: keys), files, with_key=with_key)

        summary = None
        if database.path:
            with suppress(Fault):
                draft, summary = copy(DraftDatabase.back_up_sound_file)
        if summary is None or summary.problem:
            draft, summary = copy(partial(DraftDatabase.fill_from, for_backup=True))
        if draft.is_partial:
            summary = summary._replace(problem="some of its pages cannot be read")
        if summary.problem:
            check_target(target := target.with_name(f"{target.name}.damaged"))
        draft.save_as(target)
        entry = audit.Entry("backup", None, "done", "with-key" if with_key else None, actor=actor)
        if summary.problem:
            entry = entry._replace(outcome="error", reference=summary.problem)
        # Writing would migrate the store under the release that still serves it.
        unrecorded = _record(database, key_file, entry) if revision == REVISION else _OLDER
    return Backup(target, summary, list(files), unrecorded)


_OLDER = "the store belongs to an earlier release"


def _complete(copy: Store, files: enclosures.Enclosures, *, with_key: bool) -> Summary:
    # Not `copy.writing()`, which would fail on a damaged calendar, and so save nothing.
    with copy.reading() as transaction:
        enclosures.enclose(transaction, files)
        summary = examine(transaction)
        if with_key:
            keys = copy.sealer.keys
            enclosed_keys.create(transaction.connection)
            rows = [{"key": keys[name]} for name in summary.key_ids if name in keys]
            transaction.connection.execute(enclosed_keys.insert(), rows)
        transaction.connection.commit()
    return summary


def _record(database: Database, key_file: Path, entry: audit.Entry) -> str | None:
    """A store whose disk is full needs its backup most of all."""
    try:
        with Store(database, lambda: read_keys(key_file)).writing() as transaction:
            audit.append(transaction, entry)
    except Fault as fault:
        return str(fault)
    return None
