"""`paraph demo`"""

import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich.console import Console

from paraph.errors import InputError
from paraph.formats import ReadOptions
from paraph_cli.common import JsonOption, new_app, report
from paraph_cli.main import EXIT_REFUSED
from paraph_cli.reading import reads_files

app = new_app()


@app.command()
@reads_files
def demo(
    corpus: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Play real signatures, and check each outcome against `compare`."
        ),
    ] = None,
    writers: Annotated[int, typer.Option(min=1, help="How many writers of the corpus.")] = 10,
    probes: Annotated[
        int, typer.Option(min=1, help="Genuine and forged tries of each writer.")
    ] = 5,
    web: Annotated[bool, typer.Option("--web", help="Sign for yourself, in a browser.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For --web; 0 picks one.")] = 0,
    as_json: JsonOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Run the whole story with real processes and a simulated pad. No real store is touched."""
    if corpus and web:
        raise InputError("choose one of --corpus and --web")
    if as_json and not corpus:
        raise InputError("--json reports on a corpus; add --corpus DIR")
    if web:
        from paraph_tools.demos.web import run_web_demo

        run_web_demo(port)
        return
    # Leaving by an exception stops the services and removes the folder.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    with TemporaryDirectory(prefix="paraph-demo-") as folder:
        if corpus:
            from paraph_tools.demos.corpus import play_corpus

            played = play_corpus(Path(folder), corpus, writers, probes, reading)
            report(played, played.summary(), as_json=as_json)
            raise typer.Exit(0 if played.passed else EXIT_REFUSED)
        from paraph_tools.demos.story import tell_story

        tell_story(Path(folder), Console(highlight=False))
