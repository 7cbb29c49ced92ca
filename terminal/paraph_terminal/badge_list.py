"""The CSV file that maps badges to ids, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from paraph.badges import canonical as canonical
from paraph.errors import InputError

MAX_LIST_BYTES = 32_000_000
MAX_ROWS_ABOVE_HEADER = 50

_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
_ZERO_DECIMALS = re.compile(r"(\d[\d.,' ]*)[.,]00?")


class Holder(NamedTuple):
    user: str
    name: str | None


def read_badge_list(path: Path) -> dict[str, Holder]:
    try:
        if path.stat().st_size > MAX_LIST_BYTES:
            raise InputError(f"it is larger than {MAX_LIST_BYTES // 10**6} MB")
        return _parse(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read the badge list {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _parse(text: str) -> dict[str, Holder]:
    holders: dict[str, Holder] = {}
    for line, row in _rows(text):
        written, user = row.get("badge", "").removeprefix("'"), row.get("id", "")
        if _ROUNDED.fullmatch(written):
            raise InputError(
                f"line {line}: a spreadsheet has rounded the badge to {written}; "
                "format the column as text and enter it again"
            )
        number = _ZERO_DECIMALS.fullmatch(written)
        badge = canonical(number[1] if number else written)
        if not badge:
            continue  # a person without a badge
        if not user:
            raise InputError(f"line {line} has a badge but no id; fill it in or delete the line")
        if holders.setdefault(badge, Holder(user, row.get("name") or None)).user != user:
            raise InputError(f"line {line} gives an earlier line's badge to another id")
    return holders


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    lines = io.StringIO(text).readlines()
    above, delimiter, header = _find_header(lines)
    reader = csv.reader(lines[above + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    for row in reader:
        cells = [cell.strip() for cell in row]
        line = above + 1 + reader.line_num
        if any(cells[len(header) :]):
            raise InputError(f"line {line} has more cells than the header; quote a {delimiter!r}")
        if [cell.casefold() for cell in cells] != header:
            yield line, dict(zip(header, cells, strict=False))


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    for above, line in enumerate(lines[: MAX_ROWS_ABOVE_HEADER + 1]):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            header = [cell.strip().casefold() for cell in cells]
            if header.count("badge") == header.count("id") == 1:
                return above, delimiter, header
    raise InputError("no row names the columns `badge` and `id`, once each; add `badge,id,name`")


class BadgeList:
    """Follows the file, so that a withdrawn badge stops working at once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._version: object = None
        self._holders: dict[str, Holder] = {}

    def holders(self) -> dict[str, Holder]:
        """A broken file raises `InputError`; an earlier version never stands in for it."""
        try:
            stat = self._path.stat()
            version = (stat.st_ino, stat.st_size, stat.st_ctime_ns)
        except OSError:
            version = None
        if version is None or version != self._version:
            self._holders, self._version = read_badge_list(self._path), version
        return self._holders
