"""Moving a door's own badge list into the store."""

import time
from pathlib import Path

from paraph.admin import Admin
from paraph.errors import Fault, InputError
from paraph_deploy.plan import InstallPlan
from paraph_terminal.badge_list import IMPORTED_SUFFIX, OldList, changes_in, import_command

RECONNECT_S = 10.0  # for the capture daemon, since the verifier has just restarted


def find_old_list(plan: InstallPlan) -> Path | None:
    badge = plan.settings.terminal.badge
    path = plan.places.config / badge.list if badge else None
    return path if path and OldList(path).exists() else None


def how_to_import(plan: InstallPlan, path: Path) -> str:
    pad = plan.settings.terminal.pad
    if not plan.settings.site.verifiers:
        return f"run `sudo {import_command(path, pad)}`"
    command = import_command(Path(path.name), pad)
    return f"copy it to a verifier, run `sudo {command}` there, and then delete it here"


def import_old_list(plan: InstallPlan) -> str | None:
    """Returns what to tell the technician. If it fails, the door goes on with its list."""
    if (path := find_old_list(plan)) is None:
        return None
    try:
        changes = changes_in(path)
        with Admin(plan.home) as admin:
            door = plan.settings.terminal.pad or _only_door(admin)
            found = admin.plan_import(changes, door=door)
            admin.import_people(changes, found.digest, door=door)
        path.rename(f"{path}{IMPORTED_SUFFIX}")
    except (InputError, Fault, OSError) as error:
        return (
            f"{path} was not imported: {error}. The door goes on with it, and takes no other "
            f"badge, until you {how_to_import(plan, path)}."
        )
    done = f"Imported {path} for the door {door}, and renamed it. Badges are now in `paraph users`."
    return "\n".join([done, *found.notes])


def _only_door(admin: Admin) -> str:
    """A terminal that names no pad uses the only one."""
    deadline = time.monotonic() + RECONNECT_S
    while not (pads := admin.status().pads) and time.monotonic() < deadline:
        time.sleep(0.2)
    if len(pads) != 1:
        raise InputError(f"{len(pads)} pads are connected, so its door has no certain name")
    return pads[0].name
