"""The rate at which a pad really samples, taken from a scribble. The scribble is not kept."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from paraph.signature import Signature
from paraph_deploy.checks.drawing import take_drawing
from paraph_deploy.checks.finding import Finding, fault, ok, skipped, warning
from paraph_deploy.layout import Service
from paraph_deploy.plan import InstallPlan

REQUEST = "Scribble on {pad} for a few seconds, then lift the pen."
LEAST_INK_S = 0.5
# Handwriting holds frequencies up to about 20 Hz. The matcher resamples to 100 Hz.
LEAST_RATE_HZ, GOOD_RATE_HZ = 40, 75
FASTER = "prefer a cable to Bluetooth or a shared hub; else use a pad that samples at 100 Hz"


def skip_rate(plan: InstallPlan) -> Iterator[Finding]:
    if Service.CAPTURE in plan.services:
        yield skipped("rate", "not measured", "run `paraph doctor --rate`, and scribble on the pad")


def check_rate(plan: InstallPlan, pad: str | None, say: Callable[[str], None]) -> Iterator[Finding]:
    if Service.CAPTURE in plan.services or pad is not None:
        scribble = take_drawing("rate", REQUEST, plan, pad, say)
        yield scribble if isinstance(scribble, Finding) else judge_rate(scribble)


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
