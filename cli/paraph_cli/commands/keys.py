"""`paraph keys`"""

from pathlib import Path
from typing import Annotated

import msgspec
import typer
import zmq

from paraph.admin import Admin
from paraph.client import Refused
from paraph.errors import InputError
from paraph.files import write_private
from paraph.link import PeerKey
from paraph.messages.base import Role
from paraph.places import Places
from paraph.settings import load_settings
from paraph_cli.common import (
    JsonOption,
    YesOption,
    check_output,
    confirm,
    local_actor,
    new_app,
    print_json,
    print_table,
    report,
)
from paraph_cli.prompts import local_time

app = new_app("Rotate the store key; issue and revoke keys for remote doors.")

NameArgument = Annotated[str, typer.Argument(help="The key's name.")]


@app.command()
def rotate(
    prepare: Annotated[
        bool, typer.Option("--prepare", help="Only add the next key to the key file.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Encrypt the store under a new key. If this is interrupted, run it again."""
    from paraph_verifier.store import rotation
    from paraph_verifier.store.store import key_path, open_store, sole_use_of_key

    places = Places.find()
    settings, path = load_settings(places).verifier, key_path(places)
    with open_store(places, settings) as store, sole_use_of_key(places):
        if prepare:
            key_id = rotation.prepare(store, path)
            facts: dict[str, object] = {"next_key_id": key_id}
            lines = [f"{path} now holds the next key too. Copy it to every other verifier."]
        else:
            done = rotation.rotate(store, path, local_actor())
            facts = done._asdict() | {"retired": [str(old) for old in done.retired]}
            lines = [f"The store is now under the key {done.key_id}; copy {path} somewhere safe."]
            lines += [f"Older backups need {old}; delete it with them." for old in done.retired]
            if done.damaged_records:
                lines.append(f"{done.damaged_records} damaged records were left as they are.")
    report(facts, "\n".join(lines), as_json=as_json)


@app.command()
def issue(
    name: NameArgument,
    role: Annotated[Role, typer.Option(help="What the key may do.")],
    pad: Annotated[str | None, typer.Option(help="The one pad it may serve or use.")] = None,
    out: Annotated[Path | None, typer.Option(help="The file to write; else ROLE.key.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Make a key with which a pad, a terminal or an admin on another host may connect."""
    out = out or Path(f"{role}.key")
    if out.exists():
        raise InputError(f"{out} exists already; move it away, or pass --out")
    check_output(out, yes=False)
    public_key, secret_key = (key.decode() for key in zmq.curve_keypair())
    with Admin() as admin:
        key = PeerKey(name, role, pad, public_key, secret_key, admin.keys().verifier_key)
        # The file comes first: an admitted key whose secret is lost would only block its name.
        write_private(out, msgspec.json.format(msgspec.json.encode(key)) + b"\n")
        try:
            admin.issue_key(name, role, public_key, pad)
        except Refused:
            out.unlink()
            raise
    if as_json:
        print_json({"name": name, "role": role, "pad": pad, "file": str(out)})
    else:
        print(f"Wrote {out}. Move it beside that host's settings, as {role}.key.")


@app.command()
def revoke(name: NameArgument, yes: YesOption = False, as_json: JsonOption = False) -> None:
    """Refuse a key from its next message on, at every verifier."""
    confirm(f"Revoke the key {name}?", yes=yes)
    with Admin() as admin:
        admin.revoke_key(name)
    report({"revoked": name}, f"Revoked {name}.", as_json=as_json)


@app.command("list")
def list_keys(as_json: JsonOption = False) -> None:
    """List the keys that may connect."""
    with Admin() as admin:
        keys = admin.keys().keys
    if as_json:
        print_json(keys)
    else:
        rows = [(key.name, key.role, key.pad or "any", local_time(key.issued_at)) for key in keys]
        print_table(("NAME", "ROLE", "PAD", "ISSUED"), rows)
