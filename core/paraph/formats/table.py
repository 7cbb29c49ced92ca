"""CSV as spreadsheets save it. Columns are found by name."""

import csv
import re
import unicodedata
from itertools import accumulate, groupby, islice

from paraph.errors import InputError
from paraph.formats import samples, table_cells
from paraph.formats.options import ReadOptions
from paraph.formats.samples import Column, decimal
from paraph.formats.table_cells import Cells
from paraph.formats.table_header import Heading, heading
from paraph.signature import Signature

EXAMPLE = "x,y (down),time (ms),pressure,stroke"
COMMENT = "#"  # numpy writes its header after one
DELIMITERS = ",;\t| "
MAX_TITLE_LINES = 100
MAX_HEADER_CHARACTERS = 10_000

_COMMENT_LINE = re.compile(r"#+(\s|$)")  # unlike a spreadsheet's #N/A


def parse(text: str, options: ReadOptions) -> Signature:
    lines = _lines(text)
    samples.check_row_count(len(lines) // 2)
    try:
        if (header := find_header(lines)) is None:
            raise InputError(f"no header names the columns x and y; add one such as: {EXAMPLE}")
        start, delimiter = header
        headings, cells, _ = _columns(lines, start, delimiter)
    except csv.Error as error:
        raise InputError(f"it is not well-formed CSV: {error}") from None
    clocked = "time" in cells and table_cells.is_clock(cells["time"])
    _check_options(headings, clocked, options)
    roles = ("x", "y", "pressure") if clocked else ("x", "y", "pressure", "time")
    numeric = [role for role in roles if role in cells]
    mark = table_cells.decimal_mark([cells[role] for role in numeric], delimiter)
    values = {role: table_cells.numbers(cells[role], mark) for role in numeric}
    time_s = samples.steady_clock(len(values["x"]), options.rate_hz)
    if clocked:
        time_s = samples.seconds(table_cells.clock_seconds(cells["time"]), 1)
    elif "time" in values:
        per_second = samples.ticks_per_second(headings["time"].per_second, options)
        time_s = samples.seconds(values["time"], per_second)
    y, units_per_mm = _upwards(values["y"], headings, options)
    stated_pressure = headings["pressure"].full_pressure if "pressure" in headings else None
    return samples.assemble(
        _strokes(cells, values.get("pressure")),
        time_s,
        values["x"],
        y,
        values.get("pressure"),
        full_pressure=stated_pressure or options.full_pressure or 1,
        units_per_mm=units_per_mm,
    )


def find_header(lines: list[str]) -> tuple[int, str] | None:
    """The index of the line that names x and y, and its delimiter."""
    return _find_header(lines, guessing=False) or _find_header(lines, guessing=True)


def ignored_columns(text: str) -> list[str]:
    """Of a file that `parse` reads."""
    lines = _lines(text)
    return _columns(lines, *(find_header(lines) or (0, ",")))[2]


def _lines(text: str) -> list[str]:
    return unicodedata.normalize("NFKC", text).splitlines(keepends=True)


def _find_header(lines: list[str], *, guessing: bool) -> tuple[int, str] | None:
    for index, line in enumerate(islice(lines, MAX_TITLE_LINES)):
        line = line.lstrip(COMMENT)
        for delimiter in DELIMITERS:
            if delimiter in line and len(line) < MAX_HEADER_CHARACTERS:
                names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                found = filter(None, map(heading, names))
                roles = [each.role for each in found if guessing or not each.is_guess]
                # A title in words may mention x and y too.
                if {"x", "y"} <= set(roles) and (delimiter != " " or 2 * len(roles) > len(names)):
                    return index, delimiter
    return None


def _columns(
    lines: list[str], start: int, delimiter: str
) -> tuple[dict[str, Heading], dict[str, Cells], list[str]]:
    table = [lines[start].lstrip(COMMENT), *lines[start + 1 :]]
    reader = csv.reader(table, delimiter=delimiter, skipinitialspace=True, strict=True)
    names = [name.strip() for name in next(reader)]
    rows = {}
    for raw in reader:
        row = list(map(str.strip, raw))
        if any(row) and row != names and not _COMMENT_LINE.match(row[0]):
            rows[start + reader.line_num] = row
    first = next(iter(rows), 0)
    if rows and not any(character.isdigit() for character in "".join(rows[first])):
        units = rows.pop(first) + [""] * len(names)  # a row of units under the names
        names = [f"{n} ({unit})" if unit else n for n, unit in zip(names, units, strict=False)]
    if not rows:
        raise InputError("it has a header but no rows")
    places = _places(names, list(rows.values()))
    needed = max(place for place, _ in places.values()) + 1
    for line, row in rows.items():
        if len(row) < needed or any(row[len(names) :]):
            raise InputError(f"line {line} has {len(row)} cells, but the header has {len(names)}")
    headings, cells, numbers = {}, {}, list(rows)
    for role, (place, found) in places.items():
        texts = [row[place] for row in rows.values()]
        if any(texts) or role in ("x", "y"):
            headings[role], cells[role] = found, Cells(repr(found.text), texts, numbers)
    used = {place for place, _ in places.values()}
    return headings, cells, [name for at, name in enumerate(names) if name and at not in used]


def _places(names: list[str], rows: list[list[str]]) -> dict[str, tuple[int, Heading]]:
    named = [(place, found) for place, found in enumerate(map(heading, names)) if found]
    stated = {found.role for _, found in named if not found.is_guess}
    places: dict[str, tuple[int, Heading]] = {}
    for place, found in named:
        if found.is_guess and (found.role in stated or not _bears_out(found, place, rows)):
            continue
        if found.role in places:
            raise InputError(
                f"both {places[found.role][1].text!r} and {found.text!r} could be the "
                f"{found.role} column; rename or remove one"
            )
        places[found.role] = place, found
    if not {"x", "y"} <= places.keys():
        raise InputError("the row under the header is neither numbers nor units")
    return places


def _bears_out(guess: Heading, place: int, rows: list[list[str]]) -> bool:
    runs = [text for text, _ in groupby(row[place] for row in rows if place < len(row))]
    if guess.role == "stroke":  # unlike a row's number, it stays the same for a while
        return 1 < len(runs) == len(set(runs)) <= len(rows) // 3
    return len(runs) > 1 or guess.role in ("x", "y")


def _check_options(headings: dict[str, Heading], clocked: bool, options: ReadOptions) -> None:
    """Ask for all that is missing at once."""
    unknown = []
    if "time" in headings and not (clocked or headings["time"].per_second or options.time_unit):
        unknown.append("its unit of time (pass --time-unit ms, s or us, or name it 'time (ms)')")
    if not (headings["y"].y_axis or options.y_axis):
        unknown.append(
            "which way y grows (pass --y-axis down, as on screens, or up, or name it 'y (down)')"
        )
    if unknown:
        raise InputError(f"the header does not say {', nor '.join(unknown)}")


def _upwards(
    y: Column, headings: dict[str, Heading], options: ReadOptions
) -> tuple[Column, float | None]:
    """y in the unit of x, and that unit."""
    x_density, y_density = headings["x"].units_per_mm, headings["y"].units_per_mm
    factor = x_density / y_density if x_density and y_density else 1
    if (headings["y"].y_axis or options.y_axis) == "down":
        factor = -factor
    return [value * factor for value in y], x_density


def _strokes(cells: dict[str, Cells], pressure: Column | None) -> list[slice]:
    if "down" in cells:
        down = table_cells.truths(cells["down"], "down", "up")
    elif "up" in cells:
        down = [not up for up in table_cells.truths(cells["up"], "up", "down")]
    else:
        down = samples.touching(pressure, len(cells["x"].texts))
        if "stroke" in cells:  # a row that names its stroke is ink, however light
            down = [
                on or bool(label) for on, label in zip(down, cells["stroke"].texts, strict=True)
            ]
    if "stroke" not in cells:
        return samples.stroke_spans(down)
    # Under a merged cell, the number stands in the stroke's first row only.
    labels = list(accumulate(cells["stroke"].texts, _or_above))
    return samples.stroke_spans(down, labels)


def _or_above(above: str, label: str) -> str:
    return label or above


def encode(signature: Signature) -> bytes:
    """The header states every unit, so that the file reads back with no option."""
    unit = f" ({decimal(signature.units_per_mm)} per mm)" if signature.units_per_mm else ""
    names = ["stroke", f"x{unit}", f"y up{unit}" if unit else "y (up)"]
    names += ["time (ms)"] * (signature.time_s is not None)
    names += ["pressure (0-1)"] * (signature.pressure is not None)
    lines = [",".join(names)]
    for number, stroke in enumerate(signature.strokes(), 1):
        for time_s, x, y, pressure in stroke:
            row = (number, x, y, time_s and time_s * 1000, pressure)
            lines.append(",".join(decimal(value) for value in row if value is not None))
    return "\r\n".join([*lines, ""]).encode()
