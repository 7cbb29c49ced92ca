"""`paraph terminal`."""

from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import importing_extra
from paraph.places import Places
from paraph.settings import Settings, load_settings
from paraph.settings.terminal import TerminalSettings
from paraph_cli.common import new_app

app = new_app()


@app.command()
def terminal(
    launcher: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a private HTML file that opens the page."),
    ] = None,
    monitor_key: Annotated[
        bool, typer.Option("--monitor-key", help="Print the key for health and metrics.")
    ] = False,
    lock: Annotated[bool, typer.Option("--lock", help="Drive the relay to locked.")] = False,
) -> None:
    """Run the signer's page, HTTP API, badge reader and relay. Each option does its job instead."""
    places = Places.find()
    everything = load_settings(places)
    settings = everything.terminal
    if lock:
        _lock(settings)
    elif launcher or monitor_key:
        _hand_out_keys(places, settings, launcher, monitor_key=monitor_key)
    else:
        _serve(places, everything)


def _lock(settings: TerminalSettings) -> None:
    if settings.relay:
        with importing_extra("terminal", "the relay"):
            from paraph_terminal.relay import lock
        lock(settings.relay)


def _hand_out_keys(
    places: Places, settings: TerminalSettings, launcher: Path | None, *, monitor_key: bool
) -> None:
    from paraph_terminal.keys import load_keys, write_launcher

    keys = load_keys(places)
    if monitor_key:
        print(keys.monitor)
    if launcher:
        write_launcher(launcher, f"http://127.0.0.1:{settings.port}/#{keys.page}")
        typer.echo(f"Open {launcher.absolute()} in the kiosk's browser.", err=True)


def _serve(places: Places, settings: Settings) -> None:
    import asyncio

    from paraph.service import start_logging

    with importing_extra("terminal", "the terminal"):
        from paraph_terminal.service import run
    start_logging()
    asyncio.run(run(places, settings))
