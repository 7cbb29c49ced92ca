"""`paraph users`"""

import math
import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from paraph.admin import Admin
from paraph.errors import InputError
from paraph.files import write_private
from paraph.messages.admin import User
from paraph_cli.common import (
    JsonOption,
    YesOption,
    check_output,
    confirm,
    new_app,
    print_json,
    print_table,
)
from paraph_cli.prompts import UserArgument, local_time

app = new_app("List, show, unlock, export or erase profiles, or change when one expires.")


def references_in_words(user: User) -> str:
    counts = {"pen": user.pen_references, "scan": user.scan_references}
    return " and ".join(f"{n} {kind}" for kind, n in counts.items() if n) + " references"


def _state(user: User) -> str:
    if user.expired:
        return "expired"
    if user.retry_after_s:
        return f"delayed for {math.ceil(user.retry_after_s)} s"
    return "locked" if user.locked else "open, but not for scans" if user.scans_locked else "open"


@app.command("list")
def list_users(as_json: JsonOption = False) -> None:
    """List everyone who is enrolled."""
    with Admin() as admin:
        users = admin.users()
    if as_json:
        print_json(users)
    elif not users:
        print("Nobody is enrolled; see `paraph enroll --help`.")
    else:
        rows = [
            (u.user, references_in_words(u), local_time(u.enrolled_at), _state(u)) for u in users
        ]
        print_table(("ID", "HAS", "ENROLLED", "STATE"), rows)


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
    """Write all that the store holds about a person, as JSON that is not encrypted."""
    if file is not None:
        check_output(file, yes=yes)
    with Admin() as admin:
        exported = admin.export(user)
    if file is None:
        print_json(exported)
    else:
        write_private(file, msgspec.json.encode(exported), replace=True)
        print(f"Wrote {file}. It holds signatures in the clear.", file=sys.stderr)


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
        ("References", f"{references_in_words(user)}, {user.refreshed_references} refreshed"),
        ("Enrolled", local_time(user.enrolled_at)),
        *(("Consent", f"{local_time(c.time)} ({c.mode}) {c.note}") for c in user.consents),
        ("Expires", local_time(user.expires_at) if user.expires_at else "never"),
        ("State", f"{_state(user)}, after {user.failures} failures in a row"),
        *([("Scans", f"{user.scan_failures} rejected in a row")] if user.scan_failures else []),
    ]
    print_table(("Id", user.user), rows)
