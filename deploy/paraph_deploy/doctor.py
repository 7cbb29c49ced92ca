"""Running every check, so that one that cannot run does not hide the rest."""

from collections.abc import Callable, Iterator
from functools import partial

from paraph.errors import Fault, InputError
from paraph.places import Places
from paraph_deploy.checks import doors, installation, pads, reach, storage, swap
from paraph_deploy.checks.finding import Finding, fault, needs_root, ok, wrong_access
from paraph_deploy.plan import InstallPlan

Check = Callable[[InstallPlan], Iterator[Finding]]

SYSTEM_CHECKS: list[tuple[str, Check]] = [
    ("install", installation.check_release),
    ("units", installation.check_units),
    ("swap", swap.check_swap),
]
CHECKS: list[tuple[str, Check]] = [
    ("key", storage.check_secrets),
    ("store", storage.check_store),
    ("sockets", reach.check_sockets),
    ("verifier", reach.check_verifier),
    ("pads", pads.check_pads),
    ("doors", doors.check_doors),
    ("badges", doors.check_badge_list),
    ("terminal", reach.check_terminal),
]


def examine(
    places: Places, drawn: list[tuple[str, Check]], pad: str | None = None
) -> Iterator[Finding]:
    """`drawn` are the checks for which someone may have to draw on a pad. They come last."""
    try:
        plan = InstallPlan.read(places)
    except (InputError, Fault) as error:
        yield fault("settings", str(error), "correct the file; docs/settings.md lists every key")
        return
    yield from _check_settings(plan)
    checks = [*(SYSTEM_CHECKS if plan.is_system else []), *CHECKS]
    if pad is not None:
        checks.append(("pads", partial(pads.check_named_pad, name=pad)))
    for name, check in [*checks, *drawn]:
        try:
            yield from check(plan)
        except PermissionError as error:
            yield needs_root(name, error.filename)
        except (InputError, Fault, OSError) as error:
            yield fault(name, str(error), "mend that, and run `paraph doctor` again")


def _check_settings(plan: InstallPlan) -> list[Finding]:
    path = plan.places.settings
    if not path.exists():
        return [ok("settings", f"there is no {path}, so each has its default")]
    problems = []
    if plan.is_system:
        problems += wrong_access("settings", path.parent, 0o755, "root:root")
        problems += wrong_access("settings", path, 0o644, "root:root")
    return problems or [ok("settings", f"{path} is valid")]
