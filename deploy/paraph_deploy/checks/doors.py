"""Whether every door that the verifier expects is there, and takes its badges from the store."""

from collections.abc import Iterator

from paraph.admin import Admin
from paraph.channel import Unreachable
from paraph.messages.doors import DOOR_STATES
from paraph.reasons import Reason
from paraph_deploy.checks.finding import Finding, fault, needs_root, ok, warning
from paraph_deploy.old_badge_list import find_old_list, how_to_import
from paraph_deploy.plan import InstallPlan


def check_doors(plan: InstallPlan) -> Iterator[Finding]:
    site = plan.settings.site
    if site.verifiers and not (plan.places.config / site.admin_key).exists():
        return
    try:
        with Admin(plan.home) as admin:
            doors = admin.doors()
    except Unreachable as error:  # the check of the verifier has said so
        if error.reason is Reason.NOT_PERMITTED:
            yield needs_root("doors", "the admin socket")
        return
    absent = [door for door in doors if door.state != "ready"]
    for door in absent:
        mend = f"look at it or, if it has gone for good, run `paraph doors retire {door.name}`"
        mend += ", with `--replaced-by NEW` if a pad of another name has taken its place"
        finding = warning if door.state == "never-seen" else fault
        yield finding("doors", f"{door.name}: {DOOR_STATES[door.state]}", mend)
    if doors and not absent:
        yield ok("doors", f"every door is there: {len(doors)} in all")


def check_badge_list(plan: InstallPlan) -> Iterator[Finding]:
    if path := find_old_list(plan):
        message = f"the door still admits only the badges in {path}"
        yield warning("badges", message, how_to_import(plan, path))
