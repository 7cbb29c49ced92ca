"""Measure the default pen method, print the main table, and put every table into its page."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import InputError
from paraph_tools.accuracy import ablation, errors, profiles
from paraph_tools.accuracy.study import Row, Study

PAGES = ("accuracy.md", "research/pen.md")


def markdown(rows: Iterable[Row]) -> str:
    header, *body = ([f"{c:.2f}" if isinstance(c, float) else str(c) for c in row] for row in rows)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *body))


def with_table(page: str, name: str, table: str) -> str:
    """The page with `table` in place of the one under the line `<!-- table: NAME -->`."""
    place = rf"(?<=<!-- table: {name} -->\n\n)(\|.*\n)*"
    return re.sub(place, lambda _: table, page, count=1)


def tables(study: Study, seeds: int) -> Iterator[tuple[str, Iterable[Row]]]:
    judges = study.judges()
    yield "main", errors.main_table(study, judges)
    yield "failures", errors.by_failures(study, judges)
    yield "strictness", errors.by_strictness(study, judges)
    yield "counts", errors.by_count(study, judges)
    yield "probe-pads", errors.by_pad(study, judges, references_too=False)
    yield "pads", errors.by_pad(study, judges, references_too=True)
    yield "protocols", errors.by_protocol(study, judges)
    yield "looks", errors.by_looks(study, judges)
    yield "enrollment", profiles.by_enrollment(study, judges)
    yield "refresh", profiles.by_refresh(study, judges)
    yield "ablation", ablation.by_evidence(study, judges)
    yield "seeds", errors.by_training(study, seeds)


def main(
    corpora: Annotated[Path, typer.Argument(help="Holds svc2004, susig-visual, sigcomp2011-dutch")],
    docs: Annotated[Path, typer.Option(help="Holds the pages")] = Path("docs"),
    models: Annotated[Path, typer.Option(help="Keeps the folds' models")] = Path("build/folds"),
    seeds: Annotated[int, typer.Option(min=1, help="How many trainings to compare")] = 3,
    jobs: int | None = None,
) -> None:
    """Measure the default pen method, and bring the tables of its pages up to date."""
    try:
        pages = {docs / name: (docs / name).read_text(encoding="utf-8") for name in PAGES}
        for name, rows in tables(Study(corpora, models, jobs), seeds):
            table = markdown(rows)
            if name == "main":
                typer.echo(table)
            typer.echo(f"Measured: {name}", err=True)
            pages = {path: with_table(page, name, table) for path, page in pages.items()}
        for path, page in pages.items():
            path.write_text(page, encoding="utf-8")
    except (InputError, OSError) as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from None


if __name__ == "__main__":
    typer.run(main)
