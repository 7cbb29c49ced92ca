"""Whether each pad is seen, can be opened by the daemon, and has reached the verifier."""

import os
from collections.abc import Iterator
from pathlib import Path

from paraph.client import Client
from paraph.errors import Fault, InputError
from paraph_daemon.discovery import Found, find_pads
from paraph_deploy.checks.finding import Finding, fault, ok, owner_of, skipped
from paraph_deploy.layout import Service
from paraph_deploy.plan import InstallPlan


def check_pads(plan: InstallPlan) -> Iterator[Finding]:
    if Service.CAPTURE not in plan.services:
        return
    wanted = [found for found in find_pads(plan.settings.capture) if found.wanted]
    if not wanted and plan.settings.verifier.listen:
        yield skipped("pads", "no pad is seen here, but remote doors bring their own")
        return
    if not wanted:
        mend = "plug one in; `paraph devices` lists those that the settings have to name"
        yield fault("pads", "no pad is seen", mend)
        return
    served = served_pads(plan.home)
    for found in wanted:
        yield _check_pad(plan, found, served)


def check_named_pad(plan: InstallPlan, name: str) -> Iterator[Finding]:
    served = served_pads(plan.home)
    if served is None:
        yield fault("pads", f"no verifier could be asked about {name}", "run `sudo paraph status`")
    elif name in served:
        yield ok("pads", f"{name} has reached the verifier")
    else:
        others = f"it has {', '.join(sorted(served))}" if served else "it has none"
        message = f"the verifier has no pad {name}; {others}"
        yield fault("pads", message, "correct the name, or run `paraph doctor` at that pad's host")


def served_pads(home: Path | None) -> set[str] | None:
    """The pads that have reached the verifier. None if it cannot be asked."""
    try:
        with Client(home) as client:
            return {pad.name for pad in client.status().pads}
    except (Fault, InputError):
        return None


def _check_pad(plan: InstallPlan, found: Found, served: set[str] | None) -> Finding:
    name, node = found.name, Path(found.device.node)
    if found.problem:
        return fault("pads", f"{name} cannot be used: {found.problem}", "see `paraph devices`")
    if not node.exists():
        return fault("pads", f"{name}: there is no {node}", "plug it in, or correct its `port`")
    if refusal := _access_problem(plan, node):
        return refusal
    if served is None:
        return skipped("pads", f"{name} is at {node}; no verifier could be asked whether it works")
    if name not in served:
        mend = f"{plan.how_to_start(Service.CAPTURE)}; if it runs, its log says why"
        return fault("pads", f"{name} is at {node}, but has not reached the verifier", mend)
    return ok("pads", f"{name} at {node} is ready")


def _access_problem(plan: InstallPlan, node: Path) -> Finding | None:
    status = node.stat()
    owner = owner_of(status)
    group = owner.partition(":")[2]
    if not plan.is_system:
        if os.access(node, os.R_OK | os.W_OK):
            return None
        mend = f"join the group {group}, or run the services by `sudo paraph install`"
        return fault("pads", f"this user cannot open {node}, which belongs to {owner}", mend)
    if group == Service.CAPTURE and status.st_mode & 0o067 == 0o060:
        return None
    message = f"{node} belongs to {owner} with the mode {status.st_mode & 0o777:o}"
    mend = f"run `sudo paraph install`, whose udev rules give it to {Service.CAPTURE} alone"
    return fault("pads", message, mend)
