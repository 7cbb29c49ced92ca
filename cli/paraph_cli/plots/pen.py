"""`compare --plot`: both signatures, their alignment, and where they differ.

It aligns shape and direction itself, so that it explains any pen method in the same terms.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from paraph.scan import Scan, Specimen
from paraph_tools.evaluation.figure import BLUE, GREY, ORANGE, save
from paraph_verifier.matching import dtw
from paraph_verifier.matching.arrays import Flags, Floats, Indices
from paraph_verifier.matching.pipeline import Decision
from paraph_verifier.matching.trajectory import RATE_HZ, trajectory_of

STEP_PENALTY = 0.2
ALIGNMENT_LINES = 40
NEIGHBOURS = 7  # points over which a quantity is smoothed
ONE_WAY = LinearSegmentedColormap.from_list("", ["#d9d9d9", ORANGE, "#662000"])
TWO_WAYS = LinearSegmentedColormap.from_list("", [BLUE, "#d9d9d9", ORANGE])
LAYOUT: Any = [
    ["alignment", "alignment", "timing"],
    ["shape", "speed", "pressure"],
    ["speeds"] * 3,
    ["pressures"] * 3,
]


class Track(NamedTuple):
    """Centred, in units of the signature's radius."""

    points: Floats  # [point, x and y]
    down: Flags
    speed: Floats
    pressure: Floats | None  # as a share of its own average, since pads differ
    channels: Floats

    def segments(self, offset: Floats | float = 0.0) -> Floats:
        return np.stack([self.points[:-1], self.points[1:]], axis=1)[self.inked] + offset

    @property
    def inked(self) -> Flags:
        return self.down[:-1] & self.down[1:]


def _smoothed(values: Floats) -> Floats:
    window = np.hanning(NEIGHBOURS + 2)[1:-1]
    return np.convolve(np.pad(values, NEIGHBOURS // 2, "edge"), window / window.sum(), "valid")


def _track(signature: Specimen) -> Track:
    x, y, pressure, down, _ = trajectory_of(signature)
    points = np.column_stack([x, y])
    points -= points[down].mean(axis=0)
    points /= np.hypot(*points[down].std(axis=0)) or 1
    velocity = np.array([np.gradient(_smoothed(axis)) for axis in points.T]) * RATE_HZ
    speed = np.hypot(*velocity)
    direction = velocity / (speed + 0.2 * speed.mean() + 1e-9)
    if pressure is not None:
        pressure = pressure / (pressure[down].mean() or 1)
    return Track(points, down, speed, pressure, np.vstack([points.T, direction, down / 2]))


def plot_comparison(
    references: Sequence[tuple[str, Specimen]], probe: Specimen, decision: Decision, path: Path
) -> None:
    if isinstance(probe, Scan):
        from paraph_cli.plots.scan import plot_scan

        plot_scan([specimen for _, specimen in references], probe, path)
        return
    name, nearest = references[int(decision.comparison.measures[:, 0].argmin())]
    own, theirs = _track(probe), _track(nearest)
    steps = dtw.align(own.channels, dtw.Bank([theirs.channels]), STEP_PENALTY)[1][0]
    figure = Figure(figsize=(14, 9.5), layout="constrained")
    title = f"{decision.outcome}, score {decision.score:.2f}. Nearest reference: {Path(name).name}"
    figure.suptitle(title, fontsize="x-large", parse_math=False)
    panels = figure.subplot_mosaic(LAYOUT, height_ratios=[3, 2.4, 1, 1])
    _draw_alignment(panels["alignment"], own, theirs, steps)
    _draw_warping(panels["timing"], steps)
    _draw_differences(panels, own, theirs, steps)
    save(figure, path)


def _draw_alignment(axes: Axes, own: Track, theirs: Track, steps: Indices) -> None:
    width, height = np.ptp(np.vstack([own.points, theirs.points]), axis=0)
    apart = np.array([0, -1.15 * height] if width > 2.2 * height else [1.15 * width, 0])
    inked = steps[own.down[steps[:, 0]] & theirs.down[steps[:, 1]]]
    i, j = inked[:: len(inked) // ALIGNMENT_LINES + 1].T
    ties = np.stack([theirs.points[j], own.points[i] + apart], axis=1)
    axes.add_collection(LineCollection(list(ties), color=GREY, linewidth=0.5, alpha=0.7))
    for track, offset, colour, label in (
        (theirs, 0, BLUE, "reference"),
        (own, apart, ORANGE, "probe"),
    ):
        lines = LineCollection(list(track.segments(offset)), color=colour, capstyle="round")
        lines.set(linewidth=1.8, label=label)
        axes.add_collection(lines)
    axes.legend(loc="upper left")
    _frame(axes, "Alignment, with both at one size")


def _draw_warping(axes: Axes, steps: Indices) -> None:
    axes.plot(*(steps.T / RATE_HZ), color="black")
    axes.axline((0, 0), slope=1, color=GREY, linestyle=":", label="same pace")
    axes.set(title="Timing", xlabel="probe (s)", ylabel="reference (s)")
    axes.legend(loc="upper left")


def _draw_differences(panels: dict[str, Axes], own: Track, theirs: Track, steps: Indices) -> None:
    def aligned(values: Floats) -> Floats:
        """For each probe point, the average over the reference points that it meets."""
        return np.bincount(steps[:, 0], values[steps[:, 1]]) / np.bincount(steps[:, 0])

    apart = np.hypot(*(own.points.T - [aligned(axis) for axis in theirs.points.T]))
    _paint(panels["shape"], own, apart, "Shape", {0: "same", 0.5: "half a radius off"})
    speed, still = aligned(theirs.speed), 0.1 * theirs.speed.mean() + 1e-9
    octaves = np.log2((own.speed + still) / (speed + still))
    _paint(panels["speed"], own, octaves, "Speed", {-2: "4x slower", 0: "same", 2: "4x faster"})
    _draw_curves(panels["speeds"], own.speed, speed, "speed (radii/s)")
    if own.pressure is None or theirs.pressure is None:
        panels["pressure"].text(0.5, 0.5, "No pressure to compare", ha="center", color=GREY)
        panels["pressure"].set_axis_off()
        panels["pressures"].set_axis_off()
        return
    pressure = aligned(theirs.pressure)
    scale = {-0.6: "lighter", 0: "same", 0.6: "harder"}
    _paint(panels["pressure"], own, own.pressure - pressure, "Pressure", scale)
    _draw_curves(panels["pressures"], own.pressure, pressure, "pressure / average")


def _paint(axes: Axes, track: Track, values: Floats, title: str, scale: dict[float, str]) -> None:
    """The probe's ink, coloured by how it differs from the reference."""
    lines = LineCollection(list(track.segments()), linewidth=2.6, capstyle="round")
    lines.set(array=_smoothed(values)[:-1][track.inked], norm=Normalize(min(scale), max(scale)))
    lines.set_cmap(TWO_WAYS if min(scale) < 0 else ONE_WAY)
    axes.add_collection(lines)
    bar = axes.figure.colorbar(lines, ax=axes, location="bottom", shrink=0.7, aspect=30)
    bar.set_ticks(list(scale), labels=list(scale.values()))
    _frame(axes, f"{title} of the probe")


def _draw_curves(axes: Axes, own: Floats, theirs: Floats, label: str) -> None:
    time_s = np.arange(len(own)) / RATE_HZ
    axes.plot(time_s, theirs, color=BLUE, label="reference, aligned")
    axes.plot(time_s, own, color=ORANGE, label="probe")
    axes.set(ylabel=label, xlabel="probe (s)", xlim=(0, time_s[-1]))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, frameon=False, borderpad=0)


def _frame(axes: Axes, title: str) -> None:
    axes.autoscale()
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_title(title)
    axes.set_axis_off()
