"""`paraph audit`"""

import csv
import sys
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated

import msgspec
import typer

from paraph.admin import Admin
from paraph.errors import InputError
from paraph.messages.admin import AuditCheck, AuditRecord
from paraph.outcome import Outcome
from paraph_cli.common import JsonOption, new_app, print_json, print_table
from paraph_cli.main import EXIT_REFUSED
from paraph_cli.prompts import local_time

app = new_app()

SHOWN_BY_DEFAULT = 50
_OUTCOMES = (*Outcome, "done", "refused", "discard")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@app.command()
def audit(
    user: Annotated[str | None, typer.Option(help="Only this id.")] = None,
    action: Annotated[str | None, typer.Option(help="Such as verify or enroll.")] = None,
    outcome: Annotated[str | None, typer.Option(help="Such as accept or reject.")] = None,
    pad: Annotated[str | None, typer.Option(help="Only this pad.")] = None,
    since: Annotated[str | None, typer.Option(help="From this ISO 8601 date or time.")] = None,
    until: Annotated[str | None, typer.Option(help="Before this date or time.")] = None,
    last: Annotated[
        int | None, typer.Option(min=1, help="Only the newest N. The table shows 50 by default.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: JsonOption = False,
    verify: Annotated[bool, typer.Option("--verify", help="Check the whole chain.")] = False,
    head: Annotated[
        str | None, typer.Option(help="With --verify: a head noted earlier, to show a rollback.")
    ] = None,
) -> None:
    """Show, export or verify the audit trail."""
    if as_csv and as_json:
        raise InputError("pass --csv or --json, not both")
    if outcome is not None and outcome not in _OUTCOMES:
        raise InputError(f"there is no outcome {outcome!r}; choose from {', '.join(_OUTCOMES)}")
    last = last or (None if as_csv or as_json else SHOWN_BY_DEFAULT)
    with Admin() as admin:
        if verify or head:
            _show_check(admin.check_audit(head), as_json)
            return
        records: Iterable[AuditRecord] = admin.audit(
            user=user,
            action=action,
            outcome=outcome,
            pad=pad,
            since=_moment(since),
            until=_moment(until),
            newest_first=last is not None,
            limit=last,
        )
        if last is not None:
            records = reversed(list(records))
        (_print_csv if as_csv else _print_json if as_json else _print_table)(records)


def _moment(text: str | None) -> float | None:
    try:
        return None if text is None else datetime.fromisoformat(text).timestamp()
    except ValueError:
        raise InputError(f"{text!r} is no date; write 2027-01-31 or 2027-01-31T08:00") from None


def _show_check(check: AuditCheck, as_json: bool) -> None:
    if as_json:
        print_json(check)
    elif check.intact:
        print(f"The chain of {check.records} records is intact. Its head is {check.head}")
    else:
        print(f"The chain is broken: {check.problem}.")
    raise typer.Exit(0 if check.intact else EXIT_REFUSED)


def _fields(record: AuditRecord) -> dict[str, object]:
    return msgspec.structs.asdict(record) | {"time": local_time(record.time)}


def _print_json(records: Iterable[AuditRecord]) -> None:
    """One array, written as it comes, since a trail may have a million records."""
    print("[", end="")
    for index, record in enumerate(records):
        print("," * bool(index), msgspec.json.encode(_fields(record)).decode(), sep="\n", end="")
    print("\n]")


def _print_csv(records: Iterable[AuditRecord]) -> None:
    # Quoting all text keeps it in one cell where a spreadsheet splits at semicolons too.
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(AuditRecord.__struct_fields__)
    writer.writerows(map(_as_text, _fields(record).values()) for record in records)


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _print_table(records: Iterable[AuditRecord]) -> None:
    rows = [
        (
            str(r.serial),
            local_time(r.time),
            r.action,
            r.user or (f"(erased {r.pseudonym})" if r.pseudonym else ""),
            " ".join(filter(None, (r.outcome, r.reason))),
            "" if r.score is None else f"{r.score:.2f}",
            r.pad or "",
            r.actor or "",
        )
        for r in records
    ]
    print_table(("NO", "TIME", "ACTION", "ID", "OUTCOME", "SCORE", "PAD", "BY"), rows)
