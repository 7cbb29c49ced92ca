"""The signature alone, taken from among the print and the other handwriting of a page."""

import math
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from paraph.errors import InputError
from paraph.formats.images import MM_PER_INCH
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.scans.choosing import UNSIGNED, Choice, choose_signature
from paraph_verifier.matching.scans.lighting import Grey, pen_width, threshold
from paraph_verifier.matching.scans.marks import Marks
from paraph_verifier.matching.scans.network import probability
from paraph_verifier.matching.scans.pigment import pen_odds
from paraph_verifier.matching.scans.rings import without_rims
from paraph_verifier.matching.scans.ruling import Mask, erase_ruling
from paraph_verifier.matching.scans.sheet import Sheet
from paraph_verifier.matching.scans.view import View, upright

CLOSE_DPI, CLOSE_PIXELS = 200, 400_000  # at which the signature is told from print
DPI_PER_PEN_PX = 62  # a scanned stroke is about 0.4 mm wide
LEAST_DPI = 100
MARGINS_MM = (11, 28)  # above and below the choice, and beside it, where it may go on
WORD_GAP_MM = 6
NEAR_MM = 3.5
LETTER_MM, SURE_LETTER = 5, 0.8  # a smaller mark is kept only if it is this surely handwritten
MOST_BARE_MARKS = 60
MOST_BARE_PRINT = 0.08  # of the ink
SWAY = ((0, 0.3, 0.6, 0.9), (-1, 0, 0, 1))  # a mark's handwritten share, and the odds it adds
MOST_DOUBT = 0.35
PIGMENT_SHARE = 0.8  # of its odds, beside the network's
MOST_STROKES_MM, MOST_DIAGONALS = 700, 7
DARKEST_PATTERN = 128
MOST_BARE_MM = 160

ENTANGLED = (
    "the signature cannot be told from the print or pattern behind it; "
    "scan the page again in colour at 300 dpi, or give an unsigned one with --blank"
)


class Separated(NamedTuple):
    sheet: Sheet  # a part of the scan, in which all else has become bare paper
    skew: float = 0.0  # of the print, in radians
    is_alone: bool = True  # there was nothing to take away


class _Found(NamedTuple):
    sheet: Sheet
    strokes: Mask


def separate(sheet: Sheet, stated_dpi: float | None) -> Separated:
    dpi = _likely_dpi(sheet.darkness, stated_dpi)
    is_small = sheet.darkness.size * (CLOSE_DPI / dpi) ** 2 < CLOSE_PIXELS
    if is_small and _is_bare(View.of(sheet, dpi, CLOSE_DPI, CLOSE_PIXELS)):
        return Separated(sheet)
    view = View.of(sheet, dpi)
    if not is_small and _is_bare(view) and not (dpi == stated_dpi and _is_spread(view)):
        return Separated(sheet)
    view, skew = upright(view)
    found = _find(view)
    if _runs_on(found.strokes, dpi):
        found = _find_over_pattern(view, found)
    return Separated(found.sheet, skew, is_alone=False)


def _find_over_pattern(view: View, mistaken: _Found) -> _Found:
    """Curls that run on and on are the paper's pattern. A pen is darker, so they are faded out."""
    darkest = cv2.dilate(mistaken.sheet.darkness, np.ones((3, 3), np.uint8))
    darkness = view.sheet.darkness
    shade = np.median(darkest[mistaken.strokes > 0]) + np.median(darkness[::4, ::4])
    if shade < DARKEST_PATTERN:
        faded = view.sheet._replace(darkness=darkness - np.minimum(darkness, int(shade)))
        with suppress(InputError):
            found = _find(View.of(faded, view.sheet_dpi))
            if not _runs_on(found.strokes, view.sheet_dpi):
                return found
    raise InputError(ENTANGLED)


def _find(view: View) -> _Found:
    choice = _choice_without_stamp(view)
    x, y, width, height = cv2.boundingRect(choice.signature)
    margins = np.rint(np.multiply(MARGINS_MM, view.px_per_mm)).astype(int)
    box = np.array([np.subtract((y, x), margins), np.add((y + height, x + width), margins)])
    box = box.clip(0, view.darkness.shape)
    edges = np.rint(box * view.sheet.darkness.shape / view.darkness.shape).astype(int)
    part = view.sheet.part(*edges[:, ::-1].ravel().tolist())
    around = Choice(*(mask[slice(*box[:, 0]), slice(*box[:, 1])] for mask in choice))
    return _signature_alone(part, around, view.px_per_mm, view.sheet_dpi)


def _runs_on(strokes: Mask, dpi: float) -> bool:
    """Judged against its own size too, since the dpi may be a guess."""
    length_px = np.count_nonzero(strokes) / pen_width(strokes)
    diagonal_px = math.hypot(*cv2.boundingRect(strokes)[2:])
    return bool(length_px > max(MOST_STROKES_MM * dpi / MM_PER_INCH, MOST_DIAGONALS * diagonal_px))


def _choice_without_stamp(view: View) -> Choice:
    """The rim of a stamp looks like a large signature, so it is erased if it is chosen."""
    darkness, reading, px_per_mm = view.darkness, view.reading, view.px_per_mm
    choice = choose_signature(darkness, reading, px_per_mm)
    x, y, width, height = cv2.boundingRect(choice.signature)
    margin = round(MARGINS_MM[0] * px_per_mm)
    box = np.s_[max(0, y - margin) : y + height + margin, max(0, x - margin) : x + width + margin]
    level = (np.median(darkness[box]) + np.median(darkness[choice.signature > 0])) / 2
    inked = (darkness[box] > level).view(np.uint8)
    rims = inked - without_rims(inked, px_per_mm)
    if not rims.any():
        return choice
    reading.handwriting[box][cv2.dilate(rims, np.ones((3, 3), np.uint8)) > 0] = -9
    return choose_signature(darkness, reading, px_per_mm)


def _likely_dpi(darkness: Grey, stated: float | None) -> float:
    """The stated dpi, unless the width of the strokes belies it."""
    inked, paper = threshold(darkness)
    # The hairlines of a pattern may outnumber the strokes, but they are fainter.
    counts = cv2.calcHist([darkness], [0], inked, [256], [0, 256]).cumsum()
    darkest = np.searchsorted(counts, 0.97 * counts[-1])
    guessed = DPI_PER_PEN_PX * pen_width(
        (darkness > int(paper + 0.45 * (darkest - paper))).view(np.uint8)
    )
    return stated if stated and 0.35 < stated / guessed < 3.5 else max(guessed, LEAST_DPI)


def _is_spread(view: View) -> bool:
    """Whether the handwriting covers more of the paper than one signature does."""
    marks = Marks((view.reading.handwriting > 0).view(np.uint8))
    box = cv2.boundingRect(marks.only(marks.diagonal > LETTER_MM * view.px_per_mm))
    return bool(math.hypot(*box[2:]) > MOST_BARE_MM * view.px_per_mm)


def _is_bare(view: View) -> bool:
    """Whether the picture holds a few marks of handwriting and nothing else."""
    try:
        inked, _ = threshold(view.darkness)
    except InputError:
        return False
    marks = Marks(inked)
    written = probability(marks.under(view.reading.handwriting))
    pen_px = pen_width(inked)
    is_mark = marks.area > 2.5 * pen_px**2
    printed = marks.area[is_mark & (marks.mean(written) < 0.3)] / len(written)
    # A sweeping flourish can look ruled. Type is denser than any single stroke.
    doubted = marks.mask(written < 0.25).astype(np.float32)
    density = np.asarray(cv2.blur(doubted, (round(7 * pen_px),) * 2), np.float32)
    lettered = np.mean((written < 0.25) & (marks.under(density) > 0.24))
    return bool(
        written.mean() > 0.55
        and lettered < MOST_BARE_PRINT
        and printed.sum() < (MOST_BARE_PRINT if len(printed) <= 2 else MOST_BARE_PRINT / 3)
        and is_mark.sum() <= MOST_BARE_MARKS
        and (np.mean(written < 0.25) < MOST_BARE_PRINT or (erase_ruling(inked)[0] == inked).all())
    )


def _close_odds(part: Sheet, dpi: float) -> Floats:
    """The network errs in other places at another size, so two readings are averaged."""
    views = (View.of(part, dpi, k * CLOSE_DPI, CLOSE_PIXELS) for k in (0.75, 1.1))
    size = part.darkness.shape[::-1]
    return np.asarray(
        np.mean([cv2.resize(view.reading.handwriting, size) for view in views], axis=0)
    )


def _signature_alone(part: Sheet, choice: Choice, px_per_mm: float, dpi: float) -> _Found:
    darkness, size = part.darkness, part.darkness.shape[::-1]
    odds = _close_odds(part, dpi)
    to_own, to_others = (
        np.asarray(cv2.resize(cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3), size), np.float32)
        / px_per_mm
        for mask in choice
    )
    is_sure = (odds > 1) & (to_own < 0.5)
    if np.count_nonzero(is_sure) < 20:
        raise InputError(UNSIGNED)
    paper = np.median(darkness[(to_own < NEAR_MM) & ~is_sure])
    usual, darkest = np.percentile(darkness[is_sure], [60, 92])
    inked = (darkness > paper + 0.4 * (usual - paper)).view(np.uint8)
    marks = Marks(without_rims(inked, dpi / MM_PER_INCH))
    # A connected mark is mostly all handwriting or all print, so its pixels sway each other.
    own = marks.under(odds)
    swayed = own + np.interp(marks.mean(probability(own)), *SWAY)[marks.owners]
    is_pen = (own > 2) & (marks.under(to_own) < 0.5)
    swayed += PIGMENT_SHARE * pen_odds(part, marks, is_pen, own < -1)
    written = marks.mask((swayed > 0) & (marks.under(to_own - to_others) < 0.5))
    kept = _signature_marks(Marks(written), odds, to_own, dpi)
    doubt = 1 - np.abs(2 * probability(swayed[marks.under(kept > 0) > 0]) - 1)
    if not doubt.size or doubt.mean() > MOST_DOUBT:
        raise InputError(ENTANGLED)
    fringe = cv2.dilate(kept, np.ones((3, 3), np.uint8)) > inked
    alone = np.where(fringe | (kept > 0), darkness.clip(paper, darkest) - paper, 0)
    alone = (alone * (255 / max(1, 255 - paper))).astype(np.uint8)
    return _Found(part._replace(darkness=alone), kept)


def _signature_marks(written: Marks, odds: Floats, to_own_mm: Floats, dpi: float) -> Mask:
    """The marks in and near the chosen writing, without the small ones that may be print."""
    is_near, px_per_mm = to_own_mm < NEAR_MM, dpi / MM_PER_INCH
    left, top, width, height = cv2.boundingRect((to_own_mm < 0.5).view(np.uint8))
    is_near[top : top + height, left : left + width] = True
    is_large = written.diagonal > LETTER_MM * px_per_mm
    is_sure = written.mean(probability(written.under(odds))) > SURE_LETTER
    is_kept = (written.mean(written.under(is_near)) > 0) & (is_large | is_sure)
    # The search of the page can miss letters that lie under print, so the line is followed on.
    is_level = np.abs(written.centres[:, 1] - top - height / 2) < height / 2
    is_letter = is_level & is_sure & (written.diagonal > LETTER_MM * px_per_mm / 2)
    gap = WORD_GAP_MM * px_per_mm
    while is_kept.any():
        columns = written.columns[is_kept[written.owners]]
        is_reached = (written.columns > columns.min() - gap) & (
            written.columns < columns.max() + gap
        )
        is_new = is_letter & ~is_kept & (written.mean(is_reached) > 0)
        if not is_new.any():
            break
        is_kept |= is_new
    return written.only(is_kept)
