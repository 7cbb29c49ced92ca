"""`paraph restore`"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from paraph.errors import InputError
from paraph.places import Places
from paraph_cli.common import JsonOption, YesOption, confirm, local_actor, new_app, report, visible

if TYPE_CHECKING:
    from paraph_verifier.store.restore import Restored

app = new_app()

IDS_SHOWN = 20


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `paraph backup`.")],
    key: Annotated[
        list[Path] | None, typer.Option(help="The store key, if this machine does not have it.")
    ] = None,
    bring_back: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Take this person from the backup, though erased since."),
    ] = None,
    accept_damage: Annotated[
        bool, typer.Option("--accept-damage", help="Go on although some records do not open.")
    ] = False,
    discard_store: Annotated[
        bool, typer.Option("--discard-store", help="Lose and undo all that came after the backup.")
    ] = False,
    files_only: Annotated[
        bool, typer.Option("--files-only", help="Put back the key and files, and not the store.")
    ] = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Mend the store from a backup, or bring a dead machine back. Stop every verifier first."""
    from paraph.names import user_id
    from paraph_verifier.store import restore as restoring

    for path in (file, *(key or ())):
        if not path.is_file():
            raise InputError(f"there is no file {path}")
    if sum(map(bool, (bring_back, discard_store, files_only))) > 1:
        raise InputError("pass only one of --bring-back, --discard-store and --files-only")
    users, ask = [*map(user_id, bring_back or ())], partial(confirm, yes=yes)
    request = restoring.RestoreRequest(
        file, local_actor(), key or (), users, accept_damage, discard_store, ask
    )
    if files_only:
        files = restoring.restore_files(Places.find(), request)
        text = "\n".join(_about_files(files)) or "Every file is in place."
        report({"files": files}, text, as_json=as_json)
        return
    done = restoring.restore(Places.find(), request)
    facts = done.summary._asdict() | msgspec.structs.asdict(done.changes)
    facts |= {"carried_forward": done.carried_forward, "files": done.files}
    facts["set_aside"] = done.set_aside and str(done.set_aside)
    report(facts, "\n".join([*_about_store(done), *_about_files(done.files)]), as_json=as_json)


def _about_store(done: "Restored") -> Iterator[str]:
    summary, changes = done.summary, done.changes
    yield f"The store now holds {summary.users} people and {summary.audit_records} audit records."
    if done.carried_forward:
        yield "All that it could still tell of the time after the backup has been kept."
    elif done.set_aside:
        yield (
            "The store could not be opened, so of the time after the backup only the erasures and "
            f"revocations that its bytes still showed are kept. It is saved as {done.set_aside}."
        )
    else:
        yield "Nothing after the backup is known here: repeat any later erasure or revocation."
    if not done.carried_forward:
        yield "Every PIN has been ended. Repeat any later change to badges, doors or suspensions."
    for heading, users in {
        "Mended from the backup": changes.from_backup,
        "Brought back": changes.brought_back,
        "Erased since, and left out unless you pass --bring-back ID": changes.left_out,
        "Damaged beyond what the backup mends; enroll them again": changes.must_enroll_again,
        "Changed since in a way that is lost, so suspended without badges": changes.suspended,
    }.items():
        if users:
            more = f" and {len(users) - IDS_SHOWN} more" if len(users) > IDS_SHOWN else ""
            yield f"{heading}: {', '.join(map(visible, sorted(users)[:IDS_SHOWN]))}{more}."
    if count := changes.audit_records_damaged:
        yield f"{count} audit records could not be mended; see `paraph audit --action damaged`."


def _about_files(files: dict[str, list[str]]) -> Iterator[str]:
    if files["written"]:
        yield f"Put back {', '.join(files['written'])}. Under systemd, now run `paraph install`."
    if files["kept"]:
        yield f"Kept this machine's {', '.join(files['kept'])}, although the backup's differ."
