"""A sheet at the size at which the network reads it, and which way up its print stands."""

from typing import NamedTuple, Self

import cv2
import numpy as np
from scipy.special import softmax

from paraph.formats.images import MM_PER_INCH
from paraph_verifier.matching.arrays import Flags, Floats, Indices
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.scans.lighting import NO_TINT, Grey
from paraph_verifier.matching.scans.marks import Marks
from paraph_verifier.matching.scans.network import TILE_PX, Reading, read_picture, read_turns
from paraph_verifier.matching.scans.sheet import Sheet

PAGE_DPI, PAGE_PIXELS = 120, 800_000  # at which a page is searched
MOST_SIDE_PX = 3000
LEAST_PRINT_PX, MOST_PRINT_PX = 150, 8000  # from which the skew is measured
SLIGHT_DEGREES = 2.5  # so little skew is undone on the signature alone
CLEARLY = 1.5  # how much sharper the lines of print must be than at no skew, or than is usual
MOST_TILES, LEAST_TILE_EDGES = 30, 60
AGREEING = 0.7  # how sure of its letters a levelled page must be, against the page as it came
SURE_TURN = 5  # the summed log odds that make a page turn
DECIDED = 15  # with this lead no more tiles are read
MARGIN_MM = 4


class View(NamedTuple):
    sheet: Sheet
    darkness: Grey
    reading: Reading
    sheet_dpi: float

    @classmethod
    def of(
        cls, sheet: Sheet, sheet_dpi: float, dpi: float = PAGE_DPI, most_pixels: int = PAGE_PIXELS
    ) -> Self:
        whole = sheet.darkness
        limits = (most_pixels / whole.size) ** 0.5, MOST_SIDE_PX / max(whole.shape)
        scale = min(dpi / sheet_dpi, *limits)
        size = [max(1, round(side * scale)) for side in whole.shape[::-1]]
        how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        darkness = np.asarray(cv2.resize(whole, size, interpolation=how), np.uint8)
        picture = np.zeros((*darkness.shape, 3), np.float32)
        picture[..., 0] = darkness
        if sheet.tints is not None:
            picture[..., 1:] = 2 * (cv2.resize(sheet.tints, size) - np.float32(NO_TINT))
        picture /= _full_darkness(darkness)
        return cls(sheet, darkness, read_picture(picture), sheet_dpi)

    @property
    def scale(self) -> float:
        return float(max(self.darkness.shape) / max(self.sheet.darkness.shape))

    @property
    def px_per_mm(self) -> float:
        return self.scale * self.sheet_dpi / MM_PER_INCH


def upright(view: View) -> tuple[View, float]:
    """The page the right way up, and the slight skew that it still has, in radians.

    Only the page has a say. The best of four turns against the references would be four tries.
    """
    printed = _print_of(view)
    degrees, odds = _skew_degrees(printed), _turn_odds(printed)
    reach, turn = None, 0.0
    if abs(degrees) > SLIGHT_DEGREES:
        middle, size = np.divide(view.darkness.shape[::-1], 2).tolist(), view.darkness.shape[::-1]
        level = cv2.warpAffine(printed, cv2.getRotationMatrix2D(middle, degrees, 1), size)
        level_odds = _turn_odds(np.asarray(level, np.uint8))
        # The straightest lines may be a hatched background's, so the letters have to agree.
        if _lead(level_odds) >= AGREEING * min(_lead(odds), DECIDED):
            reach, turn, odds = _reach_of_ink(view), degrees, level_odds
        degrees = 0
    if odds.max() - odds[0] > SURE_TURN:
        turn -= 90 * int(odds.argmax())
    if turn:
        view = View.of(view.sheet.turned(turn, reach), view.sheet_dpi)
    return view, float(np.radians(degrees))


def _full_darkness(darkness: Grey) -> np.float32:
    """A faint scan is strengthened to the contrast that the networks know."""
    return np.float32(np.clip(darkness.max() * 1.3, 60, 255))


def letter_edges(inked_tiles: Flags) -> Indices:
    """Letters have edges both ways, where rules and bars have them one way."""
    across, down = (np.diff(inked_tiles, axis=axis).sum(axis=(1, 2)) for axis in (1, 2))
    return np.asarray(np.minimum(across, down))


def _turn_odds(darkness: Grey) -> Floats:
    """For each count of quarter turns, how far the busiest tiles speak for it."""
    padded = np.pad(darkness, [(0, -side % TILE_PX) for side in darkness.shape])
    grid = padded.reshape(len(padded) // TILE_PX, TILE_PX, -1, TILE_PX).swapaxes(1, 2)
    tiles = grid.reshape(-1, TILE_PX, TILE_PX)
    edges = letter_edges(_strong_ink(tiles) > 0)
    full, total = _full_darkness(darkness), np.zeros(4)
    for index in np.argsort(-edges)[:MOST_TILES]:
        if edges[index] < LEAST_TILE_EDGES or _lead(total) > DECIDED:
            break
        # Read all four ways, so that the network's leaning to one answer cancels.
        odds = [np.roll(read_turns(np.rot90(tiles[index], k) / full), -k) for k in range(4)]
        # No tile may count for much, since a margin's note or a logo can stand any way up.
        total += np.log(softmax(np.mean(odds, axis=0)) + 0.02)
    return np.asarray(total - total.mean())


def _lead(odds: Floats) -> float:
    return float(np.diff(np.sort(odds))[-1])


def _print_of(view: View) -> Grey:
    is_written = cv2.dilate(
        (view.reading.handwriting > 0).view(np.uint8), np.ones((3, 3), np.uint8)
    )
    return np.asarray(view.darkness * (1 - is_written))


def _strong_ink(darkness: Grey) -> Grey:
    return np.asarray(darkness > 0.45 * darkness.max()).view(np.uint8)


def _reach_of_ink(view: View) -> Floats | None:
    """Points of the sheet that enclose all but specks, with a margin."""
    marks = Marks(_strong_ink(view.darkness))
    is_kept = (marks.diagonal > 1.5 * view.px_per_mm)[marks.owners]
    if not is_kept.any():
        return None
    hull = cv2.convexHull(np.column_stack([marks.columns, marks.rows])[is_kept].astype(np.int32))
    margins = MARGIN_MM * view.px_per_mm * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    return np.asarray((hull + margins).reshape(-1, 2) / view.scale)


def _skew_degrees(printed: Grey) -> float:
    """The angle, within 45 degrees, along which the print falls into the sharpest lines."""
    rows, columns = np.nonzero(_strong_ink(printed))
    if len(rows) < LEAST_PRINT_PX:
        return 0.0
    # Each point is moved within its pixel, or the grid of pixels would be the sharpest lines.
    random = np.random.default_rng(0)
    points = np.column_stack([columns, rows])[random.permutation(len(rows))[:MOST_PRINT_PX]]
    x, y = (points + random.random(points.shape)).T.astype(np.float32, order="C")
    coarse = np.arange(-45, 135, 0.5)
    sharpness = _sharpness(x, y, np.radians(coarse))
    is_slight = np.abs((coarse + 45) % 90 - 45) <= SLIGHT_DEGREES
    if sharpness.max() < CLEARLY * sharpness[is_slight].max():
        sharpness[~is_slight] = sharpness[~is_slight].clip(max=np.median(sharpness))
    if sharpness.max() < CLEARLY * np.median(sharpness):
        return 0.0
    fine = coarse[sharpness.argmax()] + np.arange(-0.4, 0.45, 0.1)
    return float((fine[_sharpness(x, y, np.radians(fine)).argmax()] + 45) % 90 - 45)


@kernel
def _sharpness(x: Floats, y: Floats, angles: Floats) -> Floats:
    """How abruptly the count of points changes from one line at each angle to the next but one."""
    reach = int(x.max() + y.max()) + 2
    counts, sharpness = np.empty(2 * reach + 4, np.int32), np.zeros(len(angles))
    for index, angle in enumerate(angles):
        sine, cosine = np.float32(np.sin(angle)), np.float32(np.cos(angle))
        counts[:] = 0
        for point in range(len(x)):
            counts[int(y[point] * cosine - x[point] * sine + reach)] += 1
        for line in range(2 * reach):
            change = counts[line] + counts[line + 1] - counts[line + 2] - counts[line + 3]
            sharpness[index] += change * change
    return sharpness
