"""Folders of signature files, as people keep them."""

import re
from pathlib import Path

from paraph.errors import InputError

NOT_SPECIMENS = {"thumbs.db", "desktop.ini"}


def natural_order(name: Path | str) -> list[str | int]:
    words = re.split(r"([0-9]+)", str(name).lower())
    return [int(word) if index % 2 else word for index, word in enumerate(words)]


def visible_in(folder: Path) -> list[Path]:
    try:
        entries = list(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    hidden = (".", "__macosx", *NOT_SPECIMENS)
    return [entry for entry in entries if not entry.name.lower().startswith(hidden)]


def folders_of_people(folder: Path) -> list[Path]:
    people = [entry for entry in visible_in(folder) if entry.is_dir()]
    if not people:
        raise InputError(f"{folder} holds no folders; make one for each person, named by their id")
    return sorted(people, key=natural_order)
