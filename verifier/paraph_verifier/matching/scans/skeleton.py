"""The centre line of the ink, as a graph of branches between terminal and junction vertices."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.errors import InputError
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.scans.choosing import CROWDED
from paraph_verifier.matching.scans.cleaning import RADIUS_PX, CleanInk
from paraph_verifier.matching.scans.lighting import BLANK
from paraph_verifier.matching.scans.ruling import Mask

Indices = NDArray[np.int64]
Points = NDArray[np.float64]
Pixel = int | np.intp  # an index into the flattened picture

MAX_LENGTH_RADII = 150  # the most tangled signatures reach 50
SPUR_PENS = 1.3  # thinning leaves whiskers about as long as the pen is wide
SMOOTHING_PASSES = 6  # of a 1-2-1 filter, to take out the pixel steps

# The eight neighbours, clockwise from north.
_ROWS = np.array([-1, -1, 0, 1, 1, 1, 0, -1])
_COLUMNS = np.array([0, 1, 1, 1, 0, -1, -1, -1])


class Skeleton(NamedTuple):
    """Branch `b` runs through `points[starts[b] : starts[b + 1]]`, from one vertex to another."""

    points: Points
    starts: Indices
    vertices: Indices
    """For each branch, the vertices at its two ends."""

    def branches(self) -> list[Points]:
        return np.split(self.points, self.starts[1:-1])


def skeleton_of(ink: CleanInk) -> Skeleton:
    # A low level keeps a hairline whole and joins the crumbs of a dry ballpoint.
    level = min(0.4, 0.16 * ink.pen_px)
    line = np.asarray(cv2.GaussianBlur(ink.cover, (0, 0), 0.9) > level).view(np.uint8)
    line[[0, -1]] = line[:, [0, -1]] = 0
    _thin(line)
    if np.count_nonzero(line) > MAX_LENGTH_RADII * RADIUS_PX:
        raise InputError(CROWDED)
    _prune(line, round(SPUR_PENS * ink.pen_px))
    _thin(line)
    pixels, starts, vertices = _trace(line)
    if len(pixels) < RADIUS_PX / 4:
        raise InputError(BLANK)
    points = np.column_stack(np.divmod(pixels, line.shape[1])[::-1]).astype(float)
    _smooth(points, starts)
    return Skeleton(points, starts, vertices)


def _removable() -> NDArray[np.bool_]:
    """Guo and Hall's rule, for each of two alternating passes and each neighbourhood."""
    table = np.zeros((2, 256), bool)
    for code in range(256):
        around = [bool(code >> bit & 1) for bit in range(8)] * 2
        sides = range(0, 8, 2)
        pieces = sum(not around[k] and (around[k + 1] or around[k + 2]) for k in sides)
        filled = min(
            sum(around[k + turn] or around[k + turn + 1] for k in sides) for turn in (0, 1)
        )
        for half, k in enumerate((6, 2)):
            is_sheltered = around[k] and (around[k - 2] or around[k - 1] or not around[k + 1])
            table[half, code] = pieces == 1 and 2 <= filled <= 3 and not is_sheltered
    return table


_REMOVABLE = _removable()


@kernel
def _thin(line: Mask) -> None:
    flat, steps = line.reshape(-1), _ROWS * line.shape[1] + _COLUMNS
    pixels = np.flatnonzero(flat)
    doomed = np.empty(len(pixels), np.int64)
    half = idle = 0
    while idle < 2:
        count = 0
        for pixel in pixels:
            if flat[pixel]:
                code = 0
                for bit in range(8):
                    code |= flat[pixel + steps[bit]] << bit
                doomed[count] = pixel
                count += _REMOVABLE[half, code]
        for index in range(count):
            flat[doomed[index]] = 0
        half, idle = 1 - half, 0 if count else idle + 1


@kernel
def _neighbours(flat: Mask, steps: Indices, pixel: Pixel, found: Indices) -> int:
    """Fill `found`. A diagonal neighbour counts only if no side neighbour leads to it."""
    count = 0
    for k in range(8):
        is_shortcut = k % 2 and (flat[pixel + steps[k - 1]] or flat[pixel + steps[(k + 1) % 8]])
        if flat[pixel + steps[k]] and not is_shortcut:
            found[count] = pixel + steps[k]
            count += 1
    return count


@kernel
def _walk(flat: Mask, steps: Indices, first: Pixel, second: Pixel, path: Indices) -> int:
    """Follow the line into `path` up to the next vertex, or round to `first`."""
    found = np.empty(8, np.int64)
    path[0], path[1], count = first, second, 2
    while path[count - 1] != first and _neighbours(flat, steps, path[count - 1], found) == 2:
        path[count] = found[0] if found[0] != path[count - 2] else found[1]
        count += 1
    return count


@kernel
def _prune(line: Mask, spur_px: int) -> None:
    flat, steps = line.reshape(-1), _ROWS * line.shape[1] + _COLUMNS
    pixels, whole = np.flatnonzero(flat), flat.copy()
    found, path = np.empty(8, np.int64), np.empty(len(pixels) + 2, np.int64)
    for pixel in pixels:
        if _neighbours(whole, steps, pixel, found) == 1:
            count = _walk(whole, steps, pixel, found[0], path)
            if count <= spur_px + 1 and _neighbours(whole, steps, path[count - 1], found) > 2:
                for index in range(count - 1):
                    flat[path[index]] = 0


@kernel
def _trace(line: Mask) -> tuple[Indices, Indices, Indices]:
    flat, steps = line.reshape(-1), _ROWS * line.shape[1] + _COLUMNS
    pixels, seen = np.flatnonzero(flat), np.zeros(len(flat), np.bool_)
    found, path = np.empty(8, np.int64), np.empty(8 * len(pixels) + 2, np.int64)
    starts, ends = np.zeros(4 * len(pixels) + 1, np.int64), np.empty((4 * len(pixels), 2), np.int64)
    count = 0
    # A closed ring has no vertex, so the second round starts anywhere on what is left.
    for is_ring in (False, True):
        for pixel in pixels:
            degree = _neighbours(flat, steps, pixel, found)
            if seen[pixel] or (degree == 2) != is_ring:
                continue
            for index in range(degree):
                if not seen[found[index]]:
                    stop = starts[count]
                    stop += _walk(flat, steps, pixel, found[index], path[stop:])
                    for inner in range(starts[count] + 1, stop - 1):
                        seen[path[inner]] = True
                    ends[count, 0], ends[count, 1] = pixel, path[stop - 1]
                    count += 1
                    starts[count] = stop
            seen[pixel] = True
    return path[: starts[count]], starts[: count + 1], ends[:count]


@kernel
def _smooth(points: Points, starts: Indices) -> None:
    for branch in range(len(starts) - 1):
        for axis in range(2 * SMOOTHING_PASSES):
            before = points[starts[branch], axis % 2]
            for index in range(starts[branch] + 1, starts[branch + 1] - 1):
                here = points[index, axis % 2]
                points[index, axis % 2] = (before + 2 * here + points[index + 1, axis % 2]) / 4
                before = here
