"""Rebuild the accuracy page from the corpora."""

from collections.abc import Iterable
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from paraph.errors import InputError
from paraph_tools.accuracy import ablation, errors, profiles
from paraph_tools.accuracy.panel import Panel
from paraph_tools.evaluation.protocols import Plan
from paraph_verifier.matching.motion.method import THRESHOLDS


def table(rows: Iterable[errors.Row]) -> str:
    header, *body = ([f"{c:.2f}" if isinstance(c, float) else str(c) for c in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def page(panel: Panel) -> str:
    results = {name: panel.measure(name, Plan()) for name in panel.corpora}
    return Template(Path(__file__).with_name("page.md").read_text(encoding="utf-8")).substitute(
        {strictness: f"{each.accept:g}" for strictness, each in THRESHOLDS.items()},
        protocols=table(errors.by_protocol(panel, results)),
        strictness=table(errors.by_strictness(panel, results)),
        counts=table(errors.by_count(panel)),
        pads=table(errors.by_pad(panel)),
        enrollment=table(profiles.by_enrollment(panel)),
        refresh=table(profiles.by_refresh(panel)),
        ablation=table(ablation.by_evidence(panel, results)),
    )


def main(
    corpora: Annotated[Path, typer.Argument(help="Holds svc2004, susig-visual, sigcomp2011-dutch")],
    output: Path = Path("docs/accuracy.md"),
    models: Annotated[Path, typer.Option(help="Keeps the folds' models")] = Path("build/folds"),
    jobs: int | None = None,
) -> None:
    """Measure the default pen method, and write its accuracy page."""
    try:
        output.write_text(page(Panel(corpora, models, jobs)), encoding="utf-8")
    except (InputError, OSError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from None


if __name__ == "__main__":
    typer.run(main)
