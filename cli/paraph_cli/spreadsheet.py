"""CSV that a spreadsheet shows as it is."""

import csv
import sys
from collections.abc import Iterable

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def print_csv(rows: Iterable[Iterable[object]]) -> None:
    # Quoting all text keeps it in one cell where a spreadsheet splits at semicolons too.
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_as_text, rows))


def _as_text(row: Iterable[object]) -> list[object]:
    return [
        f"'{cell}"
        if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
        else cell
        for cell in row
    ]
