"""A pen signature as it would look on paper: its points joined by straight lines."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.errors import InputError
from paraph.scan import Scan
from paraph.signature import Signature

DIAGONAL_PX = 600  # five centimetres at 300 dpi
PEN_PX = 3
MARGIN_PX = 20
SUBPIXEL_BITS = 4


def pen_strokes(signature: Signature) -> list[NDArray[np.float64]]:
    """Each stroke's points in pixels, with y growing downwards as in a picture."""
    points = np.column_stack([signature.x, np.negative(signature.y)]).astype(float)
    down = points[np.array(signature.down)]
    diagonal = np.hypot(*np.ptp(down, axis=0))
    if diagonal < 1e-9:
        raise InputError("the signature is a single dot")
    points = (points - down.min(axis=0)) * (DIAGONAL_PX / diagonal) + MARGIN_PX
    return [points[span] for span in signature.stroke_spans()]


def render(signature: Signature, pen_px: int = PEN_PX) -> Scan:
    strokes = pen_strokes(signature)
    width, height = (np.concatenate(strokes).max(axis=0) + MARGIN_PX).astype(int).tolist()
    paper = np.full((height, width), 255, np.uint8)
    # The repeated last point makes a stroke of one sample leave a dot.
    lines = [np.rint(np.r_[s, s[-1:]] * 2**SUBPIXEL_BITS).astype(np.int32) for s in strokes]
    # OpenCV draws a smoothed line about a pixel wider than it is asked to.
    cv2.polylines(paper, lines, False, 0, max(1, pen_px - 1), cv2.LINE_AA, SUBPIXEL_BITS)
    return Scan(width, height, paper.tobytes())
