"""The connected marks of a picture. Ink is rare, so all work is done on its pixels alone."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph_verifier.matching.arrays import Flags, Floats
from paraph_verifier.matching.scans.ruling import Mask


class Marks:
    """`owners` gives the mark of each inked pixel. The other arrays have an entry for each mark."""

    def __init__(self, inked: Mask) -> None:
        _, labels, stats, centres = cv2.connectedComponentsWithStats(inked)
        self._shape = inked.shape
        self.rows, self.columns = np.divmod(np.flatnonzero(inked.view(bool)), inked.shape[1])
        self.owners = labels[self.rows, self.columns].astype(int) - 1
        self.area = stats[1:, cv2.CC_STAT_AREA].astype(float)
        self.diagonal = np.hypot(stats[1:, cv2.CC_STAT_WIDTH], stats[1:, cv2.CC_STAT_HEIGHT])
        self.centres = centres[1:]

    def under(self, picture: NDArray[np.generic]) -> Floats:
        """The picture's value at each inked pixel."""
        return picture[self.rows, self.columns].astype(np.float32)

    def mean(self, values: Floats | Flags) -> Floats:
        return np.asarray(np.bincount(self.owners, values, len(self.area)) / self.area)

    def mask(self, is_kept: Flags) -> Mask:
        """A picture of the inked pixels that are kept."""
        mask = np.zeros(self._shape, np.uint8)
        mask[self.rows, self.columns] = is_kept
        return mask

    def only(self, is_chosen: Flags) -> Mask:
        return self.mask(is_chosen[self.owners])
