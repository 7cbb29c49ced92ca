"""A door's own list of badges, which serves until it has been imported into the store."""

import logging
import shlex
from pathlib import Path
from typing import NamedTuple

from paraph.badges import canonical
from paraph.errors import InputError
from paraph.lists import Sheet, read_list, without_number_format
from paraph.messages.people import Change

IMPORTED_SUFFIX = ".imported"

log = logging.getLogger(__name__)


class Holder(NamedTuple):
    user: str
    name: str | None


def read_badge_list(path: Path) -> dict[str, Holder]:
    return read_list(path, "badge list", _parse)


def _parse(text: str) -> dict[str, Holder]:
    missing = "no row names the columns `badge` and `id`, once each; add `badge,id,name`"
    holders: dict[str, Holder] = {}
    for line, row in Sheet(text, _find_columns, missing).rows():
        try:
            badge = canonical(without_number_format(row.get("badge", ""), "badge"))
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
        if not badge:
            continue  # a person without a badge
        if not (user := row.get("id")):
            raise InputError(f"line {line} has a badge but no id; fill it in or delete the line")
        if holders.setdefault(badge, Holder(user, row.get("name") or None)).user != user:
            raise InputError(f"line {line} gives an earlier line's badge to another id")
    return holders


def _find_columns(cells: list[str]) -> dict[str, int] | None:
    header = [cell.casefold() for cell in cells]
    is_header = header.count("badge") == header.count("id") == 1
    return {name: at for at, name in enumerate(header)} if is_header else None


def changes_in(path: Path) -> list[Change]:
    """The list as the verifier imports it."""
    rows: dict[str, list[tuple[str, str | None]]] = {}
    for badge, holder in read_badge_list(path).items():
        rows.setdefault(holder.user, []).append((badge, holder.name))
    return [
        Change(user, " ".join((own[0][1] or "").split()), add_badges=tuple(b for b, _ in own))
        for user, own in rows.items()
    ]


def import_command(path: Path, pad: str | None) -> str:
    return f"paraph users import {shlex.quote(str(path))} --door {shlex.quote(pad or 'PAD')}"


class OldList:
    """Follows the file, so that a badge that is taken out of it stops working at once."""

    def __init__(self, path: Path, pad: str | None = None) -> None:
        self._path, self._pad = path, pad
        self._version: object = None
        self._holders: dict[str, Holder] = {}

    def exists(self) -> bool:
        """One that cannot be looked at counts, so that its door fails closed."""
        try:
            self._path.lstat()
        except OSError as error:
            return not isinstance(error, FileNotFoundError)
        return True

    def holders(self) -> dict[str, Holder] | None:
        """A broken file raises `InputError`; an earlier version never stands in for it."""
        if not self.exists():
            return None
        try:
            stat = self._path.stat()
            version = (stat.st_ino, stat.st_size, stat.st_ctime_ns)
        except OSError:
            version = None
        if version is None or version != self._version:
            self._holders, self._version = read_badge_list(self._path), version
            log.error(
                "this door still admits only the badges in %s, and none that an admin has given "
                "since. Run `%s`; for a remote door, run it on a copy and then delete the file",
                self._path,
                import_command(self._path, self._pad),
            )
        return self._holders
