"""The rate at which a pad really samples, taken from a scribble. The scribble is not kept."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from paraph.admin import Admin
from paraph.client import Refused
from paraph.errors import Fault
from paraph.messages.client import Event, Prompt
from paraph.reasons import Reason
from paraph.signature import Signature
from paraph_deploy.checks.finding import Finding, fault, needs_root, ok, skipped, warning
from paraph_deploy.layout import Service
from paraph_deploy.plan import Plan

WAIT_S = 30
LEAST_INK_S = 0.5
# Handwriting holds frequencies up to about 20 Hz. The matcher resamples to 100 Hz.
LEAST_RATE_HZ, GOOD_RATE_HZ = 40, 75
FASTER = "prefer a cable to Bluetooth or a shared hub; else use a pad that samples at 100 Hz"


def skip_rate(plan: Plan) -> Iterator[Finding]:
    if Service.CAPTURE in plan.services:
        yield skipped("rate", "not measured", "run `paraph doctor --rate`, and scribble on the pad")


def check_rate(plan: Plan, pad: str | None, say: Callable[[str], None]) -> Iterator[Finding]:
    site = plan.settings.site
    if Service.CAPTURE not in plan.services and pad is None:
        return
    if site.verifiers and not (plan.places.config / site.admin_key).exists():
        mend = "on a verifier, run `sudo paraph doctor --rate --pad NAME`, and scribble here"
        yield skipped("rate", "only an admin gets a pad's samples, and this is a door", mend)
        return

    def invite(event: Event) -> None:
        if isinstance(event, Prompt):
            say(
                event.message
                or f"Scribble on {event.pad.name} for a few seconds, then lift the pen."
            )

    try:
        with Admin(plan.home) as admin:
            scribble = admin.capture(pad=pad, timeout_s=WAIT_S, on_event=invite)
    except (Refused, Fault) as error:
        if getattr(error, "reason", None) is Reason.NOT_PERMITTED:
            yield needs_root("rate", "a pad's samples")
        else:
            yield skipped("rate", f"not measured: {error}")
    else:
        yield judge_rate(scribble)


def judge_rate(scribble: Signature) -> Finding:
    times_s = scribble.time_s or ()
    steps_s = [b - a for span in scribble.stroke_spans() for a, b in pairwise(times_s[span])]
    if sum(steps_s) < LEAST_INK_S:
        return skipped("rate", "that was too little ink to measure", "scribble for longer")
    # The mean, since Bluetooth and serial ports deliver samples in bursts.
    rate_hz = len(steps_s) / sum(steps_s)
    message = (
        f"{scribble.pad} gives {rate_hz:.0f} samples a second; "
        f"the longest gap was {max(steps_s) * 1000:.0f} ms"
    )
    if rate_hz < LEAST_RATE_HZ:
        return fault("rate", f"{message}, which misses the detail of a signature", FASTER)
    return warning("rate", message, FASTER) if rate_hz < GOOD_RATE_HZ else ok("rate", message)
