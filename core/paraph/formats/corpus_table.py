"""Rows of numbers under a header, as the corpora's text files have them."""

import math
import re
from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

from paraph.errors import InputError
from paraph.formats.samples import check_row_count

MAX_HEADER_LINES = 20

_SEPARATORS = str.maketrans(',;"|', "    ")


class Table(NamedTuple):
    header: str
    columns: list[list[float]]

    def check_count(self, pattern: str) -> bool:
        """Whether the header ends in a point count, which must then be right."""
        stated = re.search(pattern, self.header[-500:].rstrip(), re.IGNORECASE)
        if stated and int(stated[1]) != len(self.columns[0]):
            raise InputError(
                f"its header promises {stated[1]} points but it has {len(self.columns[0])}; "
                "the file is cut short or was edited"
            )
        return bool(stated)


def read_table(text: str, widths: Sequence[int], layout: str) -> Table:
    lines = text.rstrip().splitlines()
    check_row_count(len(lines) // 2)
    first = next((i for i, line in enumerate(lines[:MAX_HEADER_LINES]) if _is_row(line)), None)
    if first is None:
        raise InputError("it has no rows of numbers, and is in no format that Paraph reads")
    body = _spaced(lines[first:])
    width = len(body[0].split())
    if width not in widths:
        raise InputError(f"line {first + 1} has {width} values, but {layout}")
    columns = _columns(body, width, first + 1)
    return Table("\n".join(lines[:first]).translate(_SEPARATORS), columns)


def _is_row(line: str) -> bool:
    """With one bad value it is still a row, to be refused and not skipped as a title."""
    cells = line[:1000].translate(_SEPARATORS).split()
    return sum(cell[-1].isdigit() for cell in cells) >= len(cells) - 1 > 1


def _spaced(lines: list[str]) -> list[str]:
    """With spaces for the separators that the first row shows."""
    if lines[0] == lines[0].translate(_SEPARATORS):
        return lines
    if re.search(r"\d,\d.*\d[\s;]+\d|\d[\s;]+\d.*\d,\d", lines[0][:200]):
        raise InputError("it mixes commas with another separator; write decimals with a point")
    return [line.translate(_SEPARATORS) for line in lines]


def _columns(lines: list[str], width: int, first_number: int) -> list[list[float]]:
    rows = list(map(str.split, lines))
    try:
        columns = [list(map(float, cells)) for cells in zip(*filter(None, rows), strict=True)]
        if all(math.isfinite(sum(column)) for column in columns):
            return columns
    except ValueError:
        pass
    raise InputError(_first_fault(rows, width, first_number))


def _first_fault(rows: list[list[str]], width: int, first_number: int) -> str:
    for number, cells in enumerate(rows, first_number):
        if len(cells) not in (0, width):
            return (
                f"line {number} has {len(cells)} values where the others have {width}; "
                "the file is cut short or damaged"
            )
        for cell in filterfalse(_is_finite, cells):
            return f"line {number}: {cell[:30]!r} is not a finite number"
    return "its numbers are too large"


def _is_finite(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False
