"""A pen track as a real pen would ink it: heavier where it pressed, lighter where it hurried."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from paraph.scan import Scan
from paraph.signature import Signature
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.scans.rendering import MARGIN_PX, pen_strokes

STEP_PX = 0.5
BLOTCH_PX = 12
INKED_FLOW = 0.55  # of the usual flow at the middle of a stroke


class Ballpoint(NamedTuple):
    """Each effect is on the log of the flow of ink, for one standard deviation of its cause."""

    width_px: float
    pressure: float
    speed: float
    blotches: float
    grip: complex = 0  # a tilted pen inks most in one direction

    @classmethod
    def drawn(cls, random: np.random.Generator) -> Self:
        """Anything from a felt tip, which hardly answers the hand, to a dry ballpoint."""
        response = random.uniform(0.5, 1)
        grip = 0.35 * response * np.exp(2j * np.pi * random.random())
        blotches = random.uniform(0.03, 0.1)
        return cls(random.uniform(3, 6), 0.25 * response, -0.1 * response, blotches, grip)

    def write(self, signature: Signature, random: np.random.Generator) -> Scan:
        x, y, pressure, speed = np.hstack(_dense_strokes(signature))
        knots = random.normal(size=int(len(x) * STEP_PX / BLOTCH_PX) + 2)
        blotches = np.interp(np.linspace(0, len(knots) - 1, len(x)), range(len(knots)), knots)
        causes = np.array([pressure, np.log(speed + 0.5), blotches])
        causes -= causes.mean(axis=1, keepdims=True)
        causes /= causes.std(axis=1, keepdims=True) + 1e-9
        heading = np.exp(1j * np.angle(np.diff(x + 1j * y, prepend=0)))
        effects = np.array([self.pressure, self.speed, self.blotches])
        flow = np.exp(effects @ causes + (self.grip * heading).real)
        paper = np.zeros((int(y.max()) + MARGIN_PX, int(x.max()) + MARGIN_PX), np.float32)
        np.add.at(paper, (np.rint(y).astype(int), np.rint(x).astype(int)), flow * STEP_PX)
        sigma_px = self.width_px / 2.2
        soaked = cv2.GaussianBlur(paper, (0, 0), sigma_px) * sigma_px * np.sqrt(2 * np.pi)
        grey = np.where(soaked > INKED_FLOW, 0, 255).astype(np.uint8)
        return Scan(grey.shape[1], grey.shape[0], grey.tobytes())


def _dense_strokes(signature: Signature) -> list[Floats]:
    """x, y, pressure and speed, every `STEP_PX` along each stroke."""
    pressures = np.array(signature.pressure or np.ones(len(signature.down)))
    strokes = []
    for points, span in zip(pen_strokes(signature), signature.stroke_spans(), strict=True):
        steps = np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T)
        travelled = steps.cumsum()
        along = np.arange(0, travelled[-1] + STEP_PX, STEP_PX)
        channels = (*points.T, pressures[span], steps)
        strokes.append(np.array([np.interp(along, travelled, channel) for channel in channels]))
    return strokes
