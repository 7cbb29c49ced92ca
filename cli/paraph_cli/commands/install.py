"""`paraph install`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from paraph_cli.common import JsonOption, YesOption, confirm, new_app, print_json
from paraph_deploy import installer
from paraph_deploy.layout import Service, Target

app = new_app()


@app.command()
def install(
    root: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Fill this image of a system, and start nothing.")
    ] = Path("/"),
    undo: Annotated[
        bool, typer.Option("--undo", help="Remove the services. Profiles, keys and settings stay.")
    ] = False,
    new_key: Annotated[
        bool, typer.Option("--new-key", help="Make the store key for an empty PostgreSQL database.")
    ] = False,
    yes: YesOption = False,
    json: JsonOption = False,
) -> None:
    """Run this copy of Paraph as systemd services.

    Run it again to upgrade, or after changing /etc/paraph/paraph.toml.
    """
    target = Target(root.resolve())
    if undo:
        confirm("Stop and remove Paraph's services?", yes=yes)
        installer.undo(target)
        kept = [str(target.places.config), str(target.places.state)]
        if json:
            print_json({"kept": kept})
        else:
            print("Removed the services. Kept", " and ".join(kept))
        return
    done = installer.install(target, new_key=new_key, say=lambda line: print(line, file=sys.stderr))
    if json:
        print_json(
            {
                "release": str(done.release),
                "units": [service.unit for service in done.services],
                "created": [str(path) for path in done.created],
                "command": str(done.command),
            }
        )
    else:
        _describe(done, target)


def _describe(done: installer.Installed, target: Target) -> None:
    state = "Running" if target.is_live else "Enabled"
    print(f"Installed {done.release}\n{state}: {', '.join(done.services)}")
    for path in done.created:
        print(f"Created {path}")
    if Service.VERIFIER in done.services:
        print("Keep a copy of the store key elsewhere: without it, the profiles are lost.")
    if target.is_live:
        print(f"Next, plug in the pad and run: sudo {done.command} doctor")
