"""Synthetic signatures on simulated paper."""

from functools import cache

import numpy as np

from paraph.formats.images import write_png
from paraph_tools.simulated.ballpoint import Ballpoint
from paraph_tools.synthetic import Writer

PEN = Ballpoint(width_px=4, pressure=0.2, speed=-0.1, blotches=0.05)


@cache
def signed(writer, number, pen=PEN):
    return pen.write(Writer(writer).genuine(number), np.random.default_rng(number))


def saved(folder, name, scan):
    path = folder / f"{name}.png"
    path.write_bytes(write_png(scan))
    return path
