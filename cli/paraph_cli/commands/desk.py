"""`paraph desk`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import InputError, importing_extra
from paraph_cli.common import PadOption, new_app

MAX_IDLE_MINUTES = 480

app = new_app()


@app.command()
def desk(
    pad: PadOption = None,
    study: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Collect signatures and forgeries into this corpus."),
    ] = None,
    idle_minutes: Annotated[float, typer.Option(help="Close after this long without use.")] = 10,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes a free one.")] = 0,
) -> None:
    """Run the admin's page on loopback, and print a link that opens it once."""
    if not 0 < idle_minutes <= MAX_IDLE_MINUTES:
        raise InputError(f"--idle-minutes must be above 0 and at most {MAX_IDLE_MINUTES}")
    with importing_extra("terminal", "the desk"):
        from paraph_desk.service import run
    asyncio.run(run(port, idle_minutes, pad, study))
