"""The sockets, and whether the verifier and the terminal answer."""

import http.client
import json
import os
from collections.abc import Iterator
from contextlib import closing

from paraph.channel import Unreachable
from paraph.client import Client
from paraph.messages.base import Role
from paraph.places import TERMINAL_TOKEN
from paraph.reasons import Reason
from paraph_deploy.checks.finding import Finding, fault, needs_root, ok, skipped, wrong_access
from paraph_deploy.layout import Service
from paraph_deploy.plan import InstallPlan

MEND_PART = {
    "badge_reader": "plug it in, and compare `terminal.badge.reader` with /proc/bus/input/devices",
    "panel": "check the wiring, and that address, speed and key are the same in the panel",
    "badge_list": "the terminal's log says what is wrong with the file",
}


def check_sockets(plan: InstallPlan) -> Iterator[Finding]:
    if Service.VERIFIER not in plan.services:
        return
    problems = list(dict.fromkeys(each for role in Role for each in _socket_problems(plan, role)))
    yield from problems or [ok("sockets", f"each role's socket in {plan.places.run} is guarded")]


def _socket_problems(plan: InstallPlan, role: Role) -> Iterator[Finding]:
    socket = plan.places.socket(role)
    folder, owner = socket.parent, f"{Service.VERIFIER}:paraph-{role}" if plan.is_system else None
    if folder.exists() and plan.is_system:
        yield from wrong_access("sockets", folder, 0o2750, owner)
    elif folder.exists() and folder.stat().st_mode & 0o007:
        yield from wrong_access("sockets", folder, 0o700)
    if folder.exists() and not os.access(folder, os.X_OK):
        yield needs_root("sockets", f"every socket in {plan.places.run}")
    elif socket.is_socket():
        yield from wrong_access("sockets", socket, 0o660, owner)
    else:
        yield fault(
            "sockets",
            f"a socket is missing from {plan.places.run}",
            plan.how_to_start(Service.VERIFIER),
        )


def check_verifier(plan: InstallPlan) -> Iterator[Finding]:
    site = plan.settings.site
    key = plan.places.config / site.client_key
    if site.verifiers and not key.exists():
        yield skipped("verifier", f"it cannot be asked without {key}")
        return
    if site.verifiers and not os.access(key, os.R_OK):
        yield needs_root("verifier", key)
        return
    try:
        with Client(plan.home) as client:
            status = client.status()
    except Unreachable as error:
        if error.reason is Reason.NOT_PERMITTED:
            yield needs_root("verifier", "the client socket")
        elif site.verifiers:
            mend = "check the network, and run `paraph doctor` and `paraph keys list` there"
            yield fault("verifier", str(error), mend)
        else:
            yield fault("verifier", "it does not answer", plan.how_to_start(Service.VERIFIER))
    else:
        yield ok("verifier", f"version {status.version} answers; it judges by {status.method}")


def check_terminal(plan: InstallPlan) -> Iterator[Finding]:
    token, port = plan.places.config / TERMINAL_TOKEN, plan.settings.terminal.port
    if Service.TERMINAL not in plan.services or not token.exists():
        return
    headers = {"Authorization": f"Bearer {token.read_text().strip()}"}
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
            connection.request("GET", "/health", headers=headers)
            answer = connection.getresponse()
            health = answer.read().decode(errors="replace")
    except (OSError, http.client.HTTPException):
        message = f"it does not answer on port {port}"
        yield fault("terminal", message, plan.how_to_start(Service.TERMINAL))
        return
    if answer.status == http.client.OK:
        yield ok("terminal", f"it answers on port {port}, and has all that it needs")
    elif answer.status == http.client.SERVICE_UNAVAILABLE:
        for part, is_up in json.loads(health)["parts"].items():
            if not is_up:
                mend = MEND_PART.get(part, "mend the faults above")
                yield fault("terminal", f"it has no {part.replace('_', ' ')}", mend)
    else:
        yield fault("terminal", f"it refuses {token}", plan.how_to_start(Service.TERMINAL))
