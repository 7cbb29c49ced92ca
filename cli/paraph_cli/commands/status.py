"""`paraph status`"""

from typing import Annotated

import msgspec
import typer

from paraph.admin import Admin
from paraph.channel import Unreachable
from paraph.client import Client
from paraph.errors import Fault, InputError
from paraph.messages.client import Status
from paraph.messages.doors import Door
from paraph.reasons import Reason
from paraph_cli.common import JsonOption, new_app, print_json
from paraph_cli.door_text import metrics, print_doors

app = new_app()


@app.command()
def status(
    as_json: JsonOption = False,
    as_metrics: Annotated[
        bool, typer.Option("--metrics", help="Print the doors as Prometheus metrics.")
    ] = False,
) -> None:
    """Show whether the verifier answers, and its pads. An admin sees every door."""
    if as_json and as_metrics:
        raise InputError("pass --json or --metrics, not both")
    if as_metrics:
        _print_metrics()
        return
    try:
        found, doors = _ask()
    except Fault as fault:
        if as_json:
            print_json({"error": str(fault)})
        raise
    if as_json:
        print_json(msgspec.to_builtins(found) | {"doors": doors})
        return
    print(f"Verifier {found.version} is running: {found.method} method, {found.strictness}.")
    if found.users is not None:
        print(f"People enrolled: {found.users}")
    for pad in found.pads:
        print(f"Pad: {pad.name}" + (f" ({pad.description})" if pad.description else ""))
    if not found.pads:
        print("No pad is connected; see `paraph devices`.")
    print(f"Receipt key: {found.receipt_key}")
    if doors:
        print()
        print_doors(doors)


def _print_metrics() -> None:
    doors = None
    try:
        with Admin() as admin:
            doors = admin.doors()
    finally:
        print(*metrics(doors), sep="\n")


def _ask() -> tuple[Status, tuple[Door, ...] | None]:
    """As an admin, who is told more, if this user is one."""
    try:
        with Admin() as admin:
            return admin.status(), admin.doors()
    except Unreachable as fault:
        if fault.reason is not Reason.NOT_PERMITTED:
            raise
    except InputError:  # a remote door has no admin key
        pass
    with Client() as client:
        return client.status(), None
