"""Asking the technician to draw on a pad, for a check. The drawing is not kept."""

from collections.abc import Callable

from paraph.admin import Admin
from paraph.client import Refused
from paraph.errors import Fault
from paraph.messages.client import Event, Prompt
from paraph.reasons import Reason
from paraph.signature import Signature
from paraph_deploy.checks.finding import Finding, needs_root, skipped
from paraph_deploy.plan import InstallPlan

WAIT_S = 30


def take_drawing(
    check: str, request: str, plan: InstallPlan, pad: str | None, say: Callable[[str], None]
) -> Signature | Finding:
    """The finding says why there is none. `request` has `{pad}` where the pad's name belongs."""
    site = plan.settings.site
    if site.verifiers and not (plan.places.config / site.admin_key).exists():
        mend = f"on a verifier, run `sudo paraph doctor --{check} --pad NAME`, and draw here"
        return skipped(check, "only an admin gets a pad's samples, and this is a door", mend)

    def invite(event: Event) -> None:
        if isinstance(event, Prompt):
            say(event.message or request.format(pad=event.pad.name))

    try:
        with Admin(plan.home) as admin:
            return admin.capture(pad=pad, timeout_s=WAIT_S, on_event=invite)
    except (Refused, Fault) as error:
        if getattr(error, "reason", None) is Reason.NOT_PERMITTED:
            return needs_root(check, "a pad's samples")
        return skipped(check, f"not measured: {error}")
