"""`paraph status`"""

from paraph.admin import Admin
from paraph.channel import Unreachable
from paraph.client import Client
from paraph.errors import Fault, InputError
from paraph.messages.client import Status
from paraph.reasons import Reason
from paraph_cli.common import JsonOption, new_app, print_json

app = new_app()


@app.command()
def status(as_json: JsonOption = False) -> None:
    """Show whether the verifier answers, and its pads."""
    try:
        found = _ask()
    except Fault as fault:
        if as_json:
            print_json({"error": str(fault)})
        raise
    if as_json:
        print_json(found)
        return
    print(f"Verifier {found.version} is running: {found.method} method, {found.strictness}.")
    if found.users is not None:
        print(f"People enrolled: {found.users}")
    for pad in found.pads:
        print(f"Pad: {pad.name}" + (f" ({pad.description})" if pad.description else ""))
    if not found.pads:
        print("No pad is connected; see `paraph devices`.")
    print(f"Receipt key: {found.receipt_key}")


def _ask() -> Status:
    """As an admin, who is told more, if this user is one."""
    try:
        with Admin() as admin:
            return admin.status()
    except Unreachable as fault:
        if fault.reason is not Reason.NOT_PERMITTED:
            raise
    except InputError:  # a remote door has no admin key
        pass
    with Client() as client:
        return client.status()
