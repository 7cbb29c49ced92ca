"""`paraph report`"""

import sys
from datetime import date, timedelta
from typing import Annotated, Literal

import msgspec
import typer

from paraph.admin import Admin
from paraph.errors import InputError
from paraph.messages.doors import Tally
from paraph_cli.common import JsonOption, new_app, print_json, print_table
from paraph_cli.prompts import local_time
from paraph_cli.spreadsheet import print_csv

app = new_app()

_NO_SUBJECT = {"door": "(no pad)", "person": "(unknown or erased)"}


@app.command()
def report(
    month: Annotated[
        str | None, typer.Argument(help="Such as 2027-01, or `last`. By default, this month.")
    ] = None,
    by: Annotated[Literal["door", "person"], typer.Option(help="What each row is.")] = "door",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Count a month's attempts at the pads, by door or by person."""
    if as_csv and as_json:
        raise InputError("pass --csv or --json, not both")
    first = _first_day(month)
    with Admin() as admin:
        found = admin.report(first, by)
    header = [by if by == "door" else "id", *Tally.__struct_fields__[1:]]
    rows = [
        [row.subject or _NO_SUBJECT[by], *msgspec.structs.astuple(row)[1:]] for row in found.rows
    ]
    for line in (header, *rows) if by == "door" else ():
        del line[1]  # a door has no other name
    if as_json:
        print_json(found)
    elif as_csv:
        print_csv([header, *rows])
    else:
        print(f"Attempts in {first:%B %Y}")
        print_table([h.replace("_", " ").upper() for h in header], ([*map(str, r)] for r in rows))
    if found.pruned_until:
        since = local_time(found.pruned_until)
        print(f"This counts only from {since}; older records were pruned.", file=sys.stderr)


def _first_day(month: str | None) -> date:
    this_month = date.today().replace(day=1)
    if month is None:
        return this_month
    if month.lower() == "last":
        return (this_month - timedelta(1)).replace(day=1)
    try:
        year, number = map(int, month.split("-"))
        if year >= 1970:
            return date(year, number, 1)
    except ValueError:
        pass
    raise InputError(f"{month!r} is no month; write it as 2027-01")
