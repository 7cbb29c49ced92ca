"""`paraph tills`"""

from pathlib import Path
from typing import Annotated

import typer

from paraph.admin import Admin
from paraph.errors import InputError
from paraph.files import private_file
from paraph.messages.sales import Scope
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
from paraph_cli.prompts import local_time

app = new_app("Add, list and revoke the keys of tills.")

NameArgument = Annotated[str, typer.Argument(help="The till's name.")]


@app.command()
def add(
    name: NameArgument,
    scope: Annotated[
        list[str],
        typer.Option(metavar="SCOPE,...", help=f"What it may do: {', '.join(Scope)}."),
    ],
    out: Annotated[
        Path | None, typer.Option(help="Write the key to this private file, and do not print it.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Make a key for a till. It is shown only this once."""
    scopes = [_scope(word) for words in scope for word in words.replace(",", " ").split()]
    if out is None:
        with Admin() as admin:
            key = admin.add_till(name, scopes)
        report({"name": name, "scopes": scopes, "key": key}, key, as_json=as_json)
        return
    if out.exists():
        raise InputError(f"{out} exists already; move it away, or choose another name")
    check_output(out, yes=False)
    # The file is opened first: a till whose key is lost would only block its name.
    with private_file(out) as stream, Admin() as admin:
        stream.write(f"{admin.add_till(name, scopes)}\n".encode())
    report({"name": name, "scopes": scopes, "file": str(out)}, f"Wrote {out}.", as_json=as_json)


def _scope(word: str) -> Scope:
    try:
        return Scope(word.lower())
    except ValueError:
        raise InputError(f"there is no scope {word!r}; choose from {', '.join(Scope)}") from None


@app.command()
def revoke(name: NameArgument, yes: YesOption = False, as_json: JsonOption = False) -> None:
    """Refuse a till's key and its tickets from now on, at every terminal."""
    confirm(f"Revoke the key of the till {name}?", yes=yes)
    with Admin() as admin:
        admin.revoke_till(name)
    report({"revoked": name}, f"Revoked {name}.", as_json=as_json)


@app.command("list")
def list_tills(as_json: JsonOption = False) -> None:
    """List the tills that have a key."""
    with Admin() as admin:
        tills = admin.tills()
    if as_json:
        print_json(tills)
    else:
        rows = [(till.name, ",".join(till.scopes), local_time(till.added_at)) for till in tills]
        print_table(("NAME", "SCOPES", "ADDED"), rows)
