"""What can be saved of a file that SQLite no longer opens, as after a flipped bit in its schema."""

import mmap
import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from paraph_verifier.store import audit, details, merging, people
from paraph_verifier.store.records import DELETED, RecordPlace, Transaction

SUFFIX = ".unreadable"
# A row's kind and name lie side by side in the file, unencrypted. More digits may follow them.
_MARK = re.compile(DELETED.name.encode() + rb"([a-z-]+/[0-9a-f]+)")


def _files(store: Path) -> list[Path]:
    files = (store.resolve(), Path(f"{store.resolve()}-wal"))
    return [file for file in files if file.exists() and file.stat().st_size]


def _marks(store: Path) -> Iterator[str]:
    for file in _files(store):
        with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, prot=mmap.PROT_READ) as raw:
            for found in _MARK.findall(raw):
                yield from (found[:end].decode() for end in range(len(found) + 1))


def repeat_deletions(
    store: Path,
    backup: Transaction,
    bring_back: Collection[str],
    actor: str,
    changes: merging.Changes,
) -> None:
    """Delete from the backup what the file has marked as deleted."""
    marks = set(_marks(store))
    for _, person in backup.scan(people.PERSON):
        if person and str(place := details.stamp_place(person)) in marks:
            backup.put(DELETED, str(place), None)
    for kind in merging.lasting_kinds():
        for name in backup.names(kind):
            if str(RecordPlace(kind.name, name)) not in marks:
                continue
            if kind is not people.ALIAS:
                backup.delete(kind, name)
            elif (user := backup.require(people.ALIAS, name).user) in bring_back:
                audit.append(backup, audit.Entry("bring-back", name, "done", actor=actor))
                changes.brought_back.append(user)
            else:
                people.erase(backup, user)
                audit.append(backup, audit.Entry("erase", name, "done", "repeated", actor=actor))
                changes.left_out.append(user)


def set_aside(store: Path) -> Path:
    """An expert's tools may yet find later enrollments in it."""
    aside = Path(f"{store}{SUFFIX}")
    for file, suffix in zip(_files(store), ("", "-wal"), strict=False):
        shutil.copy(file, f"{aside}{suffix}")
    return aside
