"""Days as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Literal

from paraph.errors import InputError

DayOrder = Literal["dmy", "mdy"]

_MONTHS = [
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
]
_TIME = re.compile(r"[T ,]+\d{1,2}:\d\d.*")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d|(?<=\D)\d)\2(\d\d|(?<=\D)\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_DAY_THEN_NAME = re.compile(r"(\d\d?)(?:st|nd|rd|th)?[-. ]+([a-z]{3,})[-., ]+(\d{4}|\d\d)")
_NAME_THEN_DAY = re.compile(r"([a-z]{3,})[-. ]+(\d\d?)(?:st|nd|rd|th)?[-, ]+(\d{4}|\d\d)")


def order_of(texts: Iterable[str]) -> DayOrder | None:
    """Any day past the 12th settles it for the whole file."""
    orders: set[DayOrder] = set()
    for text in texts:
        if found := _YEAR_LAST.fullmatch(_TIME.sub("", text)):
            if int(found[1]) > 12:
                orders.add("dmy")
            elif int(found[3]) > 12:
                orders.add("mdy")
    return orders.pop() if len(orders) == 1 else None


def read_day(written: str, order: DayOrder | None = None) -> date:
    text = _TIME.sub("", written).lower()
    try:
        if found := _YEAR_FIRST.fullmatch(text):
            return date(int(found[1]), int(found[3]), int(found[4]))
        if found := _DAY_THEN_NAME.fullmatch(text):
            return date(_year(found[3]), _month(found[2]), int(found[1]))
        if found := _NAME_THEN_DAY.fullmatch(text):
            return date(_year(found[3]), _month(found[1]), int(found[2]))
        if found := _YEAR_LAST.fullmatch(text):
            first, second = int(found[1]), int(found[3])
            if order is None and found[2] != "." and first != second:
                advice = "write it as 2027-01-31 or, for a list, pass --dates dmy or --dates mdy"
                raise InputError(f"{written!r} may start with the day or the month; {advice}")
            day, month = (second, first) if order == "mdy" else (first, second)
            return date(_year(found[4]), month, day)
    except InputError:
        raise
    except ValueError:
        pass
    raise InputError(f"{written[:40]!r} is no day; write it as 2027-01-31")


def _year(digits: str) -> int:
    """Two digits are read as POSIX does."""
    year = int(digits)
    return year if len(digits) == 4 else year + (1900 if year >= 69 else 2000)


def _month(name: str) -> int:
    (number,) = (at for at, month in enumerate(_MONTHS, 1) if month.startswith(name))
    return number
