"""Telling a page's own pen from its print and stamps, by how dark each is and by its colour."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from paraph_verifier.matching.arrays import Flags, Floats
from paraph_verifier.matching.scans.lighting import NO_TINT
from paraph_verifier.matching.scans.marks import Marks
from paraph_verifier.matching.scans.sheet import Sheet

BINS = 22
RAREST = 0.03  # of the commonest shade's count; it bounds the odds


def pen_odds(sheet: Sheet, marks: Marks, is_pen: Flags, is_print: Flags) -> Floats:
    """For each inked pixel, the log odds that its shade is the pen's.

    Both shades are learned from the pixels of this page that the network is sure of.
    """
    darkest = marks.under(cv2.dilate(sheet.darkness, np.ones((3, 3), np.uint8)))
    traits = [darkest / 256]
    if sheet.tints is not None:
        # Colour is scanned less sharply than grey.
        soft = marks.under(cv2.GaussianBlur(sheet.darkness, (0, 0), 1.3)) + 10
        tints = cv2.split(cv2.resize(sheet.tints, sheet.darkness.shape[::-1]))
        traits += [0.5 + (marks.under(tint) - NO_TINT) / soft for tint in tints]
    cells = tuple(np.clip(np.multiply(traits, BINS), 0, BINS - 1).astype(int))

    def commonness(is_sure: Flags) -> Floats:
        counts = np.zeros((BINS,) * len(traits))
        np.add.at(counts, cells, is_sure.astype(float))
        counts = gaussian_filter(counts, 1)
        return np.asarray(counts / (counts.max() + 1e-9) + RAREST)

    return np.asarray(np.log(commonness(is_pen) / commonness(is_print))[cells])
