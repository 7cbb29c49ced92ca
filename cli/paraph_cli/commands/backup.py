"""`paraph backup`"""

from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import Fault, InputError
from paraph.places import Places
from paraph.settings import load_settings
from paraph_cli.common import (
    JsonOption,
    YesOption,
    check_output,
    local_actor,
    new_app,
    print_json,
)

app = new_app()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The backup to write.")],
    with_key: Annotated[
        bool, typer.Option("--with-key", help="Enclose the key: whoever has the file can read it.")
    ] = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Copy the store to one file, while the verifier runs."""
    from paraph_verifier.store.backup import back_up
    from paraph_verifier.store.store import key_path, open_store

    places = Places.find()
    if file.resolve() in (places.store.resolve(), key_path(places).resolve()):
        raise InputError(f"{file} is part of the store itself; choose another name")
    check_output(file, yes=yes)
    with open_store(places, load_settings(places).verifier) as store:
        summary = back_up(store, file, local_actor(), with_key=with_key)
    if as_json:
        print_json(summary._asdict() | {"with_key": with_key})
    else:
        print(f"Wrote {file}: {summary.users} people, {summary.audit_records} audit records.")
        print(
            "It encloses the store key, so guard it as you guard the key."
            if with_key
            else f"It is useless without {key_path(places)}: keep a copy of that somewhere else."
        )
    if summary.problem:
        raise Fault(f"the store is damaged, and so is this backup: {summary.problem}")
