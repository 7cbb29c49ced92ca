"""The options that `compare`, `evaluate` and `train` share."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import InputError, missing_extra
from paraph.settings.verifier import Strictness
from paraph_cli.common import check_output

MethodOption = Annotated[
    str | None,
    typer.Option(
        "--method",
        help="Such as kholmatov, kholmatov:offsets:z-scores:bayes, envelope or qiao. "
        "Without it, the kinds of file choose the best.",
    ),
]
ModelOption = Annotated[
    Path | None, typer.Option("--model", help="A model file that `paraph train` wrote.")
]
StrictnessOption = Annotated[
    Strictness, typer.Option("--strictness", help="Which thresholds decide.", case_sensitive=False)
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", min=1, max=1024, help="How many cores to use. [default: all]"),
]
CorporaArgument = Annotated[
    list[Path], typer.Argument(metavar="FOLDER...", help="One corpus folder or more.")
]
WritersOption = Annotated[
    str | None, typer.Option("--writers", help="Only these, such as 26-55 or ada,bob.")
]
SeedOption = Annotated[int, typer.Option("--seed", min=0, max=2**31, help="Seeds every draw.")]


def check_plot(path: Path, inputs: Iterable[str] = ()) -> None:
    check_output(path, yes=True)
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{path}: a plot's name must end in .png, .svg or .pdf")
    if any(path.resolve() == Path(each).resolve() for each in inputs):
        raise InputError(f"the plot would overwrite {path}, which is being compared")
    if not find_spec("matplotlib"):
        raise missing_extra("plots", "drawing")
