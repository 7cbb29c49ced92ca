"""Options and output that the subcommands share."""

import sys
from typing import Annotated

import msgspec
import typer

from paraph.errors import InputError

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
PadOption = Annotated[
    str | None, typer.Option("--pad", help="The pad's name, if there are several.")
]


def new_app(summary: str | None = None) -> typer.Typer:
    # Rich's tracebacks would print local variables, and so pen data and keys.
    return typer.Typer(
        help=summary,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def print_json(value: object) -> None:
    print(msgspec.json.encode(value).decode())


def confirm(question: str, *, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError(f"{question} There is nobody to ask; pass --yes to go ahead")
    typer.confirm(question, abort=True)
