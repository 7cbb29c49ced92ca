"""The rim of a round or oval stamp. Its arcs look handwritten, but no hand draws a true ellipse."""

from collections.abc import Iterator

import cv2
import numpy as np
from cv2.typing import RotatedRect

from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.scans.ruling import Mask

DIAMETERS_MM = (12, 65)
LEAST_ROUNDNESS = 0.35
ARC_MM = 5
MOST_RIMS = 2
TRIES, REFINED = 600, 3
LEAST_SEEN = 0.35  # of the rim lies within the picture
LEAST_INKED = 0.9  # of that, on ink

_AROUND = np.exp(2j * np.pi * np.arange(120) / 120)


def without_rims(inked: Mask, px_per_mm: float) -> Mask:
    """Strokes that cross a rim stay whole."""
    for _ in range(MOST_RIMS):
        band = _find_rim(inked, px_per_mm)
        if band is None:
            break
        gap = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(0.5 * px_per_mm) * 2 + 1,) * 2)
        inked = inked & (cv2.erode(cv2.dilate(inked - band, gap), gap[1:-1, 1:-1]) > 0)
    return inked


def _find_rim(inked: Mask, px_per_mm: float) -> Mask | None:
    gaps = np.asarray(cv2.distanceTransform(1 - inked, cv2.DIST_L2, 3), np.float32)
    guesses = [each for each in _guesses(inked, px_per_mm) if _fits(each, px_per_mm)]
    guesses.sort(key=lambda guess: -_share(gaps, guess, 0.4 * px_per_mm))
    guesses = [each for each in guesses[:REFINED] if _share(gaps, each, 0.4 * px_per_mm) > 0.55]
    rows, columns = np.nonzero(inked)
    points = np.column_stack([columns, rows]).astype(np.float32)
    for ellipse in guesses:
        for reach_mm in (0.9, 0.6, 0.4, 0.35):
            near = points[_offsets(points, ellipse) < reach_mm * px_per_mm]
            if len(near) > 5:
                ellipse = cv2.fitEllipse(near)
        if not _fits(ellipse, px_per_mm) or _share(gaps, ellipse, 0.5) < LEAST_INKED:
            continue
        offsets = _offsets(points, ellipse)
        is_on = offsets < 2 * np.median(offsets[offsets < 0.5 * px_per_mm]) + 1
        band = np.zeros_like(inked)
        band[rows[is_on], columns[is_on]] = 1
        return band
    return None


def _guesses(inked: Mask, px_per_mm: float) -> Iterator[RotatedRect]:
    """Ellipses through three gentle arcs of outline."""
    span, arcs = max(8, round(ARC_MM * px_per_mm)), []
    outlines, _ = cv2.findContours(inked, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    for outline in (each for each in outlines if len(each) >= span):
        for arc in outline[: len(outline) // span * span].reshape(-1, span, 2).astype(np.int32):
            first, second = np.diff(arc[[0, span // 2, -1]] @ [1, 1j])
            is_gentle = abs(first + second) > 0.9 * span and abs(first - second) < 0.25 * span
            if is_gentle and abs(np.angle(second / first)) > 0.04:
                arcs.append(arc[::4])
    if len(arcs) >= 3:
        tries = min(TRIES, len(arcs) ** 2)
        for chosen in np.random.default_rng(0).integers(len(arcs), size=(tries, 3)).tolist():
            yield cv2.fitEllipse(np.concatenate([arcs[index] for index in chosen]))


def _fits(ellipse: RotatedRect, px_per_mm: float) -> bool:
    narrow, wide = sorted(side / px_per_mm for side in ellipse[1])
    return DIAMETERS_MM[0] < narrow <= wide < min(DIAMETERS_MM[1], narrow / LEAST_ROUNDNESS)


def _share(gaps: Floats, ellipse: RotatedRect, reach_px: float) -> float:
    """How much of the ellipse lies within reach of ink."""
    middle, (width, height), degrees = ellipse
    rim = (_AROUND.real * width + 1j * _AROUND.imag * height) / 2 * np.exp(1j * np.radians(degrees))
    x, y = np.rint([rim.real + middle[0], rim.imag + middle[1]]).astype(int)
    is_seen = (x >= 0) & (x < gaps.shape[1]) & (y >= 0) & (y < len(gaps))
    if is_seen.mean() < LEAST_SEEN:
        return 0.0
    return float(np.mean(gaps[y[is_seen], x[is_seen]] < reach_px))


def _offsets(points: Floats, ellipse: RotatedRect) -> Floats:
    """Each point's distance from the ellipse, to the first order."""
    middle, (width, height), degrees = ellipse
    turned = ((points - middle) @ np.array([1, 1j])) * np.exp(-1j * np.radians(degrees))
    x, y = 2 * turned.real / (width + 1e-6), 2 * turned.imag / (height + 1e-6)
    slope = 4 * np.hypot(x / (width + 1e-6), y / (height + 1e-6))
    return np.asarray(np.abs(x * x + y * y - 1) / (slope + 1e-9))
