"""Rows of numbers under a header, as the corpora's text files have them."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple, cast

import msgspec

from paraph.errors import InputError
from paraph.formats.samples import check_row_count

MAX_HEADER_LINES = 20

_SEPARATORS = str.maketrans(',;"|', "    ")
_NUMBERS = msgspec.json.Decoder(list[float | None])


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
    columns = _tidy_columns(body, width) or _any_columns(body, width, first + 1)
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


def _tidy_columns(lines: list[str], width: int) -> list[list[float]] | None:
    """Rows with single spaces are nearly JSON, which reads several times faster."""
    text, row_ends = " null ".join(lines), len(lines) - 1
    if "," in text or text.count("n") != row_ends:
        return None
    try:
        values = _NUMBERS.decode(f"[{text.replace(' ', ',')}]")
    except msgspec.DecodeError:
        return None
    stride = width + 1
    if values[width::stride] != [None] * row_ends or len(values) != row_ends * stride + width:
        return None
    return cast(list[list[float]], [values[index::stride] for index in range(width)])


def _any_columns(lines: list[str], width: int, first_number: int) -> list[list[float]]:
    rows = []
    for number, cells in enumerate(map(str.split, lines), first_number):
        if len(cells) not in (0, width):
            raise InputError(
                f"line {number} has {len(cells)} values where the others have {width}; "
                "the file is cut short or damaged"
            )
        if cells:
            rows.append([_number(cell, number) for cell in cells])
    return list(map(list, zip(*rows, strict=True)))


def _number(cell: str, line: int) -> float:
    try:
        if math.isfinite(value := float(cell)):
            return value
    except ValueError:
        pass
    raise InputError(f"line {line}: {cell[:30]!r} is not a finite number")
