"""What `doctor --axes` makes of a mark, for every way in which a panel can be mounted."""

from itertools import product
from typing import get_args

import pytest

from paraph.settings.capture import Axes
from paraph_deploy.checks.axes import judge_axes
from paraph_drivers.axes import upright_samples, upright_surface
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.strokes import to_signature

PANEL = Surface(4000, 4000, stamped=True)
SLANTED_L = [(1000 - 5 * n, 1000 + 40 * n) for n in range(40)] + [
    (800 + 40 * n, 2600 - 6 * n) for n in range(20)
]


def mark(places, mounted, in_use):
    """`places` count from the top left, as the signer sees them."""
    samples = []
    for tick, (x, y) in enumerate(places):
        counts = {"right": x, "left": 4000 - x, "down": y, "up": 4000 - y}
        samples.append(Sample(tick / 100, Pen.INK, *(counts[way] for way in mounted.split("-"))))
    return to_signature(upright_samples(samples, PANEL, in_use), upright_surface(PANEL, in_use))


def test_the_true_axes_are_found_whichever_are_in_use():
    for mounted, in_use in product(get_args(Axes), repeat=2):
        finding = judge_axes(mark(SLANTED_L, mounted, in_use), in_use)
        assert finding.status == ("ok" if mounted == in_use else "fault")
        assert mounted == in_use or f'axes = "{mounted}"' in finding.mend


@pytest.mark.parametrize(
    "places",
    [
        [(1000, 1000)] * 9,
        SLANTED_L[:40],
        SLANTED_L[:40] + SLANTED_L[39::-1],
        [(1000 + 40 * n, 2000 - 40 * abs(n - 20)) for n in range(40)],
    ],
    ids=["dot", "line", "there and back", "V"],
)
def test_what_is_no_l_gives_no_advice(places):
    assert judge_axes(mark(places, "up-left", "right-down"), "right-down").status == "skipped"
