"""Enrolling many people at once, from a folder each."""

import threading
import unicodedata
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from paraph.admin import Admin
from paraph.client import Refused
from paraph.errors import Fault, InputError
from paraph.formats import NO_OPTIONS, ReadOptions, read_specimen
from paraph.formats.folders import folders_of_people, natural_order, visible_in
from paraph.formats.sketch import printable
from paraph.messages.admin import MAX_REFERENCES, EnrollMode
from paraph.reasons import Reason

CONNECTIONS = 3  # files are read while the verifier checks and commits


class RefusedPerson(msgspec.Struct, frozen=True):
    user: str
    reason: Reason
    message: str


class ImportReport(msgspec.Struct):
    """`trimmed` had more files than a profile holds, and were enrolled from the first ones."""

    enrolled: list[str] = msgspec.field(default_factory=list)
    already_enrolled: list[str] = msgspec.field(default_factory=list)
    refused: list[RefusedPerson] = msgspec.field(default_factory=list)
    trimmed: list[str] = msgspec.field(default_factory=list)

    def summary(self) -> str:
        lines = [f"refused {person.user}: {person.message}" for person in self.refused]
        if self.trimmed:
            lines.append(
                f"{len(self.trimmed)} had more than {MAX_REFERENCES} files; "
                f"the first {MAX_REFERENCES} by name were used."
            )
        lines.append(
            f"{len(self.enrolled)} enrolled, {len(self.already_enrolled)} already enrolled and "
            f"left as they were, {len(self.refused)} refused."
        )
        if self.refused:
            lines.append("Mend what was refused, then run the same command again.")
        return "\n".join(lines)


def import_people(
    folder: Path,
    *,
    consent: str,
    mode: EnrollMode = "new",
    expires_in_days: float | None = None,
    reading: ReadOptions = NO_OPTIONS,
    home: Path | None = None,
) -> ImportReport:
    """Each person is enrolled whole or not at all, so an import can be stopped and run again."""
    report, waiting = ImportReport(), deque[Path]()
    people = folders_of_people(folder)
    with Admin(home) as admin:
        known = {user.user for user in admin.users()}
    for person in people:
        if mode == "new" and unicodedata.normalize("NFC", person.name) in known:
            report.already_enrolled.append(person.name)
        else:
            waiting.append(person)

    def enroll(admin: Admin, person: Path) -> None:
        try:
            files = _files(person)
            specimens = [read_specimen(file, reading) for file in files[:MAX_REFERENCES]]
            admin.enroll(
                person.name, specimens, consent=consent, mode=mode, expires_in_days=expires_in_days
            )
        except InputError as error:
            reason = error.reason if isinstance(error, Refused) else Reason.BAD_FILE
            report.refused.append(
                RefusedPerson(printable(person.name), reason, printable(str(error)))
            )
        else:
            report.enrolled.append(person.name)
            report.trimmed += [person.name] * (len(files) > MAX_REFERENCES)

    try:
        _work_through(waiting, enroll, home)
    except Fault as fault:
        raise Fault(
            f"{fault}\nThe import stopped after enrolling {len(report.enrolled)}; "
            "run the same command again to go on."
        ) from None
    report.enrolled.sort(key=natural_order)
    report.trimmed.sort(key=natural_order)
    report.refused.sort(key=lambda person: natural_order(person.user))
    return report


def _files(person: Path) -> list[Path]:
    """Other subfolders than `genuine` are never entered: they may hold forgeries."""
    entries = visible_in(person)
    genuine = [
        e for folder in entries if folder.name.lower() == "genuine" for e in visible_in(folder)
    ]
    sessions = [e for folder in genuine if folder.is_dir() for e in visible_in(folder)]
    files = [entry for entry in entries + genuine + sessions if entry.is_file()]
    if not files:  # enrolling from no files would ask the pad
        raise Refused(Reason.NO_FILES, f"{person} holds no files")
    return sorted(files, key=natural_order)


def _work_through(
    waiting: deque[Path], enroll: Callable[[Admin, Path], None], home: Path | None
) -> None:
    if not waiting:
        return
    lock = threading.Lock()

    def take() -> Path | None:
        with lock:
            return waiting.popleft() if waiting else None

    def work(advance: Callable[[], None]) -> None:
        with Admin(home) as admin:
            for person in iter(take, None):
                enroll(admin, person)
                advance()

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=Console(stderr=True), refresh_per_second=4)
    with progress, ThreadPoolExecutor(CONNECTIONS) as pool:
        advance = partial(progress.advance, progress.add_task("Enrolling", total=len(waiting)))
        try:
            for worker in as_completed([pool.submit(work, advance) for _ in range(CONNECTIONS)]):
                worker.result()
        finally:
            with lock:
                waiting.clear()
