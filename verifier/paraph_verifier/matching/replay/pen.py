"""Copies of pen signatures: the same path, after the best affine map and the best timing.

A look may accept a signature before its end, and one that lacks its start matches too. So most of
a known path is a copy as well.
"""

import math
from collections.abc import Sequence

import numpy as np

from paraph.signature import Signature
from paraph_verifier.matching import dtw
from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.replay.overlaps import Outlines, Span, likeliest_overlaps
from paraph_verifier.matching.trajectory import ink_of

POINTS = 128
OVERSAMPLING = 8
WINDOW = np.hanning(2 * OVERSAMPLING + 2)[1:-1]  # averages jitter away
# A lift takes this share of the writing time for each radius that it jumps, however long it was.
LIFT_SHARE_PER_RADIUS = 0.02
LEAST_LIFT_SHARE = 0.002

CANDIDATES = 3
PENALTY = 0.01
COARSE_PENALTY = 0.05
# Interpolates a path to four times as many points.
FINER = np.float32(
    1 - abs(np.linspace(0, POINTS - 1, 4 * POINTS) - np.arange(POINTS)[:, None])
).clip(0)
RIDGE = 1e-3 * np.eye(3, dtype=np.float32)  # a straight line has no second axis to solve for
# The mean gap that a copy stays within, in radii. Points far apart outline a path less exactly.
TOLERANCE = 0.0096
TOLERANCE_PER_STEP = 0.096
KEPT_SHARE = 0.9  # of the aligned points, so that an added tick hides nothing
# Among more outlines an honest signature finds a closer one by chance, so the tolerance shrinks.
USUAL_MEMORY, TIGHTENING = 25, 0.03
HOPELESS = (4.0, 1.5)  # before each fine round, in tolerances


def outline(signature: Signature) -> bytes:
    """Points evenly spaced in writing time, a byte for each coordinate."""
    ink = ink_of(signature)
    places = ink.x + 1j * ink.y
    places = (places - places.mean()) / (places.std() or 1)
    shares = np.diff(ink.time_s, prepend=ink.time_s[0])
    shares /= shares[~ink.after_lift].sum() or 1
    lifts = np.flatnonzero(ink.after_lift)
    shares[lifts] = LEAST_LIFT_SHARE + LIFT_SHARE_PER_RADIUS * abs(
        places[lifts] - places[lifts - 1]
    )
    elapsed = shares.cumsum()
    dense = np.interp(np.linspace(0, elapsed[-1], (POINTS + 1) * OVERSAMPLING), elapsed, places)
    points = np.array([np.convolve(axis, WINDOW, "valid") for axis in (dense.real, dense.imag)])
    points = points[:, ::OVERSAMPLING] - points.mean(axis=1, keepdims=True)
    return bytes(np.rint(points * (127 / (abs(points).max() or 1))).astype(np.int8))


def unlikeness(probe: bytes, known: Sequence[bytes]) -> float:
    """Narrow the outlines down to the closest, then find timing and affine map in turns."""
    outlines = np.frombuffer(b"".join([probe, *known]), np.int8).reshape(-1, 2, POINTS)
    overlaps = likeliest_overlaps(outlines[0], outlines[1:])
    ours = _normalised([_part(outlines[0], each.probe_span) for each in overlaps])
    theirs = _normalised([_part(outlines[1 + each.known], each.known_span) for each in overlaps])
    alignments = [
        dtw.align(own, dtw.Bank([other]), COARSE_PENALTY)
        for own, other in zip(_without_affine(ours), _without_affine(theirs), strict=True)
    ]
    ranked = np.argsort([totals[0] for totals, _ in alignments]).tolist()
    found = []
    for wholes in (True, False):
        closest = [at for at in ranked if overlaps[at].is_whole == wholes][:CANDIDATES]
        fits = [(*_fit(ours[at], theirs[at], alignments[at][1][0]), at) for at in closest]
        affine, gap, best = min(fits, key=lambda fit: fit[1])
        found.append(_refined(ours[best], affine, gap, theirs[best]))
    return min(found) * math.pow(max(len(known) / USUAL_MEMORY, 1), TIGHTENING)


def _part(outline: Outlines, span: Span) -> Floats:
    """Some of an outline's points, spread over as many as a whole one has."""
    marks = np.linspace(*span, POINTS) * (POINTS - 1)
    return np.array([np.interp(marks, np.arange(POINTS), axis) for axis in outline])


def _refined(probe: Floats, affine: Floats, gap: float, known: Floats) -> float:
    tolerance = TOLERANCE + TOLERANCE_PER_STEP * float(np.hypot(*np.diff(known[:2])).mean())
    source, target = probe @ FINER, known @ FINER
    bank = dtw.Bank([target[:2]])
    for hopeless in HOPELESS:
        if gap > hopeless * tolerance:
            break
        affine, gap = _fit(source, target, dtw.align(affine @ source, bank, PENALTY)[1][0])
    return gap / tolerance


def _normalised(outlines: Sequence[Floats]) -> Floats:
    """Rows of x, y and 1, centred and in radii."""
    paths = np.ones((len(outlines), 3, POINTS), np.float32)
    points = paths[:, :2]
    points[:] = outlines
    points -= points.mean(axis=2, keepdims=True)
    points /= np.sqrt(_mean_product(points, points).sum(axis=1, keepdims=True) + 1e-6)
    return paths


def _without_affine(paths: Floats) -> Floats:
    """Whitened paths, and their distance from the centre, which no affine map changes."""
    x, y = paths[:, 0], paths[:, 1]
    x = x / np.sqrt(_mean_product(x, x) + 1e-6)
    y = y - x * _mean_product(x, y)
    y /= np.sqrt(_mean_product(y, y) + 1e-3)
    return np.stack([x / 2, y / 2, np.sqrt(x * x + y * y)], axis=1)


def _mean_product(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.vecdot(first, second)[..., None] / POINTS)


def _fit(source: Floats, target: Floats, steps: Indices) -> tuple[Floats, float]:
    """The affine map that brings the aligned points closest, and the mean gap that is left."""
    ours, theirs = source.take(steps[:, 0], axis=1), target[:2].take(steps[:, 1], axis=1)
    kept = np.arange(len(steps))
    for _ in range(2):
        near = ours.take(kept, axis=1)
        affine = np.linalg.solve(near @ near.T + RIDGE, near @ theirs.take(kept, axis=1).T).T
        gaps = np.hypot(*(affine @ ours - theirs))
        kept = gaps.argsort()[: int(KEPT_SHARE * len(steps))]
    return affine, float(gaps[kept].mean())
