"""Options and output that the subcommands share."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from paraph.errors import InputError
from paraph.places import Places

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
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")  # UTF-8, whatever the locale


def report(value: object, text: str, *, as_json: bool) -> None:
    """Print `value` for a program, or `text` for a person."""
    if as_json:
        print_json(value)
    else:
        print(text)


def confirm(question: str, *, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError(f"{question} There is nobody to ask; pass --yes to go ahead")
    typer.confirm(question, abort=True)


def check_output(path: Path, *, yes: bool) -> None:
    """Find out that a file cannot or should not be written before the work is done."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: name a file in a folder that exists")
    refuse_own_file(path)
    if path.exists():
        confirm(f"Overwrite {path}?", yes=yes)


def refuse_own_file(path: Path) -> None:
    """No output may take the place of the store, a key or the settings, even with --yes."""
    if Places.find().owns(path):
        raise InputError(f"Paraph itself uses {path}; choose another name")


def visible(text: str) -> str:
    """With escapes for what a screen would hide, so that no two ids look alike."""
    from paraph.formats.sketch import printable

    return text if text.isprintable() else printable(text)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [[*map(visible, line)] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def login_name() -> str:
    return os.environ.get("SUDO_USER") or os.environ.get("USER") or local_actor()


def local_actor() -> str:
    """How the audit trail names this user."""
    return f"uid {os.getuid()}"
