"""From a grey picture to the ink of its signature, whatever the paper, the light and the dpi."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.errors import InputError
from paraph.scan import Place, Scan, Specimen
from paraph_verifier.matching.scans.choosing import CROWDED
from paraph_verifier.matching.scans.lighting import BLANK, Grey, pen_width, threshold
from paraph_verifier.matching.scans.marks import Marks
from paraph_verifier.matching.scans.ruling import Mask, erase_ruling
from paraph_verifier.matching.scans.separation import Separated, separate
from paraph_verifier.matching.scans.sheet import MIN_EXTENT_PX, Sheet

# The pictures are small, callers bring their own threads, and a pool does not survive a fork.
cv2.setNumThreads(0)

RADIUS_PX = 128  # the ink's root mean square distance from its centre, after scaling
MARGIN_PX = 8
MIN_EXTENT_PENS = 10  # anything shorter, in pen widths, is a dot or a blot
SPECK_PENS = 2.0  # a mark with a shorter diagonal is dust
LETTER_PENS = 4.0  # a mark with a shorter diagonal is kept only near the writing
LETTER_SHARE = 0.01  # so is one with less of all the ink
NEAR_RADII = 0.3
MAX_LETTERS = 250


class CleanInk(NamedTuple):
    """A signature alone: level, cropped and scaled to `RADIUS_PX`."""

    cover: NDArray[np.float32]  # 0 on paper, and 1 where the ink is as dark as it usually is
    pen_px: float
    place: Place = Place(0, 0, 0, 0)  # on the page
    is_alone: bool = True  # the scan showed nothing else


# Scoring, the check for copies and the report each clean the same scan.
_CLEANED: WeakKeyDictionary[Scan, CleanInk] = WeakKeyDictionary()


def clean(scan: Specimen) -> CleanInk:
    if not isinstance(scan, Scan):
        raise InputError("this method needs a scan, not a pen signature")
    ink = _CLEANED.get(scan)
    if ink is None:
        ink = _CLEANED[scan] = _ink_of(scan, separate(Sheet.of(scan), scan.dpi))
    return ink


def clean_drawing(drawing: Scan) -> CleanInk:
    """For a picture of pen strokes that Paraph drew itself, in which there is nothing to find."""
    return _ink_of(drawing, Separated(Sheet.of(drawing)))


def signature_place(scan: Scan) -> Place:
    """Where the signature is, in the pixels of the file's page. `InputError` if there is none."""
    return clean(scan).place


def _ink_of(scan: Scan, part: Separated) -> CleanInk:
    inked, paper = threshold(part.sheet.darkness)
    unruled, skew = erase_ruling(inked)
    writing, pen_px = _drop_specks(unruled)
    left, top, width, height = cv2.boundingRect(writing)
    if max(width, height) < max(MIN_EXTENT_PX, MIN_EXTENT_PENS * pen_px):
        raise InputError(BLANK)
    box = np.s_[max(0, top - 1) : top + height + 1, max(0, left - 1) : left + width + 1]
    cover = _cover(part.sheet.darkness[box], paper, writing[box], inked[box])
    scale = min(RADIUS_PX / _radius(writing[box]), 8 * RADIUS_PX / max(width, height))
    place = scan.on_page(part.sheet.in_scan(Place(left, top, width, height)))
    return CleanInk(
        _level(_scaled(cover, scale), part.skew or skew), pen_px * scale, place, part.is_alone
    )


def _drop_specks(inked: Mask) -> tuple[Mask, float]:
    """The letters and the dots near them, and the width of the pen."""
    marks = Marks(inked)
    area, diagonal = marks.area, marks.diagonal
    if not len(area):
        raise InputError(BLANK)
    pen_px = pen_width(marks.only(diagonal >= diagonal.max() / 3))
    is_mark = diagonal >= SPECK_PENS * pen_px
    is_letter = diagonal >= max(LETTER_PENS * pen_px, diagonal.max() / 40)
    if np.count_nonzero(is_letter) > MAX_LETTERS:
        raise InputError(CROWDED)
    is_letter &= area >= LETTER_SHARE * min(area[is_mark].sum(), 20 * area.max())
    if not is_letter.any() or diagonal.max() < MIN_EXTENT_PENS * pen_px / 1.5:
        raise InputError(BLANK)
    letters = marks.only(is_letter)
    if (is_mark == is_letter).all():
        return letters, pen_px
    return marks.only(is_letter | (is_mark & _is_near(letters, marks.centres))), pen_px


def _is_near(letters: Mask, places: NDArray[np.generic]) -> NDArray[np.bool_]:
    columns, rows = np.nan_to_num(places).astype(int).T
    gap_px = cv2.distanceTransform(1 - letters, cv2.DIST_L2, 3)[rows, columns]
    return np.asarray(gap_px <= NEAR_RADII * _radius(letters))


def _radius(inked: Mask) -> float:
    moments = cv2.moments(inked)
    return float(((moments["mu20"] + moments["mu02"]) / moments["m00"]) ** 0.5)


def _cover(darkness: Grey, paper: float, writing: Mask, inked: Mask) -> NDArray[np.float32]:
    """The writing with its grey fringe, which holds the stroke's width at a low dpi."""
    square = np.ones((3, 3), np.uint8)
    fringe = cv2.dilate(writing, square) > cv2.dilate(inked - writing, square)
    contrast = cv2.mean(darkness, writing)[0] - paper
    shades = (np.arange(256, dtype=np.float32) - paper).clip(0) / contrast
    return np.asarray(cv2.LUT(darkness * (fringe | writing), shades), np.float32)


def _scaled(cover: NDArray[np.float32], scale: float) -> NDArray[np.float32]:
    size = [max(1, round(side * scale)) for side in cover.shape[::-1]]
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(cover, size, interpolation=interpolation), np.float32)


def _level(cover: NDArray[np.float32], skew: float) -> NDArray[np.float32]:
    cover = np.pad(cover, MARGIN_PX + round(abs(skew) * max(cover.shape) / 2))
    if not skew:
        return cover
    height, width = cover.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), np.degrees(skew), 1)
    return np.asarray(cv2.warpAffine(cover, turn, (width, height)), np.float32)
