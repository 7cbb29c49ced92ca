"""`paraph doors`"""

from typing import Annotated

import typer

from paraph.admin import Admin
from paraph_cli.common import JsonOption, new_app, print_json, report
from paraph_cli.door_text import print_doors

app = new_app("List the doors, or retire one. A door is named by its pad.")


@app.command("list")
def list_doors(as_json: JsonOption = False) -> None:
    """List every door that should be there."""
    with Admin() as admin:
        doors = admin.doors()
    if as_json:
        print_json(doors)
    elif doors:
        print_doors(doors)
    else:
        print("No pad has ever connected; see `paraph devices`.")


@app.command()
def retire(
    name: Annotated[str, typer.Argument(help="The pad's name.")],
    replaced_by: Annotated[
        str | None, typer.Option(metavar="PAD", help="Give its people this door in its place.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Stop expecting a door. Its records stay, and it is listed again if it connects."""
    with Admin() as admin:
        admin.retire_door(name, replaced_by)
    report({"retired": name}, f"Retired {name}.", as_json=as_json)
