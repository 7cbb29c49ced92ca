"""Section 2.1: strokes as one sequence of evenly spaced points.

Points are complex numbers, x + iy, with y growing downwards as in a picture.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph.errors import InputError
from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.trajectory import DownSamples

Points = NDArray[np.complex128]


class Strokes(NamedTuple):
    """Points in writing order, and the number of the stroke that each lies on."""

    points: Points
    stroke: Indices

    @classmethod
    def of_pen(cls, ink: DownSamples) -> "Strokes":
        strokes = cls(ink.x - 1j * ink.y, ink.after_lift.cumsum())
        if not strokes.travelled()[-1]:
            raise InputError("the pen never moved on the pad, so there is no line to follow")
        return strokes

    @classmethod
    def joined(cls, strokes: Sequence[Points]) -> "Strokes":
        numbers = np.repeat(np.arange(len(strokes)), [len(stroke) for stroke in strokes])
        return cls(np.concatenate(strokes), numbers)

    def split(self) -> list[Points]:
        return np.split(self.points, np.flatnonzero(np.diff(self.stroke)) + 1)

    def travelled(self) -> Floats:
        """The length of ink before each point."""
        steps = np.abs(np.diff(self.points)) * (np.diff(self.stroke) == 0)
        return np.concatenate([[0], steps.cumsum()])

    def sampled(self, count: int) -> tuple["Strokes", Points]:
        """The middles of `count` edges of equal length, and their directions as unit numbers."""
        travelled = self.travelled()
        length = travelled[-1] / count
        middles = (np.arange(count) + 0.5) * length
        stroke = self.stroke[np.searchsorted(travelled, middles)]
        first = travelled[np.searchsorted(self.stroke, stroke)] + length * 1e-6
        last = travelled[np.searchsorted(self.stroke, stroke, "right") - 1] - length * 1e-6
        start, middle, end = (
            np.interp((middles + share * length).clip(first, last), travelled, self.points)
            for share in (-0.5, 0, 0.5)
        )
        return Strokes(middle, stroke), np.exp(1j * np.angle(end - start))


def normalised_positions(points: Points) -> Points:
    """The paper's a and b: x and y in standard deviations from the centre."""
    centred = points - points.mean()
    # A flat signature must not have its noise stretched to full height.
    least = 0.1 * centred.std() + 1e-12
    width, height = max(centred.real.std(), least), max(centred.imag.std(), least)
    return np.asarray(centred.real / width + 1j * centred.imag / height)


def gaps_between(first: Floats, second: Floats) -> Floats:
    """From each value of `first` to each of `second`."""
    return np.abs(np.subtract.outer(first.astype(np.float32), second.astype(np.float32)))


def angles_between(first: Floats, second: Floats) -> Floats:
    gaps = gaps_between(first, second)
    return np.asarray(np.minimum(gaps, np.float32(2 * np.pi) - gaps))
