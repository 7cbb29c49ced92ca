"""Verifying every file in a folder, such as a day's cheques."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.progress import Progress

from paraph.admin import Admin
from paraph.errors import Fault, InputError
from paraph.formats import ReadOptions, read_specimen
from paraph.formats.folders import folders_of_people, natural_order, visible_in
from paraph.formats.sketch import printable
from paraph.messages.client import Result
from paraph.reasons import Reason

COLUMNS = (
    "file",
    "id",
    "outcome",
    "reason",
    "score",
    "review",
    "place",
    "message",
    "receipt",
    "signature",
)


class Checked(NamedTuple):
    file: str
    user: str
    result: Result

    def row(self) -> tuple[object, ...]:
        result, receipt = self.result, self.result.receipt
        decision = (result.outcome, result.reason, result.score, result.review)
        proof = (receipt.payload, receipt.signature) if receipt else (None, None)
        return (self.file, self.user, *decision, result.place, result.message, *proof)


def check_folder(
    folder: Path, user: str | None, prefix: str | None, reading: ReadOptions
) -> Iterator[Checked]:
    """Without `user`, there is a subfolder for each id. A file's reference is its path."""
    owners = {folder: user} if user else {each: each.name for each in folders_of_people(folder)}
    if not user and (loose := [each for each in visible_in(folder) if each.is_file()]):
        raise InputError(f"{loose[0]} lies in no person's folder; move it into one")
    files = [(file, owner) for each, owner in owners.items() for file in _files_below(each)]
    if not files:
        raise InputError(f"{folder} holds no files")
    return _check(folder, files, prefix, reading)


def _files_below(folder: Path) -> Iterator[Path]:
    for entry in sorted(visible_in(folder), key=natural_order):
        yield from _files_below(entry) if entry.is_dir() and not entry.is_symlink() else [entry]


def _check(
    folder: Path, files: list[tuple[Path, str]], prefix: str | None, reading: ReadOptions
) -> Iterator[Checked]:
    with Admin() as admin, Progress(console=Console(stderr=True), redirect_stdout=False) as bar:
        for file, user in bar.track(files, description="Verifying"):
            name = printable(str(file.relative_to(folder)))
            reference = f"{prefix}/{name}" if prefix else name
            try:
                result = admin.submit(user, read_specimen(file, reading), reference=reference)
            except InputError as error:
                result = Result.of(getattr(error, "reason", Reason.BAD_FILE), printable(str(error)))
            if result.reason and result.reason.is_fault:
                raise Fault(f"{result.message}\n{name} and the files after it were not checked")
            yield Checked(name, printable(user), result)
