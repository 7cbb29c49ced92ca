"""`paraph inspect`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from paraph.formats import ReadOptions
from paraph.formats.sketch import sketch
from paraph_cli.common import JsonOption, new_app, print_json
from paraph_cli.describing import describe
from paraph_cli.reading import reads_files

app = new_app()


@app.command()
@reads_files
def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    draw: Annotated[
        bool | None, typer.Option(help="Draw the ink. By default, on a terminal only.")
    ] = None,
    as_json: JsonOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Describe a signature file, an image or a whole device recording."""
    description, strokes = describe(file, reading)
    if as_json:
        print_json(description)
        return
    print(description.text())
    wanted = sys.stdout.isatty() if draw is None else draw
    if wanted and strokes and sys.stdout.encoding.lower().startswith("utf"):
        print("", sketch([[complex(p.x, -p.y) for p in stroke] for stroke in strokes]), sep="\n")
