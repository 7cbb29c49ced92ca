"""`paraph restore`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import InputError
from paraph.places import Places
from paraph.settings import load_settings
from paraph_cli.common import JsonOption, YesOption, confirm, local_actor, new_app, print_json

app = new_app()


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `paraph backup`.")],
    key: Annotated[
        list[Path] | None, typer.Option(help="The store key, if this machine does not have it.")
    ] = None,
    accept_damage: Annotated[
        bool, typer.Option("--accept-damage", help="Go on although some records do not open.")
    ] = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Replace the store that the settings name by a backup. Stop every verifier first."""
    from paraph_verifier.store import backup
    from paraph_verifier.store.store import database_of, key_path, sole_use

    for path in (file, *(key or ())):
        if not path.is_file():
            raise InputError(f"there is no file {path}")
    places = Places.find()
    settings = load_settings(places).verifier
    places.state.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        sole_use(places.state, "the verifier is running; stop it, restore, and start it again"),
        closing(database_of(places, settings)) as target,
    ):
        if target.path.exists() if target.path else target.revision():
            confirm(f"Replace all that {target.name} holds?", yes=yes)
        summary = backup.restore(
            file, target, key_path(places), key or (), local_actor(), accept_damage=accept_damage
        )
    if as_json:
        print_json(summary._asdict())
    else:
        print(f"Restored {summary.users} people and {summary.audit_records} audit records.")
        print("Repeat any erasure or revocation that came after the backup was made.")
