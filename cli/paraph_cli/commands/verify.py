"""`paraph verify`"""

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
from paraph_cli.prompts import TimeoutOption, UserArgument, show_prompt
from paraph_cli.reading import reads_files

app = new_app()


@app.command()
@reads_files
def verify(
    user: UserArgument,
    file: Annotated[Path | None, typer.Argument(help="A signature or a scan.")] = None,
    pad: PadOption = None,
    timeout_s: TimeoutOption = None,
    reference: Annotated[
        str | None, typer.Option(help="A transaction to bind in a receipt; see --json.")
    ] = None,
    as_json: JsonOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Verify a signature: from the pad, or as an admin from FILE."""
    if file is None:
        with Client() as client:
            result = client.verify(
                user, pad=pad, timeout_s=timeout_s, reference=reference, on_event=show_prompt
            )
    elif (pad, timeout_s, reference) != (None, None, None):
        raise InputError("--pad, --timeout and --reference are for signing on a pad, not for FILE")
    else:
        try:
            with Admin() as admin:
                result = admin.submit(user, read_specimen(file, reading))
        except InputError as error:
            if not as_json:
                raise
            result = Result.of(Reason.BAD_REQUEST, str(error))
    _show(result, as_json)
    raise typer.Exit(_exit_status(result))


def _show(result: Result, as_json: bool) -> None:
    if as_json:
        print_json({k: v for k, v in msgspec.to_builtins(result).items() if k != "type"})
        return
    line = f"{result.outcome}: {result.message}" if result.message else str(result.outcome)
    if result.score is not None:
        line += f" (score {result.score:.2f})"
    if result.tries_left:
        line += f"; tries left: {result.tries_left}"
    print(line)


def _exit_status(result: Result) -> int:
    if result.outcome is Outcome.ERROR:
        is_mistake = result.reason and result.reason.category is Category.MISTAKE
        return EXIT_BAD_INPUT if is_mistake else EXIT_FAULT
    return 0 if result.accepted else EXIT_REFUSED
