"""The files beside the settings, which a backup encloses so that it can bring a machine back."""

import stat
import tomllib
from contextlib import suppress
from pathlib import Path

import msgspec

from paraph.files import write_private
from paraph.places import SETTINGS, TERMINAL_TOKEN, Places
from paraph.settings import Settings
from paraph_verifier.store.records import Kind, Transaction


class Enclosure(msgspec.Struct, frozen=True):
    content: bytes
    mode: int


ENCLOSURE = Kind[Enclosure]("enclosure", Enclosure, compressed=True)  # only in a backup
Enclosures = dict[str, Enclosure]  # by the name that the settings give


def gather(places: Places, settings: Settings) -> Enclosures:
    paths = {name: places.config / name for name in settings.file_names()}
    return {
        name: Enclosure(path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
        for name, path in paths.items()
        if path.is_file()
    }


def enclose(transaction: Transaction, files: Enclosures) -> None:
    take_out(transaction)
    for name, file in files.items():
        transaction.add(ENCLOSURE, name, file)


def take_out(transaction: Transaction) -> Enclosures:
    found = dict(transaction.scan(ENCLOSURE))
    for name in found:
        transaction.delete(ENCLOSURE, name)
    return {name: file for name, file in found.items() if file}


def has_settings(places: Places) -> bool:
    """False for none, and for the file of comments that `paraph install` writes."""
    with suppress(FileNotFoundError):
        return bool(tomllib.loads(places.settings.read_text(encoding="utf-8-sig")))
    return False


def put_back(places: Places, files: Enclosures, *, is_new_machine: bool) -> dict[str, list[str]]:
    """Write the missing files, and on a new machine also those that its installation made up.

    Returns the paths that were `written`, and those that were `kept` although they differ.
    """
    outcome: dict[str, list[str]] = {"written": [], "kept": []}
    for name, file in files.items():
        path = places.config / name
        if path.is_file() and path.read_bytes() == file.content:
            continue
        if name == SETTINGS:
            is_wanted = is_new_machine and not has_settings(places)
        else:
            is_wanted = not path.exists() or (is_new_machine and name == TERMINAL_TOKEN)
        if is_wanted:
            _write(path, file)
        elif name == SETTINGS:
            _write(path.with_name(f"{SETTINGS}.from-backup"), file)
        outcome["written" if is_wanted else "kept"].append(str(path))
    return outcome


def _write(path: Path, file: Enclosure) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_private(path, file.content, replace=True)
    path.chmod(file.mode & 0o644)
