"""`paraph doctor`."""

import sys
from functools import partial
from typing import Annotated

import typer

from paraph.places import Places
from paraph_cli.common import JsonOption, PadOption, new_app, print_json
from paraph_cli.main import EXIT_FAULT
from paraph_deploy.checks.axes import check_axes
from paraph_deploy.checks.finding import Severity
from paraph_deploy.checks.sample_rate import check_rate, skip_rate
from paraph_deploy.doctor import Check, examine

app = new_app()


@app.command()
def doctor(
    rate: Annotated[
        bool | None,
        typer.Option(
            "--rate/--no-rate",
            help="Measure the sample rate while you scribble on the pad. On at a keyboard.",
        ),
    ] = None,
    axes: Annotated[
        bool,
        typer.Option("--axes", help="Find swapped or inverted axes from an L that you draw."),
    ] = False,
    pad: PadOption = None,
    json: JsonOption = False,
) -> None:
    """Check this machine, and say how to mend each fault. It changes nothing."""
    if rate is None:
        rate = sys.stdin.isatty() and not json and not axes
    say = partial(print, file=sys.stderr, flush=True)
    drawn: list[tuple[str, Check]] = [
        ("rate", partial(check_rate, pad=pad, say=say) if rate else skip_rate)
    ]
    if axes:
        drawn.append(("axes", partial(check_axes, pad=pad, say=say)))
    findings = []
    for finding in examine(Places.find(), drawn, pad):
        findings.append(finding)
        if not json:
            word = finding.status.upper() if finding.status is Severity.FAULT else finding.status
            print(f"{word:9}{finding.check:10}{finding.message}", flush=True)
            if finding.mend:
                print(f"{'':19}-> {finding.mend}", flush=True)
    healthy = all(finding.status is not Severity.FAULT for finding in findings)
    if json:
        print_json({"healthy": healthy, "findings": findings})
    raise typer.Exit(0 if healthy else EXIT_FAULT)
