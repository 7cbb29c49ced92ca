"""Lists of people in CSV, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from paraph.errors import InputError

MAX_LIST_BYTES = 32_000_000
MAX_ROWS_ABOVE_HEADER = 50

_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
_ZERO_DECIMALS = re.compile(r"(\d[\d.,' ]*)[.,]00?")

Parsed = TypeVar("Parsed")


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


# From the cells of a line to the place of each column that matters. None if it is no header.
FindColumns = Callable[[list[str]], Mapping[str, int] | None]


def read_list(path: Path, what: str, parse: Callable[[str], Parsed]) -> Parsed:
    try:
        if path.stat().st_size > MAX_LIST_BYTES:
            raise InputError(f"it is larger than {MAX_LIST_BYTES // 10**6} MB")
        return parse(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


class Sheet:
    """The header may stand below a title. `missing` is said if there is none."""

    def __init__(self, text: str, find_columns: FindColumns, missing: str) -> None:
        self._lines = io.StringIO(text).readlines()
        for above, line in enumerate(self._lines[: MAX_ROWS_ABOVE_HEADER + 1]):
            for delimiter in ",;\t|":
                cells = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
                self.header = [cell.strip() for cell in next(cells, [])]
                if columns := find_columns(self.header):
                    self.columns, self._above, self._delimiter = columns, above, delimiter
                    return
        raise InputError(missing)

    def rows(self) -> Iterator[Row]:
        lines, delimiter = self._lines[self._above + 1 :], self._delimiter
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        header = [cell.casefold() for cell in self.header]
        for row in reader:
            cells = [cell.strip() for cell in row]
            line = self._above + 1 + reader.line_num
            if any(cells[len(header) :]):
                cause = f"line {line} has more cells than the header"
                raise InputError(f"{cause}; quote a {delimiter!r}")
            if any(cells) and [cell.casefold() for cell in cells] != header:
                there = ((name, at) for name, at in self.columns.items() if at < len(cells))
                yield Row(line, {name: cells[at] for name, at in there})


def without_number_format(cell: str, what: str) -> str:
    """A spreadsheet takes a cell of digits for a number, and may add decimals or round it."""
    cell = cell.removeprefix("'")
    if _ROUNDED.fullmatch(cell):
        advice = "format the column as text and enter it again"
        raise InputError(f"a spreadsheet has rounded the {what} to {cell}; {advice}")
    number = _ZERO_DECIMALS.fullmatch(cell)
    return number[1] if number else cell
