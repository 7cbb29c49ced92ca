"""Installing, upgrading and undoing."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from paraph.errors import Fault, InputError, missing_extra
from paraph.files import write_private
from paraph_deploy import contents, layout, live, provisioning
from paraph_deploy.layout import Service, Target
from paraph_deploy.old_badge_list import import_old_list
from paraph_deploy.plan import InstallPlan, drop_in, owned_paths
from paraph_deploy.programs import call, systemd_is_running
from paraph_deploy.release import build_release

LAUNCHER = layout.CURRENT / "bin/paraph"


class Setup(NamedTuple):
    """All that an install changes, so that a failed upgrade can put it back."""

    release: Path | None
    files: dict[Path, str]

    @classmethod
    def found_on(cls, target: Target) -> Self:
        paths = [path for path in owned_paths() if target.path(path).is_file()]
        return cls(target.current_release(), {p: target.path(p).read_text() for p in paths})

    @property
    def units(self) -> set[str]:
        return {unit for unit in layout.WANTED_BY if layout.UNITS / unit in self.files}

    @property
    def rules(self) -> dict[Path, str]:
        return {path: text for path, text in self.files.items() if path.parent == layout.RULES}

    @property
    def services(self) -> tuple[Service, ...]:
        return tuple(service for service in Service if service.unit in self.units)


class Installed(NamedTuple):
    release: Path
    services: tuple[Service, ...]
    created: list[Path]
    command: Path


def install(target: Target, *, new_key: bool, say: Callable[[str], None]) -> Installed:
    _check_target(target)
    plan = InstallPlan.read(target.places)
    _check_plan(plan)
    files, missing = plan.files(), provisioning.secrets_to_create(plan, new_key=new_key)
    with _alone(target):
        say(f"Copying Paraph and its libraries to {target.path(layout.PREFIX)}")
        before, release = Setup.found_on(target), build_release(target)
        provisioning.provide(plan, missing)
        command = _link_command(target)  # early, for `paraph doctor` if a service does not start
        if target.is_live:
            _go_live(target, before, Setup(release, files), say)
            if outcome := import_old_list(plan):  # only now, as the earlier release needs the list
                say(outcome)
        else:
            _switch(target, Setup(release, files))
        if release != before.release:
            _keep_only(target, {release, before.release})
        return Installed(release, plan.services, missing, command)


def undo(target: Target) -> None:
    """The settings, the secrets, the store and the users that own it all stay."""
    _check_target(target)
    with _alone(target):
        _switch(target, Setup(None, {}))
        if _is_our_command(target.path(layout.COMMAND)):
            target.path(layout.COMMAND).unlink()
        for folder in (layout.CACHE, layout.SYSTEM_PLACES.run, layout.RELEASES):
            shutil.rmtree(target.path(folder), ignore_errors=True)
    with suppress(OSError):  # somebody's own files may lie there
        target.path(layout.PREFIX).rmdir()


def _check_target(target: Target) -> None:
    if target.root.exists() and not target.root.is_dir():
        raise InputError(f"{target.root} is not a folder; mount an image before filling it")
    if not target.is_live:
        _check_stays_inside(target)
        return
    if os.environ.get("PARAPH_HOME"):
        raise InputError("the installed services do not use PARAPH_HOME; unset it to install them")
    if os.geteuid() != 0:
        raise InputError("this changes the system, so run it with sudo, or give --root FOLDER")
    if not systemd_is_running():
        raise InputError("systemd is not running here; to fill an image, give --root FOLDER")


def _check_plan(plan: InstallPlan) -> None:
    contents.site_packages()
    if Service.TERMINAL in plan.services and not contents.has_extra("terminal"):
        raise missing_extra("terminal", "The [terminal] table of the settings")
    if plan.settings.verifier.database:
        from paraph_verifier.store.store import database_of

        # This refuses a password in the URL, before the settings are made readable to all.
        database_of(plan.places, plan.settings.verifier).close()


def _check_stays_inside(target: Target) -> None:
    """An absolute link in an image would lead to this machine's own folders."""
    parents = [path.parent for path in (*owned_paths(), layout.COMMAND)]
    for folder in (*parents, *layout.SYSTEM_PLACES, layout.RELEASES, layout.CACHE):
        if not target.path(folder).resolve().is_relative_to(target.root):
            raise InputError(
                f"{target.path(folder)} leads out of the image; make its link relative"
            )


@contextmanager
def _alone(target: Target) -> Iterator[None]:
    umask = os.umask(0o022)
    target.path(layout.RELEASES).mkdir(parents=True, exist_ok=True)
    lock = os.open(target.path(layout.PREFIX), os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError("another `paraph install` is running; wait for it to end") from None
        yield
    finally:
        os.close(lock)
        os.umask(umask)


def _go_live(target: Target, before: Setup, after: Setup, say: Callable[[str], None]) -> None:
    upgrading = before.release not in (None, after.release)
    verifier = after.release if Service.VERIFIER in after.services else None
    if verifier and upgrading:
        say("Compiling the matcher, while the old release still serves")
        live.compile_matcher(verifier)
    _switch(target, after)
    if verifier and not before.release and contents.has_extra("scans"):
        say("Compiling the matcher, which the first scan would otherwise wait for")
        live.compile_matcher(verifier)
    say("Starting the services" + ("" if before.release else "; the first start may take minutes"))
    try:
        # The verifier may migrate the store, after which the earlier release would refuse it.
        last = (Service.VERIFIER,) if verifier and upgrading else ()
        live.restart(tuple(service for service in after.services if service not in last))
        live.restart(last)
    except Fault as fault:
        if not upgrading:
            raise
        say(f"{fault}\nGoing back to {before.release}")
        _switch(target, before)
        try:
            live.restart(before.services)
        except Fault:
            _switch(target, after)
            raise Fault(
                "the upgrade failed, and the earlier release does not start either, so the store "
                "may have been migrated; mend the cause above, and run `paraph install` again"
            ) from None
        raise Fault("the upgrade failed, and the earlier release runs again") from None


def _switch(target: Target, setup: Setup) -> None:
    before = Setup.found_on(target)
    if target.is_live:
        live.stop(_units_to_stop(before, setup))
    for path in owned_paths():
        _put_file(target.path(path), setup.files.get(path))
    for unit, wanted_by in layout.WANTED_BY.items():
        link = target.path(layout.UNITS / f"{wanted_by}.wants" / unit)
        _put_link(link, layout.UNITS / unit if unit in setup.units else None)
    if setup.release:
        call("systemd-sysusers", f"--root={target.root}", target.path(layout.SYSUSERS))
    release = setup.release and setup.release.relative_to(layout.PREFIX)
    _put_link(target.path(layout.CURRENT), release)
    if target.is_live:
        os.sync()
        live.reload(rules_changed=before.rules != setup.rules)


def _units_to_stop(before: Setup, after: Setup) -> set[str]:
    port = drop_in(layout.TERMINAL_SOCKET)
    moved = {layout.TERMINAL_SOCKET} if before.files.get(port) != after.files.get(port) else set()
    return before.units - (after.units - moved)


def _put_file(path: Path, text: str | None) -> None:
    if text is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_private(path, text.encode(), replace=True)
        path.chmod(0o644)
        return
    path.unlink(missing_ok=True)
    if path.parent.name.startswith("paraph-"):
        with suppress(OSError):  # it may hold the owner's overrides
            path.parent.rmdir()


def _put_link(link: Path, destination: Path | None) -> None:
    if destination is None:
        link.unlink(missing_ok=True)
        return
    link.parent.mkdir(parents=True, exist_ok=True)
    draft = link.with_name(f".{link.name}")
    draft.unlink(missing_ok=True)
    draft.symlink_to(destination)
    draft.replace(link)


def _link_command(target: Target) -> Path:
    """A `paraph` that pip put there is not ours to replace."""
    command = target.path(layout.COMMAND)
    if not os.path.lexists(command):
        _put_link(command, LAUNCHER)
    return layout.COMMAND if _is_our_command(command) else LAUNCHER


def _is_our_command(path: Path) -> bool:
    return path.is_symlink() and path.readlink() == LAUNCHER


def _keep_only(target: Target, releases: set[Path | None]) -> None:
    for folder in target.path(layout.RELEASES).iterdir():
        if layout.RELEASES / folder.name not in releases:
            shutil.rmtree(folder)
