"""Copies of scans: the same ink, after the best affine map."""

from collections.abc import Sequence

import cv2
import numpy as np

from paraph.scan import Scan
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.scans.cleaning import clean

SIDE = 32
OVERSAMPLING = 8
REACH_DEVIATIONS = 2.6  # of the ink from its centre, to the outline's border
BLUR_CELLS = 0.6
CANDIDATES = 2
HOPELESS_CORRELATION = 0.5
ALIGNING = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)
TOLERANCE = 0.025  # how far a copy's correlation falls short of 1


def outline(scan: Scan) -> bytes:
    """A blurred thumbnail in which the ink spreads equally in all directions."""
    cover = clean(scan).cover
    moments = cv2.moments(cover)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]])
    side = SIDE * OVERSAMPLING
    axes = np.linalg.cholesky(spread / moments["m00"] + np.eye(2)) * (2 * REACH_DEVIATIONS / side)
    placing = np.column_stack([axes, centre - axes.sum(axis=1) * side / 2])
    large = cv2.warpAffine(
        cover, placing, (side, side), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    )
    blurred = cv2.GaussianBlur(large.astype(np.float32), (0, 0), BLUR_CELLS * OVERSAMPLING)
    small = blurred[OVERSAMPLING // 2 :: OVERSAMPLING, OVERSAMPLING // 2 :: OVERSAMPLING]
    return bytes(np.rint(small * (255 / (small.max() or 1))).astype(np.uint8))


def unlikeness(probe: bytes, known: Sequence[bytes]) -> float:
    rows = np.frombuffer(b"".join([probe, *known]), np.uint8).reshape(-1, SIDE * SIDE)
    rows = rows.astype(np.float32)
    centred = rows - rows.mean(axis=1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6
    correlations = centred[1:] @ centred[0]
    aligned = [
        _aligned_correlation(rows[0], rows[1 + index])
        for index in np.argsort(-correlations)[:CANDIDATES]
        if correlations[index] > HOPELESS_CORRELATION
    ]
    return (1 - max([float(correlations.max()), *aligned])) / TOLERANCE


def _aligned_correlation(first: Floats, second: Floats) -> float:
    start, whole = np.eye(2, 3, dtype=np.float32), np.ones((SIDE, SIDE), np.uint8)
    pictures = first.reshape(SIDE, SIDE), second.reshape(SIDE, SIDE)
    try:
        return cv2.findTransformECC(*pictures, start, cv2.MOTION_AFFINE, ALIGNING, whole, 1)[0]
    except cv2.error:  # it gives up on pictures that are far apart
        return 0.0
