"""`paraph users`"""

import sys
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from paraph.admin import Admin
from paraph.errors import InputError
from paraph.files import write_private
from paraph.messages.admin import User
from paraph.messages.people import PersonState
from paraph.staff_list import read_doors
from paraph.written_days import read_day
from paraph_cli.common import (
    JsonOption,
    YesOption,
    check_output,
    confirm,
    new_app,
    print_json,
    print_table,
    report,
)
from paraph_cli.people_text import details_in_words, references_in_words, state_in_words
from paraph_cli.prompts import UserArgument, local_time
from paraph_cli.users_import import import_list

app = new_app("Import, list, change, unlock, export or erase people.")
app.command("import")(import_list)

BadgesOption = Annotated[
    list[str] | None, typer.Option("--badge", help="Give this badge too. It may be repeated.")
]
NameOption = Annotated[str | None, typer.Option(help="The person's name.")]
DoorsOption = Annotated[str | None, typer.Option(help="Pads' names with commas, all or none.")]
DayOption = Annotated[str | None, typer.Option(metavar="DAY", help="2027-01-31, today or none.")]


@app.command("list")
def list_users(
    everyone: Annotated[
        bool, typer.Option("--all", help="Also those who are not enrolled yet.")
    ] = False,
    state: Annotated[PersonState | None, typer.Option(help="Only those in this state.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List everyone who is enrolled."""
    with Admin() as admin:
        found = [user for user in admin.users(everyone=True) if state in (None, user.state)]
    users = [user for user in found if user.enrolled_at is not None or everyone or state]
    if as_json:
        print_json(users)
        return
    if users:
        print_table(("ID", "HAS", "ENROLLED", "STATE", "NAME"), map(_row, users))
    else:
        print("Nobody matches." if state else "Nobody is enrolled; see `paraph enroll --help`.")
    if len(found) > len(users):
        print(f"{len(found) - len(users)} more are not enrolled yet; --all lists them.")


def _row(user: User) -> tuple[str, ...]:
    enrolled = "not yet" if user.enrolled_at is None else local_time(user.enrolled_at)
    return user.user, references_in_words(user), enrolled, state_in_words(user), user.details.name


@app.command()
def add(
    user: UserArgument,
    name: NameOption = None,
    badges: BadgesOption = None,
    doors: DoorsOption = None,
    first_day: DayOption = None,
    last_day: DayOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a person, who may enroll later. Without --doors, they may use every door."""
    _change(user, as_json, is_new=True, **_fields(name, badges, doors, first_day, last_day))


@app.command()
def change(
    user: UserArgument,
    name: NameOption = None,
    badges: BadgesOption = None,
    withdrawn: Annotated[
        list[str] | None, typer.Option("--withdraw-badge", help="Stop this badge from working.")
    ] = None,
    doors: DoorsOption = None,
    first_day: DayOption = None,
    last_day: DayOption = None,
    as_json: JsonOption = False,
) -> None:
    """Change a person's name, badges, doors or days. It holds at once, at every door."""
    fields = _fields(name, badges, doors, first_day, last_day)
    if not (fields or withdrawn):
        raise InputError("say what to change; see `paraph users change --help`")
    _change(user, as_json, withdraw_badges=tuple(withdrawn or ()), **fields)


@app.command()
def suspend(user: UserArgument, as_json: JsonOption = False) -> None:
    """Refuse a person at every pad, and keep all that is stored."""
    _change(user, as_json, suspended=True)


@app.command()
def reinstate(user: UserArgument, as_json: JsonOption = False) -> None:
    """Lift a suspension."""
    _change(user, as_json, suspended=False)


@app.command()
def pin(
    user: UserArgument,
    until: Annotated[
        str | None, typer.Option(metavar="DAY", help="The last day on which the PIN works.")
    ] = None,
    end: Annotated[bool, typer.Option("--end", help="End the PIN now.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Give someone who cannot sign a PIN, which is shown only now."""
    last_day = None if until is None else _day(until)
    if end == (last_day is not None):
        raise InputError("pass either --until DAY or --end")
    with Admin() as admin:
        if last_day:
            new = admin.set_pin(user, last_day)
            text = f"The PIN of {user} is {new.pin}. It works to the end of {last_day}."
            report(new, f"{text} It cannot be shown again.", as_json=as_json)
        else:
            admin.end_pin(user)
            report({"pin": None}, f"{user} has no PIN now.", as_json=as_json)


def _fields(
    name: str | None,
    badges: list[str] | None,
    doors: str | None,
    first_day: str | None,
    last_day: str | None,
) -> dict[str, object]:
    fields: dict[str, object] = {"add_badges": tuple(badges)} if badges else {}
    if name is not None:
        fields["name"] = name
    if doors is not None:
        fields["doors"] = read_doors(doors)
    days = {"first_day": first_day, "last_day": last_day}
    return fields | {field: _day(text) for field, text in days.items() if text is not None}


def _day(text: str) -> date | None:
    words = {"none": None, "today": date.today()}
    return words[text.lower()] if text.lower() in words else read_day(text)


def _change(user: str, as_json: bool, **fields: Any) -> None:
    with Admin() as admin:
        changed = admin.change_person(user, **fields)
        _show(changed, as_json)
        if fields.get("doors"):
            for door in sorted({*(changed.details.doors or ())} - {d.name for d in admin.doors()}):
                print(f"No door is called {door} yet; see `paraph doors list`.", file=sys.stderr)


@app.command()
def show(user: UserArgument, as_json: JsonOption = False) -> None:
    """Show one profile."""
    with Admin() as admin:
        _show(admin.user(user), as_json)


@app.command()
def unlock(user: UserArgument, as_json: JsonOption = False) -> None:
    """Lift a delay or a lock, and forget the failures."""
    with Admin() as admin:
        _show(admin.unlock(user), as_json)


@app.command()
def expiry(
    user: UserArgument,
    in_days: Annotated[
        float | None, typer.Option(help="Refuse the profile from then on, and erase it.")
    ] = None,
    never: Annotated[bool, typer.Option("--never", help="Make the profile permanent.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Change when a profile expires."""
    if never == (in_days is not None):
        raise InputError("pass either --in-days or --never")
    with Admin() as admin:
        _show(admin.set_expiry(user, in_days), as_json)


@app.command()
def export(
    user: UserArgument,
    file: Annotated[Path | None, typer.Argument(help="By default, standard output.")] = None,
    yes: YesOption = False,
    as_json: Annotated[bool, typer.Option("--json", help="The export is always JSON.")] = True,
) -> None:
    """Write all that the store holds about a person, as JSON that is not encrypted.

    Beside FILE goes a page that they can read, with `.html` added to its name.
    """
    from paraph_cli.export_page import export_page

    page = Path(f"{file}.html")
    if file is not None:
        check_output(file, yes=yes)
        check_output(page, yes=yes)
    with Admin() as admin:
        exported = admin.export(user)
    if file is None:
        print_json(exported)
    else:
        write_private(file, msgspec.json.encode(exported), replace=True)
        write_private(page, export_page(exported, file.name).encode(), replace=True)
        print(f"Wrote {file} and {page}. They hold signatures in the clear.", file=sys.stderr)


@app.command()
def erase(user: UserArgument, yes: YesOption = False, as_json: JsonOption = False) -> None:
    """Erase a profile for good, and unlink it from the audit trail."""
    confirm(f"Erase {user} for good?", yes=yes)
    with Admin() as admin:
        admin.erase(user)
    if as_json:
        print_json({"erased": user})
    else:
        print(f"Erased {user}. Backups and exports made earlier still hold the profile.")


def _show(user: User, as_json: bool) -> None:
    if as_json:
        print_json(user)
        return
    rows = [
        *details_in_words(user.details).items(),
        *([("PIN", f"until {user.pin_last_day}")] if user.pin_last_day else []),
        ("References", f"{references_in_words(user)}, {user.refreshed_references} refreshed"),
        ("Enrolled", "not yet" if user.enrolled_at is None else local_time(user.enrolled_at)),
        *(("Consent", f"{local_time(c.time)} ({c.mode}) {c.note}") for c in user.consents),
        ("Expires", local_time(user.expires_at) if user.expires_at else "never"),
        (
            "State",
            f"{state_in_words(user)}; failures in a row: {user.failures}",
        ),
        *([("Scans", f"{user.scan_failures} rejected in a row")] if user.scan_failures else []),
    ]
    print_table(("Id", user.user), rows)
