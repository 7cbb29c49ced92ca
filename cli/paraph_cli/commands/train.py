"""`paraph train`: fit a model on a corpus."""

from pathlib import Path
from typing import Annotated

import typer

from paraph.errors import InputError
from paraph.formats import ReadOptions
from paraph_cli.common import JsonOption, YesOption, check_output, new_app, print_json
from paraph_cli.matching_options import (
    CorporaArgument,
    JobsOption,
    MethodOption,
    SeedOption,
    WritersOption,
)
from paraph_cli.reading import reads_files

app = new_app()


@app.command()
@reads_files
def train(
    folders: CorporaArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    method: MethodOption = None,
    synthetic_network: Annotated[
        bool,
        typer.Option(
            "--synthetic-network",
            help="For motion: learn the network from synthetic writers, so that the model "
            "owes nothing to research data.",
        ),
    ] = False,
    only: WritersOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Fit a model on a corpus, for `--model` and for `model` in the verifier's settings."""
    check_output(output, yes=yes)

    from paraph_cli.corpus import best_method, working
    from paraph_tools.evaluation.corpora import find_writers, select_writers
    from paraph_tools.evaluation.renderings import suited_to
    from paraph_tools.training.motion.training import train_with_synthetic_network
    from paraph_tools.training.trainers import train as train_method
    from paraph_verifier.matching.model import write_model
    from paraph_verifier.matching.registry import load_method

    writers = select_writers(find_writers(*folders), only)
    chosen = load_method(method or best_method(writers))
    if synthetic_network and chosen.family != "motion":
        raise InputError(f"--synthetic-network is for the method motion, not {chosen.family}")
    trainer = train_with_synthetic_network if synthetic_network else train_method
    with working(jobs, reading) as runner:
        model = trainer(chosen, *suited_to(chosen, writers, runner), seed)
    write_model(output, model)
    if as_json:
        print_json(
            {
                "model": str(output),
                "method": model.method,
                "trained_on": model.provenance.summary,
                "unusable_files": len(runner.unusable),
            }
        )
    else:
        print(f"Wrote {output}: {model.method}, trained on {model.provenance.summary}")
