"""`paraph audit`"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import Annotated

import msgspec
import typer
from msgspec.structs import astuple, replace

from paraph.admin import Admin
from paraph.errors import InputError
from paraph.messages.admin import AUDIT_ACTIONS, MAX_PAGE, AuditCheck, AuditRecord
from paraph.outcome import Outcome
from paraph_cli.common import JsonOption, new_app, print_json, print_table
from paraph_cli.main import EXIT_REFUSED
from paraph_cli.prompts import local_time
from paraph_cli.spreadsheet import print_csv

app = new_app()

SHOWN_BY_DEFAULT = 50
QUARTER_HOUR_S = 900
_OUTCOMES = (*Outcome, "done", "refused", "discard")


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
    if (verify or head) and any((user, action, outcome, pad, since, until, last, as_csv)):
        raise InputError("--verify checks the whole chain, so it takes no filter and no --csv")
    start, end = _moment(since), _moment(until)
    if start is not None and end is not None and start >= end:
        raise InputError("--until must be later than --since; a date alone means its midnight")
    is_cut_by_default = not (last or as_csv or as_json)
    last = SHOWN_BY_DEFAULT + 1 if is_cut_by_default else last
    with Admin() as admin:
        if verify or head:
            _show_check(admin.check_audit(head), as_json)
            return
        _check_names(admin, action, pad)
        records: Iterable[AuditRecord] = admin.audit(
            user=user,
            action=action,
            outcome=outcome,
            pad=pad,
            since=start,
            until=end,
            newest_first=last is not None,
            limit=last,
        )
        if last is not None:
            records = list(records)[::-1]
        if is_cut_by_default:
            _print_newest(list(records))
        else:
            (_print_csv if as_csv else _print_json if as_json else _print_table)(records)


def _check_names(admin: Admin, action: str | None, pad: str | None) -> None:
    """A mistyped filter must not look like a trail without incidents."""
    if action not in (None, *AUDIT_ACTIONS) and not any(admin.audit(action=action, limit=1)):
        raise InputError(f"there is no action {action!r}; choose from {', '.join(AUDIT_ACTIONS)}")
    if pad is not None and not any(admin.audit(pad=pad, limit=1, newest_first=True)):
        connected = [each.name for each in admin.status().pads]
        if pad not in connected:
            known = f"; connected: {', '.join(connected)}" if connected else ""
            raise InputError(f"no record names the pad {pad!r}, and it is not connected{known}")


def _print_newest(records: list[AuditRecord]) -> None:
    _print_table(records[-SHOWN_BY_DEFAULT:])
    if len(records) > SHOWN_BY_DEFAULT:
        print(f"These are the newest {SHOWN_BY_DEFAULT}. For more, pass --last N, --csv or --json.")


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
        if check.pruned:
            print(f"{check.pruned} older ones were pruned; see `paraph audit --action prune`.")
    else:
        print(f"The chain is broken: {check.problem}.")
    raise typer.Exit(0 if check.intact else EXIT_REFUSED)


def _batches(records: Iterable[AuditRecord]) -> Iterator[list[AuditRecord]]:
    """A trail may have a million records. The verifier reads on while a batch is printed."""
    rest = iter(records)
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(list, islice(rest, MAX_PAGE))
        while batch := coming.result():
            coming = reader.submit(list, islice(rest, MAX_PAGE))
            yield batch


def _print_json(records: Iterable[AuditRecord]) -> None:
    print("[", end="")
    for index, batch in enumerate(_batches(records)):
        lines = b",\n".join(map(msgspec.json.encode, map(_in_local_time, batch))).decode()
        print("," * bool(index), lines, sep="\n", end="")
    print("\n]")


def _print_csv(records: Iterable[AuditRecord]) -> None:
    print_csv([AuditRecord.__struct_fields__])
    for batch in _batches(records):
        print_csv(map(astuple, map(_in_local_time, batch)))


def _in_local_time(record: AuditRecord) -> AuditRecord:
    quarter, seconds = divmod(int(record.time), QUARTER_HOUR_S)
    hour, minute, zone = _start_of(quarter)
    return replace(record, time=f"{hour}{minute + seconds // 60:02}:{seconds % 60:02}{zone}")


@lru_cache(16)
def _start_of(quarter: int) -> tuple[str, int, str]:
    """Asking for the zone is slow, and clocks change only on a quarter of an hour."""
    text = local_time(quarter * QUARTER_HOUR_S)
    return text[:14], int(text[14:16]), text[19:]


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
            r.reference or "",
        )
        for r in records
    ]
    if rows:
        header = ("NO", "TIME", "ACTION", "ID", "OUTCOME", "SCORE", "PAD", "BY", "REFERENCE")
        print_table(header, rows)
    else:
        print("No record matches.")
