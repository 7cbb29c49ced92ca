"""`paraph enroll`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from paraph.admin import Admin
from paraph.client import Refused
from paraph.errors import InputError
from paraph.formats import ReadOptions, read_specimen
from paraph.messages.admin import DEFAULT_REFERENCES, MAX_REFERENCES, EnrollMode
from paraph.reasons import Category
from paraph_cli.common import (
    JsonOption,
    PadOption,
    YesOption,
    confirm,
    login_name,
    new_app,
    print_json,
)
from paraph_cli.main import EXIT_BAD_INPUT, EXIT_REFUSED
from paraph_cli.people_text import references_in_words
from paraph_cli.prompts import TimeoutOption, local_time, show_prompt
from paraph_cli.reading import reads_files

app = new_app()

ADDED_BY_DEFAULT = 3


@app.command()
@reads_files
def enroll(
    user: Annotated[str | None, typer.Argument(metavar="ID", help="The person's id.")] = None,
    files: Annotated[list[Path] | None, typer.Argument(help="Signatures or scans.")] = None,
    folder: Annotated[
        Path | None, typer.Option("--from", help="Import many people, one folder each.")
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Add references to a profile.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the old references of the same kind.")
    ] = False,
    count: Annotated[
        int | None,
        typer.Option(min=1, max=MAX_REFERENCES, help="Signatures from the pad: 5, or 3 to add."),
    ] = None,
    consent: Annotated[
        str | None, typer.Option(help="How consent was given. By default, on your word.")
    ] = None,
    expires_in_days: Annotated[float | None, typer.Option(help="Erase the profile then.")] = None,
    pad: PadOption = None,
    timeout_s: TimeoutOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Enroll a person, from the pad when no file is given."""
    if add and replace:
        raise InputError("pass --add or --replace, not both")
    mode: EnrollMode = "add" if add else "replace" if replace else "new"
    consent = f"attested by {login_name()} at enrollment" if consent is None else consent
    if folder is not None and user is None:
        if replace:
            confirm(f"Replace the references of everyone in {folder}?", yes=yes)
        _import(folder, consent, mode, expires_in_days, reading, as_json)
        return
    if user is None or folder is not None:
        raise InputError("give either an ID or --from FOLDER")
    try:
        with Admin() as admin:
            specimens = [read_specimen(file, reading) for file in files or ()]
            if replace:
                confirm(f"Replace the references of {admin.user(user).user}?", yes=yes)
            enrolled = admin.enroll(
                user,
                specimens,
                consent=consent,
                mode=mode,
                count=count or (ADDED_BY_DEFAULT if add else DEFAULT_REFERENCES),
                pad=pad,
                timeout_s=timeout_s,
                expires_in_days=expires_in_days,
                on_event=show_prompt,
            )
    except Refused as refusal:
        raise _refuse(refusal, files or [], as_json) from None
    if as_json:
        print_json(enrolled)
    else:
        until = f", until {local_time(enrolled.expires_at)}" if enrolled.expires_at else ""
        print(f"Enrolled {enrolled.user} with {references_in_words(enrolled)}{until}.")


def _refuse(refusal: Refused, files: list[Path], as_json: bool) -> typer.Exit:
    at_fault = files[refusal.index] if files and refusal.index is not None else None
    message = f"{at_fault}: {refusal.cause}" if at_fault else str(refusal)
    if as_json:
        print_json({"reason": refusal.reason, "message": message})
    else:
        print(f"paraph: not enrolled: {message}", file=sys.stderr)
    return typer.Exit(
        EXIT_BAD_INPUT if refusal.reason.category is Category.MISTAKE else EXIT_REFUSED
    )


def _import(
    folder: Path,
    consent: str,
    mode: EnrollMode,
    expires_in_days: float | None,
    reading: ReadOptions,
    as_json: bool,
) -> None:
    from paraph.importing import import_people

    report = import_people(
        folder, consent=consent, mode=mode, expires_in_days=expires_in_days, reading=reading
    )
    if as_json:
        print_json(report)
    else:
        print(report.summary())
    raise typer.Exit(EXIT_REFUSED if report.refused else 0)
