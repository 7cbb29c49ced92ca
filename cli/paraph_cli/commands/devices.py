"""`paraph devices`."""

import errno
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Literal

import msgspec

from paraph.errors import InputError
from paraph.places import Places
from paraph.settings import load_settings
from paraph_cli.common import JsonOption, new_app, print_json
from paraph_daemon.discovery import Found, find_pads
from paraph_daemon.opening import describe_failure, is_busy, open_pad
from paraph_deploy.checks.pads import served_pads
from paraph_drivers.axes import UPRIGHT

app = new_app()

State = Literal["ready", "in-use", "not-opened", "unusable"]


class DeviceReport(msgspec.Struct, frozen=True):
    """`in-use`: the capture daemon has it. `not-opened`: by choice, which `reason` gives."""

    name: str
    state: State
    reason: str | None
    model: str
    kind: str
    driver: str
    node: str
    ids: str
    serial: str
    location: str
    axes: str
    other_nodes: tuple[str, ...]


def survey(home: Path | None = None) -> list[DeviceReport]:
    """Each pad that the daemon would open is opened for a moment, to see that it answers."""
    served = cache(partial(served_pads, home))
    reports = []
    for found in find_pads(load_settings(Places.find(home)).capture):
        state, reason = _examine(found, served)
        facts = found.device._replace(axes=found.axes)._asdict()
        del facts["problem"]
        reports.append(DeviceReport(found.name, state, reason, **facts))
    return reports


def _examine(found: Found, served: Callable[[], set[str] | None]) -> tuple[State, str | None]:
    if found.problem:
        return "unusable" if found.wanted else "not-opened", found.problem
    try:
        open_pad(found).close()
    except (OSError, InputError) as error:
        is_barred = is_busy(error) or getattr(error, "errno", None) == errno.EACCES
        if is_barred and found.name in (served() or ()):
            return "in-use", None
        hint = " (the capture daemon, if it runs while no verifier does)" if is_busy(error) else ""
        return "unusable", describe_failure(error) + hint
    return "ready", None


@app.command()
def devices(as_json: JsonOption = False) -> None:
    """List the pads that are seen, and why one is unusable."""
    reports = survey()
    if as_json:
        print_json(reports)
        return
    for report in reports:
        facts = (
            report.kind,
            report.driver,
            report.node,
            *report.other_nodes,
            report.ids,
            report.serial,
            report.location,
            "" if report.axes == UPRIGHT else f"axes {report.axes}",
        )
        lines = [
            f"{report.name}: {report.state.replace('-', ' ')}",
            f"  {report.model} ({', '.join(filter(None, facts))})",
            *([f"  {report.reason}"] if report.reason else []),
        ]
        for line in lines:
            # A device chooses its own name, which must not steer the terminal.
            print("".join(filter(str.isprintable, line)))
    if not reports:
        print("No pad is seen. A serial tablet must be named under [[capture.serial]].")
