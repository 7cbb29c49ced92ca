"""`paraph compare`: score files against reference files, with no service and no state."""

import atexit
import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paraph.errors import InputError
from paraph.formats import ReadOptions
from paraph.outcome import Outcome
from paraph_cli.common import JsonOption, new_app, print_json
from paraph_cli.main import EXIT_REFUSED
from paraph_cli.matching_options import (
    JobsOption,
    MethodOption,
    ModelOption,
    StrictnessOption,
    check_plot,
)
from paraph_cli.reading import reads_files

if TYPE_CHECKING:
    from paraph_verifier.comparing import Comparer

app = new_app()


@app.command()
@reads_files
def compare(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="REFERENCE... PROBE", help="The last file is the one in question."),
    ] = None,
    batch: Annotated[
        Path | None,
        typer.Option(help='Lines of {"references": [PATH, ...], "probe": PATH}; - is stdin.'),
    ] = None,
    method: MethodOption = None,
    model: ModelOption = None,
    strictness: StrictnessOption = "balanced",
    plot: Annotated[
        Path | None, typer.Option(help="Draw where the probe differs, as .png, .svg or .pdf.")
    ] = None,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Score a signature against reference files. A higher score is more genuine."""
    if batch and (files or plot):
        raise InputError("--batch takes its files from its lines, and draws no plot")
    if not batch and len(files or ()) < 2:
        raise InputError("give one reference or more and then the probe, or --batch FILE")
    if plot:
        check_plot(plot, inputs=files or ())

    # Loading numba makes many objects and little garbage; searching them is a fifth of the time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)

    from paraph_verifier.comparing import Comparer
    from paraph_verifier.matching.matcher import Matcher

    comparer = Comparer(Matcher(method, model, strictness), reading)
    if batch:
        _compare_batch(comparer, batch, jobs)
    elif files:
        _compare_one(comparer, files[:-1], files[-1], plot, as_json)


def _compare_batch(comparer: "Comparer", batch: Path, jobs: int | None) -> None:
    from paraph_cli.batch import run_batch

    try:
        source = sys.stdin.buffer if str(batch) == "-" else batch.open("rb")
    except OSError as error:
        raise InputError(f"{batch}: {error.strerror}") from None
    with source:
        run_batch(comparer, source, sys.stdout.buffer, jobs)


def _compare_one(
    comparer: "Comparer", references: list[str], probe: str, plot: Path | None, as_json: bool
) -> None:
    reference_set, decision = comparer.decide(references, probe)
    pipeline, count = reference_set.pipeline, reference_set.statistics.count
    from paraph_verifier.matching.place import place_of

    place = place_of(comparer.read(probe))
    if plot:
        from paraph_cli.plots.pen import plot_comparison
        from paraph_verifier.reference_files import read_reference

        specimens = {path: read_reference(Path(path), comparer.reading) for path in references}
        suited = [
            (p, specimens[p])
            for p in references
            if isinstance(specimens[p], pipeline.method.reference_kind)
        ]
        plot_comparison(suited, comparer.read(probe), decision, plot)
    if as_json:
        print_json(
            {
                "score": decision.score,
                "outcome": decision.outcome,
                "method": pipeline.method.name,
                "thresholds": pipeline.thresholds._asdict(),
                "distances": decision.comparison.measures[:, 0].tolist(),
                **({"place": place} if place else {}),
            }
        )
    else:
        print(
            f"{decision.outcome}: score {decision.score:.2f}, accepted from "
            f"{pipeline.thresholds.accept:.2f} ({pipeline.method.name}, {count} "
            f"reference{'s' * (count > 1)})"
        )
        if place:
            print(f"signature at {place} (left, top, width, height)")
    if decision.outcome is not Outcome.ACCEPT:
        raise typer.Exit(EXIT_REFUSED)
