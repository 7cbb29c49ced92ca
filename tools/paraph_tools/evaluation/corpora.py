"""Finding the writers of a corpus folder by the names of its files."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from paraph.errors import InputError
from paraph.formats.folders import NOT_SPECIMENS, natural_order
from paraph.scan import Scan, Specimen
from paraph.signature import Signature

SCAN_SUFFIXES = {".png", ".jpg", ".jpeg", ".tif", ".tiff"}
FORGERY_FOLDERS = {"forgery", "forgeries", "forged", "skilled"}
PLAIN = "plain"  # the layout of a site's own corpus
RENDERED = " (rendered)"
FORGED = 0  # in place of a session's number


@dataclass(frozen=True)
class CorpusFile:
    path: Path
    session: int = 1

    @property
    def kind(self) -> type[Specimen]:
        return Scan if self.path.suffix.lower() in SCAN_SUFFIXES else Signature

    @property
    def act(self) -> Path:
        """A scan and a pen file of one name record the same act of signing."""
        return self.path.with_suffix("")


@dataclass(frozen=True)
class CorpusWriter:
    """Samples are in the order of writing. Writers of one `person` share a fold."""

    name: str
    genuine: tuple[CorpusFile, ...] = field(hash=False)
    forgeries: tuple[CorpusFile, ...] = field(hash=False)
    person: str
    corpus: str

    @property
    def has_sessions(self) -> bool:
        return bool(self.genuine) and self.genuine[0].session != self.genuine[-1].session

    @property
    def layout(self) -> str:
        return self.person.partition("/")[0]

    @property
    def title(self) -> str:
        """The corpus, for people to read."""
        return self.corpus if self.layout == PLAIN else f"{self.layout} {self.corpus}"

    @property
    def source(self) -> str:
        """How a model records that it saw this writer. A site's people are not named in it."""
        return self.corpus.removesuffix(RENDERED) if self.layout == PLAIN else self.person


class Label(NamedTuple):
    writer: str
    session: int
    part: str = ""  # a corpus of its own within the folder


def _plain(path: Path) -> Label | None:
    """WRITER/genuine/FILE, WRITER/genuine/SESSION/FILE, and the same with `forgery`."""
    for folder in path.parents[:2]:
        writer = folder.parent
        if folder.name.lower() in FORGERY_FOLDERS:
            return Label(writer.name, FORGED, writer.parent.name)
        if folder.name.lower() == "genuine":
            later = [] if folder == path.parent else filter(Path.is_dir, folder.iterdir())
            sessions = [folder, *sorted(later, key=natural_order)]
            return Label(writer.name, 1 + sessions.index(path.parent), writer.parent.name)
    return None


def _svc2004(path: Path) -> Label | None:
    if match := re.fullmatch(r"U(\d+)S(\d+)\.\w+", path.name, re.IGNORECASE):
        number = int(match[2])
        return Label(match[1], FORGED if number > 20 else 1 + (number > 10), path.parent.name)
    return None


def _susig(path: Path) -> Label | None:
    if match := re.fullmatch(r"(\d+)_(\d+|f|g)_\d+\.sig", path.name.lower()):
        return Label(match[1], int({"f": FORGED, "g": 1}.get(match[2], match[2])))
    return None


def _sigcomp2009(path: Path) -> Label | None:
    if match := re.fullmatch(r"nfi-(\d{3})\d\d(\d{3})\.\w+", path.name.lower()):
        return Label(match[2], 1 if match[1] == match[2] else FORGED)
    return None


def _sigcomp2011(path: Path) -> Label | None:
    if match := re.fullmatch(r"(\d+_)?(\d+)_\d+\.hwr", path.name.lower()):
        return Label(match[2], FORGED if match[1] else 1)
    return None


def _cedar(path: Path) -> Label | None:
    if match := re.fullmatch(r"(original|forgeries)_(\d+)_\d+\.\w+", path.name.lower()):
        return Label(match[2], 1 if match[1] == "original" else FORGED)
    return None


LAYOUTS: dict[str, Callable[[Path], Label | None]] = {
    "SVC2004": _svc2004,
    "SUSIG": _susig,
    "SigComp2009": _sigcomp2009,
    "SigComp2011": _sigcomp2011,
    "CEDAR": _cedar,
    PLAIN: _plain,
}


def find_writers(*folders: Path) -> list[CorpusWriter]:
    """The writers below each folder, in the natural order of their names."""
    distinct = dict.fromkeys(folder.resolve() for folder in folders)
    return [writer for folder in distinct for writer in _writers_in(folder)]


def select_writers(writers: Sequence[CorpusWriter], selection: str | None) -> list[CorpusWriter]:
    """Those named in a list such as `26-55` or `ada,bob,7`."""
    if selection is None:
        return list(writers)

    def is_meant(name: str, word: str) -> bool:
        if name.isdecimal() and (span := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word)):
            return int(span[1]) <= int(name) <= int(span[2] or span[1]) or name == word
        return name == word

    words = [word.strip() for word in selection.split(",") if word.strip()] or [""]
    for word in words:
        if not any(is_meant(writer.name, word) for writer in writers):
            raise InputError(f"the corpus has no writer {word!r}")
    return [writer for writer in writers if any(is_meant(writer.name, word) for word in words)]


def _files(folder: Path) -> Iterator[Path]:
    visited = set()  # links are followed, and may lead in a circle
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(
            name for name in subfolders if not name.startswith((".", "__MACOSX"))
        )
        for name in names:
            if not name.startswith(".") and name.lower() not in NOT_SPECIMENS:
                yield Path(parent, name)


def _labels(folder: Path) -> tuple[str, dict[Path, Label]]:
    """The folder's layout, and what it says of each file."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    files = sorted(_files(folder), key=natural_order)
    readings = {
        layout: found
        for layout, label_of in LAYOUTS.items()
        if (found := {path: label for path in files if (label := label_of(path))})
    }
    plain = readings.pop(PLAIN, {})
    if len({label.writer for label in plain.values()}) > 1 and not any(
        _mixes_writers(plain, named) for named in readings.values()
    ):
        return PLAIN, plain
    if not readings:
        raise InputError(
            f"{folder} holds no corpus. Lay it out as WRITER/genuine/FILE and WRITER/forgery/FILE "
            f"for two or more writers, or keep the file names of {', '.join(list(LAYOUTS)[:-1])}"
        )
    layout, labels = readings.popitem()
    if readings or len({(path.name, label) for path, label in labels.items()}) < len(labels):
        raise InputError(f"{folder} holds more than one corpus or copy; name the folder of each")
    return layout, labels


def _mixes_writers(plain: dict[Path, Label], named: dict[Path, Label]) -> bool:
    """SUSIG and SigComp also have a folder called `genuine`, but theirs holds many writers."""
    genuine = [path for path in named if path in plain and plain[path].session != FORGED]
    pairs = {(plain[path].writer, named[path].writer) for path in genuine}
    return len(pairs) > len(dict(pairs))


def _writers_in(folder: Path) -> list[CorpusWriter]:
    layout, labels = _labels(folder)
    samples: dict[tuple[str, str], list[CorpusFile]] = defaultdict(list)
    for path, label in labels.items():
        samples[label.part or folder.name, label.writer].append(CorpusFile(path, label.session))
    return [
        # The two tasks of SVC2004 may share people, so equal numbers stay together.
        _writer(name, samples[corpus, name], f"{layout}/{name}", corpus)
        for corpus, name in sorted(samples, key=lambda key: natural_order("/".join(key)))
    ]


def _writer(name: str, samples: Sequence[CorpusFile], person: str, corpus: str) -> CorpusWriter:
    genuine = sorted((s for s in samples if s.session != FORGED), key=lambda s: s.session)
    forgeries = [sample for sample in samples if sample.session == FORGED]
    return CorpusWriter(name, tuple(genuine), tuple(forgeries), person, corpus)
