"""Which handwriting on a page is the signature. No reference has a say, so a page is one try."""

from typing import NamedTuple

import numpy as np

from paraph.errors import InputError
from paraph_verifier.matching.arrays import Flags, Floats, Indices
from paraph_verifier.matching.scans.lighting import Grey, pen_width
from paraph_verifier.matching.scans.marks import Marks
from paraph_verifier.matching.scans.network import Reading, probability
from paraph_verifier.matching.scans.ruling import Mask

LEAST_MARK_MM = 2.5
LEAST_CERTAINTY = 0.72  # that a mark is handwriting, on average over its pixels
FAINTEST = 0.5  # of the darker handwriting's contrast; what is fainter is the paper's pattern
SURE = 0.9  # such a mark may be half as faint again, since the signer may use a finer pen
MOST_MARKS = 1500
LETTER_GAP_MM, WORD_GAP_MM, LINE_GAP_MM = 3.0, 11.0, 2.5
ENTRY_MM = 32  # plain writing that is wider than this is no part of a signature
LEAST_SIGNATURE_MM = 8
CROP_MM = (125, 75)  # a picture within this size was cut out around the signature
CHEQUE_PROPORTIONS = (1.9, 2.9)
LEAST_MERIT = -0.2

UNSIGNED = (
    "no signature was found: the form is unsigned or blank; "
    "if it is signed, choose the signature's region with --crop"
)
CROWDED = "the scan shows far more than a signature; choose its region with --crop"


class Choice(NamedTuple):
    signature: Mask
    others: Mask  # handwriting that is surely no part of it


class _Groups(NamedTuple):
    """Sets of handwritten pixels, measured in millimetres."""

    low: Floats  # [group, x and y]
    high: Floats
    middle: Floats
    body: Floats  # the ink's spread across the line of writing, to which one long tail adds little
    length: Floats  # of all the strokes
    odds: Floats  # the network's log odds of a signature
    joined: Floats  # the usual width of a connected mark: narrow in figures and block letters

    @classmethod
    def of(cls, owners: Indices, places: Floats, traits: Floats, pixel_mm: float) -> "_Groups":
        """Each pixel has its group's number, its `odds` and `joined`, and a share of the length."""
        order, counts = owners.argsort(), np.bincount(owners)
        starts, places = counts.cumsum() - counts, places[order]
        terms = np.column_stack([places, places**2, places.prod(axis=1), traits[order]])
        x, y, xx, yy, xy, odds, joined = np.add.reduceat(terms, starts).T / counts
        xx, yy, xy = xx - x * x, yy - y * y, xy - x * y
        body = 4 * np.sqrt(np.maximum((xx + yy) / 2 - np.hypot((xx - yy) / 2, xy), 0))
        body = np.maximum(body, 2 * np.sqrt(yy.clip(0)))
        low, high = np.minimum.reduceat(places, starts), np.maximum.reduceat(places, starts)
        return cls(low, high, np.column_stack([x, y]), body, counts * pixel_mm, odds, joined)


def choose_signature(darkness: Grey, reading: Reading, px_per_mm: float) -> Choice:
    rows, columns, owners = _marks(darkness, reading, px_per_mm)
    places = np.column_stack([columns, rows]) / px_per_mm
    odds = reading.signature_at(rows, columns).clip(-4, 4)
    pixel_mm = 1 / (px_per_mm * pen_width((reading.handwriting > 0).view(np.uint8)))
    groups = _Groups.of(owners, places, np.column_stack([odds, odds]), pixel_mm)
    traits = np.column_stack([odds, (groups.high - groups.low)[owners, 0]])
    for gap_mm in (LETTER_GAP_MM, WORD_GAP_MM):
        owners = _joined(_links(groups, gap_mm))[owners]
        groups = _Groups.of(owners, places, traits, pixel_mm)
    height, width = reading.handwriting.shape
    merits = _merits(groups, width / px_per_mm, height / px_per_mm)
    if merits.max() < LEAST_MERIT:
        raise InputError(UNSIGNED)
    masks = np.zeros((2, height, width), np.uint8)
    # A form is signed last, so of two likely places the lower one wins.
    best = np.where(
        merits < LEAST_MERIT, -np.inf, merits + 3 * groups.middle[:, 1] * px_per_mm / height
    ).argmax()
    is_level = (groups.low[best, 1] < groups.middle[:, 1]) & (
        groups.middle[:, 1] < groups.high[best, 1]
    )
    is_other = ~is_level | (groups.odds < min(-2, groups.odds[best] - 4))
    masks[:, rows, columns] = owners == best, is_other[owners]
    return Choice(*masks)


def _marks(darkness: Grey, reading: Reading, px_per_mm: float) -> tuple[Indices, Indices, Indices]:
    """The row and column of each handwritten pixel, and the number of its connected mark."""
    marks = Marks((reading.handwriting > 0).view(np.uint8))
    certainty = marks.mean(probability(marks.under(reading.handwriting)))
    is_mark = certainty > LEAST_CERTAINTY
    is_mark &= marks.diagonal >= LEAST_MARK_MM * px_per_mm
    if not is_mark.any():
        raise InputError(UNSIGNED)
    contrast = (marks.mean(marks.under(darkness)) - np.median(darkness[::4, ::4])).clip(0)
    is_mark &= contrast * (1 + (certainty > SURE)) >= FAINTEST * np.quantile(
        contrast[marks.owners][is_mark[marks.owners]], 0.85
    )
    if is_mark.sum() > MOST_MARKS:
        raise InputError(CROWDED)
    kept = is_mark[marks.owners]
    return marks.rows[kept], marks.columns[kept], (is_mark.cumsum() - 1)[marks.owners[kept]]


def _links(groups: _Groups, gap_mm: float) -> Flags:
    """Which pairs belong together: beside each other on a line, or one close under the other."""
    low, high = groups.low, groups.high
    gaps = np.maximum(low[:, None], low) - np.minimum(high[:, None], high)
    across, down = gaps[..., 0], gaps[..., 1]
    width, height = (high - low).T
    least_odds = np.minimum.outer(groups.odds, groups.odds)
    is_unlike = (np.abs(np.subtract.outer(groups.odds, groups.odds)) > 4) & (least_odds < -2)
    rise = np.abs(np.subtract.outer(groups.middle[:, 1], groups.middle[:, 1]))
    is_level = -down > 0.45 * np.minimum.outer(height, height)
    is_level &= (least_odds > 1.5) | (rise < 2 + 0.25 * np.maximum.outer(height, height))
    if gap_mm == LETTER_GAP_MM:
        return np.asarray(is_level & (across < gap_mm) & ~is_unlike)
    reach = gap_mm * np.select([is_unlike, least_odds > 2], [0.4, 1.4], 1)
    is_entry = (groups.odds < -1) & (width > ENTRY_MM)
    is_beside = is_level & (across < reach) & ~(is_unlike & np.logical_or.outer(is_entry, is_entry))
    is_stacked = (least_odds > 1) & (across < LETTER_GAP_MM) & (down < LINE_GAP_MM)
    return np.asarray(is_beside | is_stacked)


def _joined(links: Flags) -> Indices:
    """For each member, the number of its connected set."""
    sets, count = np.full(len(links), -1), 0
    for first in range(len(links)):
        if sets[first] >= 0:
            continue
        reached = np.array([first])
        while len(reached):
            sets[reached] = count
            reached = np.flatnonzero(links[reached].any(axis=0) & (sets < 0))
        count += 1
    return sets


def _merits(groups: _Groups, page_width: float, page_height: float) -> Floats:
    """A signature is tall and joined up, no longer than a name, and low on the page."""
    width, height = (groups.high - groups.low).T
    diagonal = np.hypot(width, height)
    merits = 0.5 * groups.odds + 1.5 * np.log(groups.body.clip(1, 14) / 6.5)
    merits += np.log(groups.joined.clip(3, 20) / 8)
    merits -= 3 * np.log(np.maximum(width / 68, 1)) + 4 * np.log(np.maximum(24 / diagonal, 1))
    merits -= 7 * np.log(np.maximum(1.8 * diagonal / groups.length, 1))  # a lone line or arc
    x, y = (groups.middle / (page_width, page_height)).T
    fills = (width > 0.35 * page_width) & (height > 0.4 * page_height) & (groups.odds > 1)
    if fills.any() or (page_width < CROP_MM[0] and page_height < CROP_MM[1]):
        merits += 7 + 2 * np.log(diagonal / 24) - 3 * np.hypot(x - 0.5, y - 0.5)
    elif CHEQUE_PROPORTIONS[0] < page_width / page_height < CHEQUE_PROPORTIONS[1]:
        is_low = y + groups.high[:, 1] / page_height > 1.2
        merits += np.where(is_low, np.where(x > 0.55, 4.5, -1), -3)
    else:
        merits += 3 * (y - 0.5)
    return np.where(diagonal < LEAST_SIGNATURE_MM, -np.inf, merits)
