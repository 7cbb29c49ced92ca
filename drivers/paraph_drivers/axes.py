"""Setting upright the samples of a panel that is mounted turned or mirrored."""

from typing import cast

from paraph.settings.capture import Axes
from paraph_drivers.samples import Sample, Surface

UPRIGHT: Axes = "right-down"


def upright_surface(surface: Surface, axes: Axes) -> Surface:
    if _are_swapped(axes):
        return surface._replace(width=surface.height, height=surface.width)
    return surface


def upright_samples(samples: list[Sample], surface: Surface, axes: Axes) -> list[Sample]:
    """`surface` is the panel's own."""
    flips_x, flips_y = (way in ("left", "up") for way in axes.split("-"))
    swaps, upright = _are_swapped(axes), []
    for time_s, pen, x, y, pressure in samples:
        x, y = surface.width - x if flips_x else x, surface.height - y if flips_y else y
        upright.append(Sample(time_s, pen, *((y, x) if swaps else (x, y)), pressure))
    return upright


def axes_of_matrix(matrix: str) -> Axes:
    """From libinput's six numbers. Their scale fits a panel to a screen, and so is left out."""
    try:
        x_right, y_right, _, x_down, y_down, _ = map(float, matrix.split())
    except ValueError:
        return UPRIGHT  # libinput, too, ignores such a matrix
    return axes_of_steps((x_right, x_down), (y_right, y_down)) or UPRIGHT


def axes_of_steps(x: tuple[float, float], y: tuple[float, float]) -> Axes | None:
    """Each is how far right and how far down a step along that axis leads. None if both agree."""
    ways = [
        ("right" if right > 0 else "left")
        if abs(right) > abs(down)
        else ("down" if down > 0 else "up")
        for right, down in (x, y)
    ]
    return cast(Axes, "-".join(ways)) if _are_swapped(ways[0]) != _are_swapped(ways[1]) else None


def _are_swapped(axes: str) -> bool:
    return axes.startswith(("up", "down"))
