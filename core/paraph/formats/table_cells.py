"""The cells of a CSV as spreadsheets write them: numbers in any locale, clocks and truth."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from paraph.errors import InputError

TRUE = {"1", "true", "t", "yes", "y", "on", "wahr", "vrai", "verdadero", "vero", "waar"}
FALSE = {"0", "false", "f", "no", "n", "off", "falsch", "faux", "falso", "onwaar"}

_TIDY = str.maketrans({"\u2212": "-", "\u2019": None, "'": None})
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{decimal}]\d*)?")
    for mark, decimal in (",.", ".,", (" ", ".,"))
}
_OTHER_MARK = {".": ",", ",": "."}


class Cells(NamedTuple):
    """One column's text, with the line that each cell came from."""

    name: str
    texts: Sequence[str]
    lines: Sequence[int]

    def convert(self, read: Callable[[str], float], expected: str) -> list[float]:
        values = []
        for text, line in zip(self.texts, self.lines, strict=True):
            try:
                value = read(text)
            except (ValueError, OverflowError):
                value = math.nan
            if not math.isfinite(value):
                found = f"is {text[:30]!r}, not {expected}" if text else "is empty"
                raise InputError(f"line {line}: {self.name} {found}")
            values.append(value)
        return values


def decimal_mark(columns: Sequence[Cells], delimiter: str) -> str:
    """Any number that cannot be read as thousands settles it for the whole file."""
    unsure = None
    for column in columns:
        for text, line in zip(column.texts, column.lines, strict=True):
            if "." not in text and "," not in text:
                continue
            marks = [character for character in text if character in ".,"]
            if len(marks) > 1 and marks[0] == marks[-1]:
                return _OTHER_MARK[marks[0]]
            if len(marks) > 1 or not _GROUPED[marks[0]].fullmatch(text.translate(_TIDY)):
                return marks[-1]
            if unsure is None or marks[0] != unsure[0]:
                unsure = (marks[0], text, line, column)
    if unsure is None or (unsure[0], delimiter) == (".", ","):
        return "."
    mark, text, line, column = unsure
    if (mark, delimiter) == (",", ";") and all("," in text for text in column.texts):
        return ","
    raise InputError(
        f"line {line}: {column.name} is {text!r}, where {mark!r} may mark decimals or thousands; "
        "save the numbers without thousands separators, or with other than three decimals"
    )


def numbers(column: Cells, mark: str) -> list[float]:
    def read(text: str) -> float:
        if text.endswith("%") and "%" not in text[:-1]:
            return read(text[:-1].rstrip()) / 100
        text = text.translate(_TIDY)
        for separator in (_OTHER_MARK[mark], " "):
            if separator in text:
                if not _GROUPED[separator].fullmatch(text):
                    raise ValueError
                text = text.replace(separator, "")
        return float(text.replace(mark, "."))

    joined = "\0".join(column.texts)
    if _OTHER_MARK[mark] not in joined:  # plain numbers are read far faster in one sweep
        with suppress(ValueError):
            values = list(map(float, joined.replace(mark, ".").split("\0")))
            if math.isfinite(sum(values)) and len(values) == len(column.texts):
                return values
    return column.convert(read, f"a plain number such as 12{mark}5")


def is_clock(column: Cells) -> bool:
    return ":" in column.texts[0]


def clock_seconds(column: Cells) -> list[float]:
    """From ISO 8601 dates with times, or from [hours:]minutes:seconds."""

    def read(text: str) -> float:
        if "-" not in text:
            parts = text.replace(",", ".").split(":")[::-1]
            return sum(float(part) * 60.0**place for place, part in enumerate(parts))
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    return column.convert(read, "a time such as 2026-01-31 09:30:00.125")


def truths(column: Cells, true: str, false: str) -> list[bool]:
    def read(text: str) -> float:
        word = re.sub(r"[.,]0*$", "", text.lower())
        if word not in TRUE | FALSE | {true, false}:
            raise ValueError
        return word == true or word in TRUE

    return list(map(bool, column.convert(read, "1, 0, true or false")))
