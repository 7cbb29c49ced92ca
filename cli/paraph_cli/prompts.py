"""What a person at the pad is told on the command line."""

import sys
from datetime import datetime
from typing import Annotated

import typer

from paraph.messages.client import MAX_TIMEOUT_S, Event, Prompt

UserArgument = Annotated[str, typer.Argument(metavar="ID", help="The person's id.")]
TimeoutOption = Annotated[
    float | None,
    typer.Option("--timeout", min=0.1, max=MAX_TIMEOUT_S, help="Seconds to wait for a signature."),
]


def show_prompt(event: Event) -> None:
    if isinstance(event, Prompt):
        if event.message:
            print(event.message, file=sys.stderr)
        progress = f" ({event.number} of {event.total})" if event.total > 1 else ""
        print(f"Sign on {event.pad.name}{progress}.", file=sys.stderr, flush=True)


def local_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="seconds")
