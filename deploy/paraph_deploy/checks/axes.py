"""Whether a pad's axes are swapped or inverted, worked out from a drawn L."""

from collections.abc import Callable, Iterator
from math import dist

from paraph.settings.capture import Axes
from paraph.signature import Signature
from paraph_daemon.discovery import find_pads
from paraph_deploy.checks.drawing import take_drawing
from paraph_deploy.checks.finding import Finding, fault, ok, skipped
from paraph_deploy.plan import InstallPlan
from paraph_drivers.axes import UPRIGHT, axes_of_steps

REQUEST = "Draw a large L on {pad} in one stroke: straight down, then to the right."
SHORTEST_LEG = 0.2  # of the other leg
LARGEST_SLANT = 0.6  # about 30 degrees
STEPS = {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}


def check_axes(plan: InstallPlan, pad: str | None, say: Callable[[str], None]) -> Iterator[Finding]:
    mark = take_drawing("axes", REQUEST, plan, pad, say)
    if isinstance(mark, Finding):
        yield mark
        return
    local = {found.name: found.axes for found in find_pads(plan.settings.capture)}
    yield judge_axes(mark, local.get(mark.pad or ""))


def judge_axes(mark: Signature, in_use: Axes | None) -> Finding:
    """`in_use` has been applied to the mark already. It is None for another machine's pad."""
    needed = _needed_axes(mark, in_use or UPRIGHT)
    if needed is None:
        return skipped("axes", "that was not an L", "draw one stroke, down and then to the right")
    if needed == (in_use or UPRIGHT):
        return ok("axes", f"what is drawn on {mark.pad} arrives upright")
    mend = f'set axes = "{needed}" in its entry under [capture], and run `sudo paraph install`'
    if in_use is None:
        mend = (
            f"on the pad's own machine, {mend}. If the check then still fails, "
            f'set axes = "{UPRIGHT}" there and check again'
        )
    return fault("axes", f"what is drawn on {mark.pad} arrives turned or mirrored", mend)


def _needed_axes(mark: Signature, in_use: Axes) -> Axes | None:
    line = [(point.x, -point.y) for point in max(mark.strokes(), key=len)]
    corner = max(line, key=lambda place: dist(line[0], place) + dist(place, line[-1]))
    stem, foot = ((b[0] - a[0], b[1] - a[1]) for a, b in ((line[0], corner), (corner, line[-1])))
    shorter, longer = sorted((dist(line[0], corner), dist(corner, line[-1])))
    is_slanted = any(
        min(map(abs, leg)) > LARGEST_SLANT * max(map(abs, leg)) for leg in (stem, foot)
    )
    if is_slanted or shorter <= SHORTEST_LEG * longer:
        return None
    # The foot shows which way is truly right, and the stem which way is truly down.
    x, y = ((_along(STEPS[way], foot), _along(STEPS[way], stem)) for way in in_use.split("-"))
    return axes_of_steps(x, y)


def _along(step: tuple[int, int], leg: tuple[float, float]) -> float:
    return round((step[0] * leg[0] + step[1] * leg[1]) / dist((0, 0), leg))
