"""The options of every command that reads signature files."""

import inspect
import math
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from paraph.formats.options import ReadOptions, TimeUnit, YAxis


def _positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("it must be a positive number")
    return value


def _option(name: str, text: str, **more: Any) -> Any:
    return typer.Option(name, help=text, **more)


OPTIONS = {
    "time_unit": Annotated[
        TimeUnit | None, _option("--time-unit", "The unit of time, where a file does not say.")
    ],
    "y_axis": Annotated[
        YAxis | None, _option("--y-axis", "The way y grows, where a file does not say.")
    ],
    "rate_hz": Annotated[
        float | None,
        _option("--rate", "Samples a second, for files without time.", callback=_positive),
    ],
    "full_pressure": Annotated[
        float | None,
        _option(
            "--full-pressure",
            "The pad's highest pressure, where a file does not say.",
            callback=_positive,
        ),
    ],
    "crop": Annotated[
        str | None,
        _option(
            "--crop",
            "The part of an image to read: pixels, or each with mm or %.",
            metavar="LEFT,TOP,WIDTH,HEIGHT",
        ),
    ],
    "page": Annotated[
        int | None, _option("--page", "The page of a PDF or TIFF to read, from 1.", min=1)
    ],
    "blank": Annotated[
        Path | None, _option("--blank", "An unsigned scan of the form, whose print is ignored.")
    ],
}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options above, gathered into its parameter `reading: ReadOptions`."""

    @wraps(command)
    def gather(**arguments: Any) -> None:
        reading = ReadOptions(**{name: arguments.pop(name) for name in OPTIONS})
        command(**arguments, reading=reading)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in OPTIONS.items()
    ]
    gather.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    return gather
