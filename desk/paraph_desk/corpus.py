"""The folder of a forgery study: WRITER/genuine/DAY/*.json and WRITER/forgery/*.json."""

import secrets
import shutil
from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal

import msgspec

from paraph.errors import InputError
from paraph.files import write_private
from paraph.formats import read_signature, write_signature
from paraph.signature import Signature

CONSENT_FILE = "consent.txt"
CONSENT = (
    "I give signatures for a study of error rates. They are saved without encryption, under a "
    "code. Others will watch them being written and learn to forge them, so I will use a "
    "signature that I use nowhere else. I may have them erased at any time."
)

Label = Literal["genuine", "forgery"]


class WriterSummary(msgspec.Struct, frozen=True):
    writer: str
    genuine: int
    forgery: int


class Corpus:
    """Only a folder that holds a record of consent counts as a writer's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None

    def writers(self) -> list[WriterSummary]:
        return [
            WriterSummary(
                name, len(self._files(name, "genuine")), len(self._files(name, "forgery"))
            )
            for name in self._names()
        ]

    def add_writer(self) -> str:
        while (folder := self.folder / f"writer-{secrets.token_hex(2)}").exists():
            pass
        folder.mkdir(mode=0o700)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        write_private(folder / CONSENT_FILE, f"{now}\n{CONSENT}\n".encode())
        return folder.name

    def erase_writer(self, writer: str) -> None:
        shutil.rmtree(self.folder_of(writer))

    def save(self, writer: str, label: Label, signature: Signature, day: date | None = None) -> str:
        """Returns the file's name within the writer's folder."""
        folder = self.folder_of(writer) / label
        folder.mkdir(mode=0o700, exist_ok=True)
        if label == "genuine":  # `evaluate` takes each folder here for a session
            folder /= str(day or date.today())
            folder.mkdir(mode=0o700, exist_ok=True)
        number = max((int(path.stem) for path in self._files(writer, label)), default=0) + 1
        write_signature(path := folder / f"{number:03}.json", signature)
        return str(path.relative_to(self.folder / writer))

    def signatures(self, writer: str) -> Iterator[tuple[str, Signature]]:
        return ((name, read_signature(path)) for name, path in self._by_name(writer).items())

    def drop(self, writer: str, name: str) -> None:
        if (path := self._by_name(writer).get(name)) is None:
            raise InputError("that signature has been removed already")
        path.unlink()

    def _by_name(self, writer: str) -> dict[str, Path]:
        folder = self.folder_of(writer)
        paths = (*self._files(writer, "genuine"), *self._files(writer, "forgery"))
        return {str(path.relative_to(folder)): path for path in paths}

    def model(self, writer: str, turn: int) -> Signature:
        """A genuine signature to learn from. Each turn gives the next."""
        self.folder_of(writer)
        if files := self._files(writer, "genuine"):
            return read_signature(files[turn % len(files)])
        raise InputError(f"{writer} has given no signature yet")

    def folder_of(self, writer: str) -> Path:
        if writer not in self._names():
            raise InputError("the study has no such writer")
        return self.folder / writer

    def _names(self) -> list[str]:
        consents = self.folder.glob(f"*/{CONSENT_FILE}")
        return [path.parent.name for path in sorted(consents, key=lambda p: p.stat().st_mtime_ns)]

    def _files(self, writer: str, label: Label) -> list[Path]:
        paths = (self.folder / writer / label).rglob("*.json")
        return sorted((p for p in paths if p.stem.isdecimal()), key=lambda path: int(path.stem))
