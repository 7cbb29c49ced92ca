"""From a grey picture to the ink of its signature, whatever the paper, the light and the dpi."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.errors import InputError
from paraph.scan import Scan, Specimen
from paraph_verifier.matching.scans.ruling import Mask, erase_ruling

Grey = NDArray[np.uint8]

# The pictures are small, callers bring their own threads, and a pool does not survive a fork.
cv2.setNumThreads(0)

RADIUS_PX = 128  # the ink's root mean square distance from its centre, after scaling
MARGIN_PX = 8
MIN_BRIGHTNESS = 40
MIN_CONTRAST = 0.10  # of the paper's brightness; pencil reaches 0.2
MIN_CONTRAST_GRAINS = 4.0  # in standard deviations of the bare paper
QUARTILE_SIGMAS = 0.674
INK_LEVEL = 0.4  # of the way from the paper's darkness to the ink's
MAX_INK_SHARE = 0.45
MIN_EXTENT_PX = 24
MIN_EXTENT_PENS = 10  # anything shorter, in pen widths, is a dot or a blot
SPECK_PENS = 2.0  # a mark with a shorter diagonal is dust
LETTER_PENS = 4.0  # a mark with a shorter diagonal is kept only near the writing
LETTER_SHARE = 0.01  # so is one with less of all the ink
NEAR_RADII = 0.3
MAX_LETTERS = 250

BLANK = "the scan is blank: it shows no signature; check the page and --crop"
DARK = "the scan is mostly dark; Paraph needs dark ink on light paper"
CROWDED = "the scan shows far more than a signature; choose its region with --crop"


class Ink(NamedTuple):
    """A signature alone: level, cropped and scaled to `RADIUS_PX`."""

    cover: NDArray[np.float32]  # 0 on paper, and 1 where the ink is as dark as it usually is
    pen_px: float


def clean(scan: Specimen) -> Ink:
    if not isinstance(scan, Scan):
        raise InputError("this method needs a scan, not a pen signature")
    grey = np.frombuffer(scan.grey, np.uint8).reshape(scan.height, scan.width)
    if max(grey.shape) < MIN_EXTENT_PX or min(grey.shape) < 4:
        raise InputError(f"a scan of {scan.width} x {scan.height} pixels is too small to verify")
    darkness = _darkness(grey)
    inked, paper = _threshold(darkness)
    unruled, skew = erase_ruling(inked)
    writing, pen_px = _drop_specks(unruled)
    left, top, width, height = cv2.boundingRect(writing)
    if max(width, height) < max(MIN_EXTENT_PX, MIN_EXTENT_PENS * pen_px):
        raise InputError(BLANK)
    box = np.s_[max(0, top - 1) : top + height + 1, max(0, left - 1) : left + width + 1]
    cover = _cover(darkness[box], paper, writing[box], inked[box])
    scale = min(RADIUS_PX / _radius(writing[box]), 8 * RADIUS_PX / max(width, height))
    return Ink(_level(_scaled(cover, scale), skew), pen_px * scale)


def _darkness(grey: Grey) -> Grey:
    """The share of the local paper's brightness that each pixel lacks, so light cancels out."""
    height, width = grey.shape
    brightness = cv2.mean(grey)[0]
    if brightness < MIN_BRIGHTNESS:
        raise InputError(DARK)
    cell = max(2, round((height * width) ** 0.5 / 80))
    paper = cv2.resize(grey, (-(-width // cell), -(-height // cell)), interpolation=cv2.INTER_AREA)
    # Closing wipes out whatever is as narrow as writing, and keeps the edge of a shadow.
    paper = cv2.morphologyEx(paper, cv2.MORPH_CLOSE, np.ones((13, 13), np.uint8))
    paper = cv2.resize(cv2.blur(paper, (3, 3)), (width, height), interpolation=cv2.INTER_LINEAR)
    darkness = np.asarray(255 - cv2.divide(grey, np.maximum(paper, 1), scale=255), np.uint8)
    _clear_surround(darkness, grey < brightness / 2)
    return darkness


def _clear_surround(darkness: Grey, is_dark: NDArray[np.bool_]) -> None:
    """A scanner's lid shows as a dark band or wedge that runs along a side from a corner."""
    for turns in range(4):
        dark, cleared = np.rot90(is_dark, turns), np.rot90(darkness, turns)
        quarter = dark.shape[1] // 4
        if max(dark[0, :quarter].mean(), dark[0, -quarter:].mean()) < 0.95:
            continue
        depth = dark.argmin(axis=0)
        is_band = (depth > 0) & (depth < len(dark) / 4)
        cleared[(np.arange(len(dark))[:, None] < depth + 2) & is_band] = 0
        cleared[:, dark.all(axis=0)] = 0


def _threshold(darkness: Grey) -> tuple[Mask, float]:
    """Which pixels are ink, and the darkness of bare paper."""
    counts = cv2.calcHist([darkness], [0], None, [256], [0, 256]).ravel()
    paper, upper_quartile = np.searchsorted(counts.cumsum() / darkness.size, [0.5, 0.75])
    grain = min(upper_quartile - paper, paper) / QUARTILE_SIGMAS
    floor = paper + max(255 * MIN_CONTRAST / 2, MIN_CONTRAST_GRAINS * grain)
    level, levels = floor, np.arange(256)
    # Ridler and Calvard's iteration. Otsu's method splits the grain when ink is rare.
    for _ in range(8):
        if not counts[levels > level].any():
            raise InputError(BLANK)
        contrast = np.average(levels[levels > level], weights=counts[levels > level]) - paper
        level = max(floor, paper + INK_LEVEL * contrast)
    if contrast < 255 * MIN_CONTRAST:
        raise InputError(BLANK)
    if paper > 127 or counts[levels > level].sum() > MAX_INK_SHARE * darkness.size:
        raise InputError(DARK)
    return (darkness > int(level)).view(np.uint8), float(paper)


def _drop_specks(inked: Mask) -> tuple[Mask, float]:
    """The letters and the dots near them, and the width of the pen."""
    count, labels, stats, centres = cv2.connectedComponentsWithStats(inked, connectivity=8)
    pixels = np.flatnonzero(inked.view(bool))
    owners = labels.reshape(-1)[pixels].astype(int)

    def marks(chosen: NDArray[np.bool_]) -> Mask:
        mask = np.zeros_like(inked)
        mask.reshape(-1)[pixels] = chosen[owners]
        return mask

    area = stats[:, cv2.CC_STAT_AREA].astype(float)
    diagonal = np.hypot(stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT])
    area[0] = diagonal[0] = 0
    pen_px = _pen_width(marks(diagonal >= diagonal.max() / 3))
    is_mark = diagonal >= SPECK_PENS * pen_px
    is_letter = diagonal >= max(LETTER_PENS * pen_px, diagonal.max() / 40)
    if np.count_nonzero(is_letter) > MAX_LETTERS:
        raise InputError(CROWDED)
    is_letter &= area >= LETTER_SHARE * min(area[is_mark].sum(), 20 * area.max())
    if count == 1 or not is_letter.any() or diagonal.max() < MIN_EXTENT_PENS * pen_px / 1.5:
        raise InputError(BLANK)
    letters = marks(is_letter)
    if (is_mark == is_letter).all():
        return letters, pen_px
    return marks(is_letter | (is_mark & _is_near(letters, centres))), pen_px


def _pen_width(inked: Mask) -> float:
    """Twice the area over the outline. Cauchy's formula gives the outline from two directions."""
    crossings = np.count_nonzero(inked[1:] != inked[:-1])
    crossings += np.count_nonzero(inked[:, 1:] != inked[:, :-1])
    return max(1.0, 2 * cv2.countNonZero(inked) / max(1, float(crossings) * np.pi / 4))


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
