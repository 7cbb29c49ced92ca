"""Synthetic signatures on simulated paper."""

from functools import cache
from pathlib import Path

import numpy as np

from paraph.formats.images import write_png
from paraph_tools.simulated import documents
from paraph_tools.simulated.ballpoint import Ballpoint
from paraph_tools.simulated.forms import blank_form
from paraph_tools.synthetic import Writer

PEN = Ballpoint(width_px=4, pressure=0.2, speed=-0.1, blotches=0.05)
FONTS = [Path(f"/usr/share/fonts/truetype/dejavu/DejaVu{n}.ttf") for n in ("Sans", "Serif-Bold")]
OWNER = 1


@cache
def signed(writer, number, pen=PEN):
    return pen.write(Writer(writer).genuine(number), np.random.default_rng(number))


def saved(folder, name, scan):
    path = folder / f"{name}.png"
    path.write_bytes(write_png(scan))
    return path


@cache
def form(layout):
    return blank_form(layout, FONTS, np.random.default_rng(3))


def filled(layout, writer, number=0):
    """Unsigned if `writer` is None."""
    random = np.random.default_rng([writer or 0, number])
    return documents.fill_in(form(layout), writer and signed(writer, number), (), random)


def scanned(folder, layout, writer, number=0, scanner="colour", dpi=300):
    stem, random = folder / f"{layout}-{writer}-{number}", np.random.default_rng(number)
    return documents.scan_to(stem, filled(layout, writer, number), scanner, dpi, random)


def edges(place):
    return np.array([place.left, place.top, place.left + place.width, place.top + place.height])
