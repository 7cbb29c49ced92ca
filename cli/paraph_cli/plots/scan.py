"""`compare --plot` for a scan: the recovered writing order, or where it strays from a reference."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from paraph.scan import Place, Scan, Specimen
from paraph.signature import Signature
from paraph_tools.evaluation.figure import GREY, ORANGE, save
from paraph_verifier.matching.papers.qiao.graph import graph_of
from paraph_verifier.matching.papers.qiao.recovery import recover
from paraph_verifier.matching.papers.qiao.registration import Online, register
from paraph_verifier.matching.papers.qiao.sequence import Strokes
from paraph_verifier.matching.scans.cleaning import CleanInk, clean
from paraph_verifier.matching.scans.elastic import SHAPE, Elastic

ARROWS = 70
WORST_COST = 1.0


def plot_scan(references: Sequence[Specimen], probe: Scan, path: Path) -> None:
    if clean(probe).is_alone:
        figure = Figure(figsize=(14, 5.5), layout="constrained")
        left, right = figure.subplots(1, 2)
    else:
        figure = Figure(figsize=(14, 11), layout="constrained")
        panels = figure.subplot_mosaic("LR;PP", height_ratios=(2, 3))
        left, right = panels["L"], panels["R"]
        _plot_page(panels["P"], probe)
    if scans := [each for each in references if isinstance(each, Scan)]:
        _plot_matches(figure, left, right, scans, probe)
    else:
        pens = [each for each in references if isinstance(each, Signature)]
        _plot_recovery(figure, left, right, pens, probe)
    for axes in (left, right):
        axes.set_aspect("equal")
        axes.set_axis_off()
    save(figure, path)


def _plot_page(axes: Axes, scan: Scan) -> None:
    shown, place = scan.on_page(Place(0, 0, scan.width, scan.height)), clean(scan).place
    grey = np.frombuffer(scan.grey, np.uint8).reshape(scan.height, scan.width)
    extent = (shown.left, shown.left + shown.width, shown.top + shown.height, shown.top)
    axes.imshow(grey, cmap="gray", vmin=0, vmax=255, extent=extent)
    corner = (place.left, place.top)
    axes.add_patch(Rectangle(corner, place.width, place.height, fill=False, color=ORANGE, lw=2))
    axes.set_title(f"The signature was found at {place}")


def _plot_recovery(
    figure: Figure, left: Axes, right: Axes, references: Sequence[Signature], probe: Scan
) -> None:
    registration, ink = register([Online.of(each) for each in references]), clean(probe)
    recovery = recover(registration.fields, graph_of(ink))
    _draw_order(figure, left, registration.references[registration.prototype].strokes)
    left.invert_yaxis()
    left.set_title("The most typical pen reference")
    _draw_ink(right, ink)
    _draw_order(figure, right, recovery.strokes)
    right.set_title(f"Writing order recovered from the scan ({recovery.untraced:.0%} untraced)")


def _draw_order(figure: Figure, axes: Axes, strokes: Strokes) -> None:
    for number, stroke in enumerate(strokes.split(), 1):
        axes.plot(stroke.real, stroke.imag, color=GREY, linewidth=1)
        start = (stroke[0].real, stroke[0].imag)
        axes.annotate(str(number), start, xytext=(-10, 4), textcoords="offset points")
    edges, directions = strokes.sampled(ARROWS)
    places = (edges.points.real, edges.points.imag)
    order = np.linspace(0, 100, ARROWS)
    arrows = axes.quiver(
        *places, directions.real, directions.imag, order, angles="xy", pivot="mid", scale=32
    )
    figure.colorbar(arrows, ax=axes, location="bottom", shrink=0.6, label="% of the way")


def _plot_matches(
    figure: Figure, left: Axes, right: Axes, references: Sequence[Scan], probe: Scan
) -> None:
    method = Elastic()
    gathered = method.gather([method.features(each) for each in references])
    patches = method.features(probe)
    index = int(method.compare(gathered, patches).measures[:, SHAPE].argmin())
    found, _ = gathered[index].matches(patches)
    for axes, title, scan, own, costs in (
        (
            left,
            "The nearest reference",
            references[index],
            gathered[index].patches,
            found.forward_cost,
        ),
        (right, "The scan", probe, patches, found.backward_cost),
    ):
        _draw_ink(axes, clean(scan))
        x, y = own.pixels.T
        dots = axes.scatter(x, y, c=costs, s=14, cmap="plasma", vmin=0, vmax=WORST_COST)
        axes.set_title(title)
    label = "How unlike its counterpart each patch is"
    figure.colorbar(dots, ax=[left, right], location="bottom", shrink=0.4, label=label)


def _draw_ink(axes: Axes, ink: CleanInk) -> None:
    axes.imshow(ink.cover, cmap="Greys", vmin=0, vmax=3)
