"""A list of staff, as a personnel office saves it."""

import re
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from paraph.badges import canonical
from paraph.errors import InputError
from paraph.formats.table_cells import FALSE, TRUE
from paraph.lists import Sheet, read_list, without_number_format
from paraph.messages.people import MAX_LISTED_PEOPLE, Change
from paraph.names import plain_text, user_id
from paraph.written_days import DayOrder, order_of, read_day

EVERY_DOOR = ("all", "*")

# Headings without case, spaces and punctuation. The first of each is its plain name.
_HEADINGS = {
    "id": "id|user(id|name)?|(employee|emp|staff|personnel|person|worker)(id|number|no)",
    "name": "name|(full|display|employee|staff)name",
    "first name": "firstname|givenname|forename",
    "last name": "lastname|surname|familyname",
    "badge": "badges?|cards?|(badge|card)(id|numbers?|no)",
    "doors": "doors?",
    "first day": "firstday|start|(start|hire|joining)date|validfrom",
    "last day": "lastday|lastworkingday|end|(end|leaving|termination)date|valid(until|to)",
    "suspended": "suspended",
}
_DAYS = ("first day", "last day")
_NOTHING = ("", "-", "\u2013", "\u2014", "n/a", "na", "none", "null")
_TOTAL = re.compile(r"(grand |sub)?totals?:?( .*)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+(\.00?)?|[\d. ]+,00?")


class StaffList(NamedTuple):
    changes: list[Change]
    ignored_columns: list[str]


def read_staff_list(path: Path, order: DayOrder | None = None) -> StaffList:
    return read_list(path, "list", partial(_parse, order=order))


def _parse(text: str, order: DayOrder | None) -> StaffList:
    example = "id,name,badge,doors,first day,last day"
    sheet = Sheet(text, _find_columns, f"no row names the column `id`; add one such as: {example}")
    rows = list(sheet.rows())
    if not 0 < len(rows) <= MAX_LISTED_PEOPLE:
        raise InputError(f"it has {len(rows)} rows; a list has 1 to {MAX_LISTED_PEOPLE:,}")
    order = order or order_of(row.cells.get(column, "") for row in rows for column in _DAYS)
    people: dict[str, Change] = {}
    badge_lines: dict[str, tuple[int, str]] = {}
    for row in rows:
        try:
            change = _change(dict.fromkeys(sheet.columns, "") | row.cells, order)
            for badge in change.badges or ():
                line, user = badge_lines.setdefault(badge, (row.line, change.user))
                if user != change.user:
                    raise InputError(f"line {line} gives the badge {badge} to {user}")
            earlier = people.get(change.user)
            people[change.user] = _checked(_joined(earlier, change) if earlier else change)
        except InputError as error:
            raise InputError(f"line {row.line}: {error}") from None
    used = sheet.columns.values()
    ignored = [heading for at, heading in enumerate(sheet.header) if heading and at not in used]
    return StaffList(list(people.values()), ignored)


def _find_columns(header: list[str]) -> dict[str, int] | None:
    plain = [re.sub(r"\(.*\)|[\W_]", "", cell).casefold() for cell in header]
    places = {
        column: [at for at, cell in enumerate(plain) if re.fullmatch(pattern, cell)]
        for column, pattern in _HEADINGS.items()
    }
    if not places["id"] or (len(header) == 1 and re.search(r"[,;\t|]", header[0])):
        return None
    for column, found in places.items():
        named = [at for at in found if plain[at] == column.replace(" ", "")]
        places[column] = found = named or found
        if len(found) > 1:
            both = " and ".join(repr(header[at]) for at in found)
            raise InputError(f"the columns {both} may each be the {column}; rename one")
    return {column: found[0] for column, found in places.items() if found}


def _change(cells: dict[str, str], order: DayOrder | None) -> Change:
    if not any(map(str.isalnum, cells["id"])):
        raise InputError("it has no id; fill it in or delete the line")
    if _TOTAL.fullmatch(cells["id"]):
        raise InputError("it is a row of totals; delete it")
    fields: dict[str, Any] = {}
    if names := [cells[each] for each in ("name", "first name", "last name") if each in cells]:
        fields["name"] = plain_text(" ".join(cells.get("name", " ".join(names)).split()), "a name")
    if "badge" in cells:
        fields["badges"] = _badges(cells["badge"])
    if "doors" in cells:
        fields["doors"] = read_doors(cells["doors"])
    for column in _DAYS:
        if column in cells:
            fields[column.replace(" ", "_")] = _day(cells[column], order)
    if word := cells.get("suspended", "").lower():
        if word not in TRUE | FALSE | {"x"}:
            raise InputError(f"suspended is {word[:30]!r}, not yes or no")
        fields["suspended"] = word not in FALSE
    return Change(user_id(without_number_format(cells["id"], "id")), **fields)


def _badges(cell: str) -> tuple[str, ...]:
    badges = []
    for part in [cell] if _THOUSANDS.fullmatch(cell) else _parts(cell):
        if re.fullmatch(r"\w{4,}( +\w{4,})+", part):
            raise InputError(f"{part!r} may be one badge or several; drop the spaces, or use ;")
        if part.lower() in _NOTHING:
            continue
        badge = canonical(without_number_format(part, "badge"))
        # Such as "pending", or a formula's #REF!.
        if not re.fullmatch(r"[A-F]+|.*\d.*", badge) or re.fullmatch(r"#\D.*", part):
            raise InputError(f"{part[:40]!r} is no badge; correct it, or leave the cell empty")
        badges.append(badge)
    return tuple(dict.fromkeys(badges))


def read_doors(cell: str) -> tuple[str, ...] | None:
    """None is every door."""
    doors = [part for part in _parts(cell) if part.lower() not in _NOTHING]
    return None if any(door.lower() in EVERY_DOOR for door in doors) else tuple(doors)


def _parts(cell: str) -> list[str]:
    return [part.strip() for part in re.split(r"[;,|\n]", cell)]


def _day(cell: str, order: DayOrder | None) -> date | None:
    return None if cell.lower() in _NOTHING else read_day(cell, order)


def _joined(one: Change, other: Change) -> Change:
    """Some lists have a row for each badge or each door."""
    for field in ("name", "first_day", "last_day", "suspended"):
        if getattr(one, field) != getattr(other, field):
            cause = f"an earlier line has {one.user} too, and its {field.replace('_', ' ')} differs"
            raise InputError(cause)
    fields = {}
    for field in ("badges", "doors"):
        first, second = getattr(one, field), getattr(other, field)
        if first is not msgspec.UNSET:
            is_every_door = first is None or second is None
            fields[field] = None if is_every_door else tuple(dict.fromkeys(first + second))
    return msgspec.structs.replace(one, **fields)


def _checked(change: Change) -> Change:
    """The verifier would refuse the whole list, and name no line."""
    try:
        return msgspec.convert(msgspec.to_builtins(change), Change)
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("`$.", "`")) from None
