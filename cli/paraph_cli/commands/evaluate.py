"""`paraph evaluate`: error rates on a corpus."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from paraph.errors import InputError
from paraph.formats import ReadOptions
from paraph_cli.common import JsonOption, new_app, print_json
from paraph_cli.matching_options import (
    CorporaArgument,
    JobsOption,
    MethodOption,
    ModelOption,
    SeedOption,
    WritersOption,
    check_plot,
)
from paraph_cli.reading import reads_files

app = new_app()


@app.command()
@reads_files
def evaluate(
    folders: CorporaArgument,
    method: MethodOption = None,
    model: ModelOption = None,
    folds: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="Fit a model for each of this many groups of writers, on the others. "
            "0 takes the model as it is. [default: 4 if the shipped model saw this corpus, else 0]",
        ),
    ] = None,
    protocol: Annotated[
        Literal["cross-session", "mixed"],
        typer.Option(help="Enroll the first signatures and test later ones, or draw at random."),
    ] = "cross-session",
    references: Annotated[int, typer.Option(min=1, max=100, help="How many enroll.")] = 5,
    draws: Annotated[int, typer.Option(min=1, max=1000, help="Of references, if mixed.")] = 10,
    strangers: Annotated[
        int | None, typer.Option(min=0, help="Random forgers for each writer. [default: all]")
    ] = None,
    only: WritersOption = None,
    det: Annotated[Path | None, typer.Option(help="Draw the DET curve to this file.")] = None,
    distances: Annotated[
        Path | None, typer.Option(help="Draw the three normalised distances to this file.")
    ] = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Measure error rates on a corpus, with one threshold for all writers."""
    if folds and (model or folds == 1):
        raise InputError("--folds fits its own models: give 2 or more, and no --model")
    for plot in filter(None, (det, distances)):
        check_plot(plot)

    from paraph_cli.corpus import best_method, working
    from paraph_tools.evaluation.corpora import find_writers, select_writers
    from paraph_tools.evaluation.protocols import Plan, Protocol
    from paraph_tools.evaluation.report import describe, evaluated
    from paraph_verifier.matching.matcher import load_pipeline

    writers = select_writers(find_writers(*folders), only)
    pipeline = load_pipeline(method or (None if model else best_method(writers)), model, "balanced")
    plan = Plan(Protocol(protocol), references, draws, strangers, seed)
    with working(jobs, reading) as runner:
        scored, report = evaluated(pipeline, writers, plan, runner, folds, shipped=not model)
    if as_json:
        print_json(report)
    else:
        print(describe(report))
    if det or distances:
        from paraph_tools.evaluation.plots import plot_det, plot_three_distances

        if det:
            plot_det(scored, pipeline, det)
        if distances:
            plot_three_distances(scored, pipeline, distances)
