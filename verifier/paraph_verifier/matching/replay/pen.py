"""Copies of pen signatures: the same path, after the best affine map and the best timing.

A look may accept a signature before its end, and one that lacks its start matches too. So most of
a known path is a copy as well.
"""

import math
from collections.abc import Sequence

import numpy as np

from paraph.signature import Signature
from paraph_verifier.matching import dtw
from paraph_verifier.matching.arrays import Flags, Floats, Indices
from paraph_verifier.matching.compiled import brief_kernel, inlined
from paraph_verifier.matching.replay.overlaps import Outlines, likeliest_overlaps
from paraph_verifier.matching.trajectory import ink_of, interpolated

POINTS = 128
OVERSAMPLING = 8
WINDOW = np.hanning(2 * OVERSAMPLING + 2)[1:-1]  # averages jitter away
# A lift takes this share of the writing time for each radius that it jumps, however long it was.
LIFT_SHARE_PER_RADIUS = 0.02
LEAST_LIFT_SHARE = 0.002

CANDIDATES = 3
PENALTY = 0.01
COARSE_PENALTY = 0.05
FINE_POINTS = 4 * POINTS
RIDGE = 1e-3  # a straight line has no second axis to solve for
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
    return _outline(ink.time_s, ink.x, ink.y, ink.after_lift).tobytes()


@brief_kernel
def _outline(time_s: Floats, x: Floats, y: Floats, after_lift: Flags) -> Outlines:
    elapsed, places = _elapsed(time_s, x, y, after_lift), np.empty((POINTS + 1) * OVERSAMPLING)
    for i in range(len(places)):
        places[i] = i * (elapsed[-1] / (len(places) - 1))
    places[-1] = elapsed[-1]
    points, reach = np.empty((2, POINTS)), 0.0
    for axis, values in enumerate((x, y)):
        dense, total = interpolated(places, elapsed, values), 0.0
        for start in range(len(dense) - len(WINDOW) + 1):
            averaged, window = 0.0, dense[start:]
            for i in range(len(WINDOW)):
                averaged += WINDOW[i] * (window[i] - values[0])
            total += averaged
            if start % OVERSAMPLING == 0:
                points[axis, start // OVERSAMPLING] = averaged
        for i in range(POINTS):
            points[axis, i] -= total / (len(dense) - len(WINDOW) + 1)
            reach = max(reach, abs(points[axis, i]))
    rounded = np.empty((2, POINTS), np.int8)
    for axis in range(2):
        for i in range(POINTS):
            rounded[axis, i] = np.rint(points[axis, i] * (127 / reach if reach else 0))
    return rounded


@inlined
def _elapsed(time_s: Floats, x: Floats, y: Floats, after_lift: Flags) -> Floats:
    """At each sample, in shares of the time on paper."""
    radius, on_paper_s, elapsed = math.sqrt(x.var() + y.var()), 0.0, np.zeros(len(x))
    for i in range(1, len(x)):
        on_paper_s += 0 if after_lift[i] else time_s[i] - time_s[i - 1]
    for i in range(1, len(x)):
        share = (time_s[i] - time_s[i - 1]) / (on_paper_s if on_paper_s else 1)
        if after_lift[i]:
            jump = math.hypot(x[i] - x[i - 1], y[i] - y[i - 1]) / (radius if radius else 1)
            share = LEAST_LIFT_SHARE + LIFT_SHARE_PER_RADIUS * jump
        elapsed[i] = elapsed[i - 1] + share
    return elapsed


def unlikeness(probe: bytes, known: Sequence[bytes]) -> float:
    """Narrow the outlines down to the closest, then find timing and affine map in turns."""
    outlines = np.frombuffer(b"".join([probe, *known]), np.int8).reshape(-1, 2, POINTS)
    overlaps = likeliest_overlaps(outlines[0], outlines[1:])
    ours = [_part(outlines[0], *each.probe_span) for each in overlaps]
    theirs = [_part(outlines[1 + each.known], *each.known_span) for each in overlaps]
    alignments = [
        dtw.align_pair(_without_affine(own), _without_affine(other), COARSE_PENALTY)
        for own, other in zip(ours, theirs, strict=True)
    ]
    ranked = sorted(range(len(overlaps)), key=lambda at: alignments[at][0])
    found = []
    for wholes in (True, False):
        closest = [at for at in ranked if overlaps[at].is_whole == wholes][:CANDIDATES]
        fits = [(*_fit(ours[at], theirs[at], alignments[at][1]), at) for at in closest]
        affine, gap, best = min(fits, key=lambda fit: fit[1])
        found.append(_refined(ours[best], affine, gap, theirs[best]))
    return min(found) * math.pow(max(len(known) / USUAL_MEMORY, 1), TIGHTENING)


def _refined(probe: Floats, affine: Floats, gap: float, known: Floats) -> float:
    tolerance = TOLERANCE + TOLERANCE_PER_STEP * _mean_step(known)
    source, target = _finer(probe), _finer(known)
    for hopeless in HOPELESS:
        if gap > hopeless * tolerance:
            break
        mapped = affine[:, :2] @ source + affine[:, 2:]
        affine, gap = _fit(source, target, dtw.align_pair(mapped, target, PENALTY)[1])
    return gap / tolerance


def _fit(source: Floats, target: Floats, steps: Indices) -> tuple[Floats, float]:
    """The affine map that brings the aligned points closest, and the mean gap that is left."""
    kept, count = np.arange(len(steps)), int(KEPT_SHARE * len(steps))
    for _ in range(2):
        affine, gaps = _least_squares(source, target, steps, kept)
        kept = gaps.argpartition(count - 1)[:count]
    return affine, float(gaps.take(kept).sum()) / count


@brief_kernel
def _least_squares(
    source: Floats, target: Floats, steps: Indices, kept: Indices
) -> tuple[Floats, Floats]:
    """The map that suits the `kept` steps, as rows of factors for x, y and 1; and every gap."""
    xx = yy = ones = RIDGE
    xy = xs = ys = 0.0
    affine, gaps = np.empty((2, 3)), np.zeros(len(steps))
    for step in kept:
        x, y = source[0, steps[step, 0]], source[1, steps[step, 0]]
        xx, xy, yy, xs, ys, ones = xx + x * x, xy + x * y, yy + y * y, xs + x, ys + y, ones + 1
    xx, xy, yy = xx - xs * xs / ones, xy - xs * ys / ones, yy - ys * ys / ones
    for axis in range(2):
        xt = yt = ts = 0.0
        for step in kept:
            i, t = steps[step, 0], target[axis, steps[step, 1]]
            xt, yt, ts = xt + source[0, i] * t, yt + source[1, i] * t, ts + t
        xt, yt, determinant = xt - xs * ts / ones, yt - ys * ts / ones, xx * yy - xy * xy
        a, b = (xt * yy - yt * xy) / determinant, (yt * xx - xt * xy) / determinant
        shift = (ts - a * xs - b * ys) / ones
        affine[axis, 0], affine[axis, 1], affine[axis, 2] = a, b, shift
        for step in range(len(steps)):
            i, j = steps[step, 0], steps[step, 1]
            gaps[step] += (a * source[0, i] + b * source[1, i] + shift - target[axis, j]) ** 2
    for step in range(len(steps)):
        gaps[step] = math.sqrt(gaps[step])
    return affine, gaps


@brief_kernel
def _part(outline: Outlines, start: float, end: float) -> Floats:
    """Some of an outline's points, spread over as many as a whole one has, centred and in radii."""
    path = _spread(outline, start, end, POINTS)
    for axis in range(2):
        middle = path[axis].mean()
        for i in range(POINTS):
            path[axis, i] -= middle
    radius = math.sqrt(_mean_product(path[0], path[0]) + _mean_product(path[1], path[1]) + 1e-6)
    for i in range(POINTS):
        path[0, i], path[1, i] = path[0, i] / radius, path[1, i] / radius
    return path


@brief_kernel
def _finer(path: Floats) -> Floats:
    return _spread(path, 0.0, 1.0, FINE_POINTS)


@inlined
def _spread(path: Floats | Outlines, start: float, end: float, count: int) -> Floats:
    spread = np.empty((2, count), np.float32)
    for i in range(count):
        mark = (start + (end - start) * i / (count - 1)) * (POINTS - 1)
        before = min(int(mark), POINTS - 2)
        share = mark - before
        for axis in range(2):
            spread[axis, i] = (1 - share) * path[axis, before] + share * path[axis, before + 1]
    return spread


@brief_kernel
def _without_affine(path: Floats) -> Floats:
    """The whitened path, and its distance from the centre, which no affine map changes."""
    x, y, whitened = path[0], path[1], np.empty((3, POINTS), np.float32)
    across = 1 / math.sqrt(_mean_product(x, x) + 1e-6)
    slant = _mean_product(x, y) * across * across
    for i in range(POINTS):
        whitened[1, i] = y[i] - slant * x[i]
    up = 1 / math.sqrt(_mean_product(whitened[1], whitened[1]) + 1e-3)
    for i in range(POINTS):
        a, b = x[i] * across, whitened[1, i] * up
        whitened[0, i], whitened[1, i], whitened[2, i] = a / 2, b / 2, math.sqrt(a * a + b * b)
    return whitened


@inlined
def _mean_product(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(POINTS):
        total += first[i] * second[i]
    return total / POINTS


@brief_kernel
def _mean_step(path: Floats) -> float:
    total = 0.0
    for i in range(1, POINTS):
        total += math.sqrt((path[0, i] - path[0, i - 1]) ** 2 + (path[1, i] - path[1, i - 1]) ** 2)
    return total / (POINTS - 1)
