"""`paraph backup`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import Fault
from paraph.places import Places
from paraph.settings import load_settings
from paraph_cli.common import (
    JsonOption,
    YesOption,
    check_output,
    local_actor,
    new_app,
    print_json,
    refuse_own_file,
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
    """Copy the store and the files beside the settings to one file, while the verifier runs."""
    from paraph_verifier.store.backup import back_up, check_target
    from paraph_verifier.store.store import key_path

    places = Places.find()
    refuse_own_file(file)
    check_target(file)
    check_output(file, yes=yes)
    done = back_up(places, load_settings(places), file, local_actor(), with_key=with_key)
    summary = done.summary
    if as_json:
        facts = {"with_key": with_key, "file": str(done.file), "enclosed": done.enclosed}
        print_json(summary._asdict() | facts | {"audited": done.unrecorded is None})
    elif not summary.problem:
        held = [f"{summary.users} people", f"{summary.audit_records} audit records"]
        print(f"Wrote {file}: {', '.join(held + done.enclosed)}.")
        print(
            "It encloses the store key, so guard it as you guard the key."
            if with_key
            else f"It is useless without {key_path(places)}: keep a copy of that somewhere else."
        )
    if done.unrecorded:
        print(f"paraph: this backup is not in the audit trail: {done.unrecorded}", file=sys.stderr)
    if summary.problem:
        raise Fault(
            f"the store is damaged: {summary.problem}. {file} was not touched, and what could be "
            f"read is in {done.file}. Mend the store with `paraph restore` and the last good backup"
        )
