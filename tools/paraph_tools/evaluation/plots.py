"""The DET curve, and the thesis's plot of the three distances."""

from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from paraph_tools.evaluation.figure import BLUE, GREY, ORANGE, save
from paraph_tools.evaluation.protocols import Truth
from paraph_tools.evaluation.rates import Scored, crossing, error_curve
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.pipeline import Pipeline

TICKS_PERCENT = np.array([0.01, 0.1, 0.5, 1, 2, 5, 10, 20, 40, 60])
MOST_POINTS = 1500


def _deviates(shares: Floats) -> Floats:
    """A DET curve's axes, on which normally distributed scores give a straight line."""
    inside = np.clip(shares, TICKS_PERCENT[0] / 100, 1 - 1e-6)
    return np.array([NormalDist().inv_cdf(share) for share in inside])


def plot_det(scored: Scored, pipeline: Pipeline, path: Path) -> None:
    figure = Figure(figsize=(6.5, 6.5), layout="constrained")
    axes = figure.subplots()
    accept = pipeline.thresholds.accept
    genuine = scored.score[scored.truth == Truth.GENUINE]
    for truth, colour in ((Truth.SKILLED, ORANGE), (Truth.RANDOM, BLUE)):
        if len(forged := scored.score[scored.truth == truth]):
            frr, far = error_curve(scored, truth)(np.ones(scored.writer.max() + 1))
            label = f"{truth.name.lower()} forgeries, EER {crossing(frr, far):.2f}%"
            axes.plot(_deviates(far), _deviates(frr), color=colour, label=label)
            point = np.array([(forged >= accept).mean(), (genuine < accept).mean()])
            axes.plot(*_deviates(point), "o", color=colour, clip_on=False)
    ticks, labels = _deviates(TICKS_PERCENT / 100), [f"{tick:g}" for tick in TICKS_PERCENT]
    limits = (ticks[0] - 0.05, ticks[-1])
    axes.plot([], [], "o", color=GREY, label="at the balanced threshold")
    axes.plot(limits, limits, ":", color=GREY)
    axes.set_xticks(ticks, ["≤" + labels[0], *labels[1:]])
    axes.set_yticks(ticks, ["≤" + labels[0], *labels[1:]])
    axes.set(xlim=limits, ylim=limits, aspect="equal", title=pipeline.method.name)
    axes.set(xlabel="Forgeries accepted (%)", ylabel="Genuine signatures not accepted (%)")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right")
    save(figure, path)


def plot_three_distances(scored: Scored, pipeline: Pipeline, path: Path) -> None:
    """Figure 2.10 of the thesis."""
    figure = Figure(figsize=(7.5, 6.5), layout="constrained")
    axes: Any = figure.add_subplot(projection="3d")
    forgery = Truth.SKILLED if Truth.SKILLED in scored.truth else Truth.RANDOM
    shown = np.isin(scored.truth, (Truth.GENUINE, forgery))
    # A few far forgeries would squeeze everything else into a corner.
    shown &= (scored.distances <= np.nanquantile(scored.distances[shown], 0.98, axis=0)).all(axis=1)
    for truth, colour, marker in ((Truth.GENUINE, BLUE, "."), (forgery, ORANGE, "*")):
        points = scored.distances[shown & (scored.truth == truth)]
        points = points[:: len(points) // MOST_POINTS + 1]
        label = "genuine" if truth is Truth.GENUINE else f"{truth.name.lower()} forgeries"
        axes.scatter(*points.T, color=colour, marker=marker, s=14, linewidths=0, label=label)
    axes.set(xlabel="to the nearest", ylabel="to the farthest", zlabel="to the template")
    axes.set_title(f"Normalised distances, without the largest 2%\n{pipeline.method.name}")
    axes.set_box_aspect(None, zoom=0.9)
    axes.legend(loc="upper left", markerscale=2.5)
    save(figure, path)
