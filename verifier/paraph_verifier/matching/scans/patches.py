"""Points along the centre line, each described by the directions of the strokes around it."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.scans.cleaning import RADIUS_PX, CleanInk
from paraph_verifier.matching.scans.skeleton import Skeleton

Singles = NDArray[np.float32]

SPACING_PX = 7
MIN_POINTS, MAX_POINTS = 64, 400
WEIGHT_BLUR_PX = 4.0

# A patch is a square of histograms of direction.
CELLS, CELL_PX, DIRECTIONS = 7, 10, 12
COMMON_SHARE = 0.8


class Patches(NamedTuple):
    places: Singles  # [point, x and y], centred on the ink and scaled to `RADIUS_PX`
    pixels: Singles  # the same points in the cleaned picture
    descriptors: Singles  # [point, bin], of unit length
    directions: Singles  # of the line, in radians up to a half turn
    weight: Singles  # how heavy the stroke is, by rank within this signature
    is_alone: bool  # as in `CleanInk`


def patches_of(ink: CleanInk, skeleton: Skeleton) -> Patches:
    steps = _steps(skeleton.points, skeleton.starts)
    lengths = steps[:, 3]
    centre = np.average(steps[:, :2], axis=0, weights=lengths)
    radius = np.sqrt(np.average(((steps[:, :2] - centre) ** 2).sum(axis=1), weights=lengths))
    # The centre line's own radius, since the ink's depends on where the pen pressed.
    scale = np.float32(RADIUS_PX / max(radius, RADIUS_PX / 2))
    travelled = lengths.cumsum()
    count = int(np.clip(travelled[-1] * scale / SPACING_PX, MIN_POINTS, MAX_POINTS))
    chosen = steps[np.searchsorted(travelled, (np.arange(count) + 0.5) * travelled[-1] / count)]
    pixels, directions = chosen[:, :2], chosen[:, 2] * np.float32(np.pi)
    descriptors, weight = _describe(steps, pixels, scale), _weight(ink, steps, pixels)
    places = (pixels - centre) * scale
    return Patches(places, pixels, descriptors, directions, weight, ink.is_alone)


def _describe(steps: Singles, pixels: Singles, scale: np.float32) -> Singles:
    unit_px = CELL_PX / 2 / scale
    margin = CELLS + 3
    origin = steps[:, :2].min(axis=0) - margin * unit_px
    places = (steps[:, :2] - origin) / unit_px
    width, height = (places.max(axis=0) + margin + 2).astype(int)
    histograms = np.zeros((height, width, DIRECTIONS), np.float32)
    _spread(places, steps, histograms)
    blurred = np.asarray(cv2.GaussianBlur(histograms, (7, 7), 1), np.float32)
    bins = _gather(blurred, (pixels - origin) / unit_px, CELLS)
    # To the power of 3/4, so that one long stroke does not drown the rest of its patch.
    bins = _of_unit_length(np.sqrt(bins * np.sqrt(bins)))
    # What all the patches share, such as the slant, is easy to copy and says little.
    return _of_unit_length(bins - COMMON_SHARE * bins.mean(axis=0))


def _of_unit_length(rows: Singles) -> Singles:
    return np.asarray(rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-12)[:, None])


def _weight(ink: CleanInk, steps: Singles, pixels: Singles) -> Singles:
    """Ink per length of line. Ranks keep where the pen pressed, and forget which pen it was."""
    line = np.zeros_like(ink.cover)
    columns, rows = np.rint(steps[:, :2]).astype(int).T
    np.add.at(line, (rows, columns), steps[:, 3])
    columns, rows = np.rint(pixels).astype(int).T
    cover, length = (
        cv2.GaussianBlur(picture, (0, 0), WEIGHT_BLUR_PX)[rows, columns]
        for picture in (ink.cover, line)
    )
    ranks = (cover / (length + 1e-6)).argsort().argsort()
    return np.asarray((ranks - ranks.mean()) / ranks.std(), np.float32)


@kernel
def _steps(points: Floats, starts: Indices) -> Singles:
    """For each step of the centre line: x, y, its direction in half turns, and its length."""
    steps = np.empty((len(points) - len(starts) + 1, 4), np.float32)
    for branch in range(len(starts) - 1):
        first, last = starts[branch], starts[branch + 1] - 1
        for i in range(first, last):
            before, after = max(first, i - 1), min(last, i + 2)
            dx, dy = points[after, 0] - points[before, 0], points[after, 1] - points[before, 1]
            step = steps[i - branch]
            step[0] = (points[i, 0] + points[i + 1, 0]) / 2
            step[1] = (points[i, 1] + points[i + 1, 1]) / 2
            step[2] = np.arctan2(dy, dx) / np.pi % 1
            step[3] = np.hypot(points[i + 1, 0] - points[i, 0], points[i + 1, 1] - points[i, 1])
    return steps


@kernel
def _spread(places: Singles, steps: Singles, histograms: Singles) -> None:
    """Share each step's length among the nearest bins in x, y and direction."""
    directions = histograms.shape[2]
    for i in range(len(steps)):
        x, y, turn = places[i, 0], places[i, 1], steps[i, 2] * directions
        for row in range(int(y), int(y) + 2):
            for column in range(int(x), int(x) + 2):
                share = steps[i, 3] * (1 - abs(row - y)) * (1 - abs(column - x))
                for direction in range(int(turn), int(turn) + 2):
                    histograms[row, column, direction % directions] += share * (
                        1 - abs(direction - turn)
                    )


@kernel
def _gather(histograms: Singles, places: Singles, cells: int) -> Singles:
    """The histograms around each place, two units apart and interpolated."""
    directions = histograms.shape[2]
    bins = np.zeros((len(places), cells * cells * directions), np.float32)
    for i in range(len(places)):
        x, y = places[i, 0], places[i, 1]
        for row in range(int(y), int(y) + 2):
            for column in range(int(x), int(x) + 2):
                share = np.float32((1 - abs(row - y)) * (1 - abs(column - x)))
                for down in range(cells):
                    for across in range(cells):
                        cell = histograms[
                            row + 2 * down - cells + 1, column + 2 * across - cells + 1
                        ]
                        start = (down * cells + across) * directions
                        target = bins[i, start : start + directions]
                        for direction in range(directions):
                            target[direction] += share * cell[direction]
    return bins
