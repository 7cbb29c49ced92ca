"""`paraph verify`"""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from paraph.admin import Admin
from paraph.client import Client
from paraph.errors import InputError
from paraph.formats import ReadOptions, read_specimen
from paraph.messages.client import Result
from paraph.outcome import Outcome
from paraph.reasons import Category, Reason
from paraph_cli.common import JsonOption, PadOption, new_app, print_json
from paraph_cli.main import EXIT_BAD_INPUT, EXIT_FAULT, EXIT_REFUSED
from paraph_cli.prompts import TimeoutOption, show_prompt
from paraph_cli.reading import reads_files

app = new_app()


@app.command()
@reads_files
def verify(
    user: Annotated[str | None, typer.Argument(metavar="ID", help="The person's id.")] = None,
    file: Annotated[
        Path | None, typer.Argument(help="A signature, a scan, or a folder of them.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option("--from", help="Check many people's files, one folder each.")
    ] = None,
    pad: PadOption = None,
    timeout_s: TimeoutOption = None,
    reference: Annotated[
        str | None, typer.Option(help="A transaction to bind in a receipt; see --json.")
    ] = None,
    as_json: JsonOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Verify a signature: from the pad, or as an admin from files. A folder gives CSV."""
    if (user is None) == (folder is None):
        raise InputError("give either an ID or --from FOLDER")
    if (file or folder) and (pad, timeout_s) != (None, None):
        raise InputError("--pad and --timeout are for signing on a pad, not for FILE")
    if folder := folder or (file if file and file.is_dir() else None):
        raise typer.Exit(_verify_folder(folder, user, reference, reading, as_json))
    assert user is not None
    if file is None:
        with Client() as client:
            result = client.verify(
                user, pad=pad, timeout_s=timeout_s, reference=reference, on_event=show_prompt
            )
    else:
        try:
            with Admin() as admin:
                result = admin.submit(user, read_specimen(file, reading), reference=reference)
        except InputError as error:
            if not as_json:
                raise
            result = Result.of(Reason.BAD_REQUEST, str(error))
    _show(result, as_json)
    raise typer.Exit(_exit_status(result))


def _verify_folder(
    folder: Path, user: str | None, prefix: str | None, reading: ReadOptions, as_json: bool
) -> int:
    from paraph_cli.spreadsheet import print_csv
    from paraph_cli.verify_folder import COLUMNS, check_folder

    checked, outcomes = check_folder(folder, user, prefix, reading), Counter[Outcome]()
    if not as_json:
        print_csv([COLUMNS])
    for each in checked:
        outcomes[each.result.outcome] += 1
        if as_json:
            print_json({"file": each.file, "id": each.user, **_members(each.result)})
        else:
            print_csv([each.row()])
        sys.stdout.flush()  # each decision is final, so its row must outlast an interruption
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()), file=sys.stderr)
    return 0 if outcomes.keys() == {Outcome.ACCEPT} else EXIT_REFUSED


def _members(result: Result) -> dict[str, object]:
    return {name: value for name, value in msgspec.to_builtins(result).items() if name != "type"}


def _show(result: Result, as_json: bool) -> None:
    if as_json:
        print_json(_members(result))
        return
    line = f"{result.outcome}: {result.message}" if result.message else str(result.outcome)
    if result.score is not None:
        line += f" (score {result.score:.2f})"
    if result.tries_left:
        line += f"; tries left: {result.tries_left}"
    if result.review:
        line += f"; review {result.review}"
    print(line)
    if result.place:
        print(f"signature at {result.place} (left, top, width, height)")


def _exit_status(result: Result) -> int:
    if result.outcome is Outcome.ERROR:
        is_mistake = result.reason and result.reason.category is Category.MISTAKE
        return EXIT_BAD_INPUT if is_mistake else EXIT_FAULT
    return 0 if result.accepted else EXIT_REFUSED
