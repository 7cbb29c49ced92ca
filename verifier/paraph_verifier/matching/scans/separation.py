"""The signature alone, taken from among the print and the other handwriting of a page."""

from typing import NamedTuple

import cv2
import numpy as np

from paraph.errors import InputError
from paraph.formats.images import MM_PER_INCH
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.scans.choosing import UNSIGNED, Choice, choose_signature
from paraph_verifier.matching.scans.lighting import Grey, pen_width, threshold
from paraph_verifier.matching.scans.marks import Marks
from paraph_verifier.matching.scans.network import Reading, probability, read_picture
from paraph_verifier.matching.scans.ruling import Mask, erase_ruling

PAGE_DPI, PAGE_PIXELS = 100, 800_000  # at which a page is searched
CLOSE_DPI, CLOSE_PIXELS = 200, 400_000  # at which the signature is told from print
DPI_PER_PEN_PX = 62  # a scanned stroke is about 0.4 mm wide
MARGIN_MM = 9
NEAR_MM = 3.5
LETTER_MM, SURE_LETTER = 5, 0.8  # a smaller mark is kept only if it is this surely handwritten
MOST_BARE_MARKS = 60
MOST_BARE_PRINT = 0.03
MOST_BARE_DOUBT = 0.08
SWAY = ((0, 0.3, 0.6, 0.9), (-1, 0.3, 0.8, 3))  # a mark's handwritten share, and the odds it adds
MOST_DOUBT = 0.6

ENTANGLED = (
    "the signature cannot be told from the print or pattern behind it; "
    "scan the page again in grey or colour at 300 dpi"
)


class Separated(NamedTuple):
    darkness: Grey  # of a part of the scan, in which all else has become bare paper
    left: int = 0
    top: int = 0
    skew: float = 0.0  # of the signing line, in radians
    is_alone: bool = True  # there was nothing to take away


def separate(darkness: Grey, stated_dpi: float | None) -> Separated:
    inked, _ = threshold(darkness)
    dpi = _likely_dpi(inked, stated_dpi)
    is_small = darkness.size * (CLOSE_DPI / dpi) ** 2 < CLOSE_PIXELS
    if is_small and _is_bare(*_read(darkness, CLOSE_DPI / dpi, CLOSE_PIXELS)):
        return Separated(darkness)
    small, reading = _read(darkness, PAGE_DPI / dpi, PAGE_PIXELS)
    if not is_small and _is_bare(small, reading):
        return Separated(darkness)
    scale = max(small.shape) / max(darkness.shape)
    px_per_mm = scale * dpi / MM_PER_INCH
    choice = choose_signature(reading, px_per_mm)
    x, y, width, height = cv2.boundingRect(choice.signature)
    margin = round(MARGIN_MM * px_per_mm)
    box = np.array([[y - margin, x - margin], [y + height + margin, x + width + margin]])
    box = box.clip(0, small.shape)
    (top, left), (bottom, right) = np.rint(box * darkness.shape / small.shape).astype(int).tolist()
    around = Choice(*(mask[slice(*box[:, 0]), slice(*box[:, 1])] for mask in choice))
    alone, skew = _signature_alone(darkness[top:bottom, left:right], around, px_per_mm, dpi)
    return Separated(alone, left, top, skew, is_alone=False)


def _likely_dpi(inked: Mask, stated: float | None) -> float:
    """The stated dpi, unless the width of the strokes belies it."""
    guessed = DPI_PER_PEN_PX * pen_width(inked)
    return stated if stated and 0.35 < stated / guessed < 2.5 else max(guessed, PAGE_DPI)


def _read(darkness: Grey, scale: float, most_pixels: int) -> tuple[Grey, Reading]:
    scale = min(scale, (most_pixels / darkness.size) ** 0.5)
    size = [max(1, round(side * scale)) for side in darkness.shape[::-1]]
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    small = np.asarray(cv2.resize(darkness, size, interpolation=how), np.uint8)
    # A faint scan is strengthened to the contrast that the network knows.
    return small, read_picture(small / np.float32(np.clip(small.max() * 1.3, 60, 255)))


def _is_bare(darkness: Grey, reading: Reading) -> bool:
    """Whether the picture holds a few marks of handwriting and nothing else."""
    try:
        inked, _ = threshold(darkness)
    except InputError:
        return False
    marks = Marks(inked)
    written = probability(marks.under(reading.handwriting))
    if np.mean(written < 0.25) > MOST_BARE_DOUBT:
        return False
    is_mark = marks.area > 2.5 * pen_width(inked) ** 2
    printed = marks.area[is_mark & (marks.mean(written) < 0.3)].sum() / len(written)
    return bool(printed < MOST_BARE_PRINT and is_mark.sum() <= MOST_BARE_MARKS)


def _signature_alone(
    darkness: Grey, choice: Choice, px_per_mm: float, dpi: float
) -> tuple[Grey, float]:
    size = darkness.shape[::-1]
    _, reading = _read(darkness, CLOSE_DPI / dpi, CLOSE_PIXELS)
    odds = np.asarray(cv2.resize(reading.handwriting, size), np.float32)
    to_own, to_others = (
        np.asarray(cv2.resize(cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3), size), np.float32)
        / px_per_mm
        for mask in choice
    )
    is_sure = (odds > 1) & (to_own < 0.5)
    if np.count_nonzero(is_sure) < 20:
        raise InputError(UNSIGNED)
    paper = np.median(darkness[(to_own < NEAR_MM) & ~is_sure])
    usual, darkest = np.percentile(darkness[is_sure], [60, 97])
    inked = (darkness > paper + 0.35 * (usual - paper)).view(np.uint8)
    _, skew = erase_ruling(inked)
    marks = Marks(inked)
    # A connected mark is mostly all handwriting or all print, so its pixels sway each other.
    shares = marks.mean(probability(marks.under(odds)))
    swayed = marks.under(odds) + np.interp(shares, *SWAY)[marks.owners]
    written = Marks(marks.mask((swayed > 0) & (marks.under(to_own - to_others) < 0.5)))
    kept = _signature_marks(written, odds, to_own, dpi)
    doubt = 1 - np.abs(2 * probability(swayed[marks.under(kept > 0) > 0]) - 1)
    if not doubt.size or doubt.mean() > MOST_DOUBT:
        raise InputError(ENTANGLED)
    fringe = cv2.dilate(kept, np.ones((3, 3), np.uint8)) > inked
    alone = np.where(fringe | (kept > 0), darkness.clip(paper, darkest) - paper, 0)
    return (alone * (255 / max(1, 255 - paper))).astype(np.uint8), skew


def _signature_marks(written: Marks, odds: Floats, to_own_mm: Floats, dpi: float) -> Mask:
    """The marks in and near the chosen writing, without the small ones that may be print."""
    is_near = to_own_mm < NEAR_MM
    left, top, width, height = cv2.boundingRect((to_own_mm < 0.5).view(np.uint8))
    is_near[top : top + height, left : left + width] = True
    is_large = written.diagonal > LETTER_MM * dpi / MM_PER_INCH
    is_sure = written.mean(probability(written.under(odds))) > SURE_LETTER
    return written.only((written.mean(written.under(is_near)) > 0) & (is_large | is_sure))
