"""`paraph doctor`."""

import sys
from functools import partial
from typing import Annotated

import typer

from paraph.places import Places
from paraph_cli.common import JsonOption, PadOption, new_app, print_json
from paraph_cli.main import EXIT_FAULT
from paraph_deploy.checks.finding import Status
from paraph_deploy.checks.sample_rate import check_rate, skip_rate
from paraph_deploy.doctor import examine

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
    pad: PadOption = None,
    json: JsonOption = False,
) -> None:
    """Check this machine, and say how to mend each fault. It changes nothing."""
    if rate is None:
        rate = sys.stdin.isatty() and not json
    measure = partial(check_rate, pad=pad, say=partial(print, file=sys.stderr, flush=True))
    findings = []
    for finding in examine(Places.find(), measure if rate else skip_rate, pad):
        findings.append(finding)
        if not json:
            word = finding.status.upper() if finding.status is Status.FAULT else finding.status
            print(f"{word:9}{finding.check:10}{finding.message}", flush=True)
            if finding.mend:
                print(f"{'':19}-> {finding.mend}", flush=True)
    healthy = all(finding.status is not Status.FAULT for finding in findings)
    if json:
        print_json({"healthy": healthy, "findings": findings})
    raise typer.Exit(0 if healthy else EXIT_FAULT)
