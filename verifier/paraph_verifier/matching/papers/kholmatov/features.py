"""Section 2.5: the local features. Each takes points as [x and y, point]."""

import numpy as np

from paraph.scan import Specimen
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.trajectory import RATE_HZ, trajectory_of

CRITICAL_CURVATURE_DIFFERENCE_RAD = 0.2


def sample_points(signature: Specimen) -> Floats:
    """What the thesis's tablets gave: unsmoothed pen-down points, 100 a second.

    The thesis had one resolution. We meet many, so the unit is the signature's own radius.
    """
    trajectory = trajectory_of(signature, longest_lift_s=1 / RATE_HZ)
    points = np.array([trajectory.x, trajectory.y])
    return np.asarray(points / (np.hypot(*points.std(axis=1)) or 1))


def differences(points: Floats) -> Floats:
    """dx and dy between consecutive points."""
    return np.diff(points)


def offsets(points: Floats) -> Floats:
    """x and y relative to the first point."""
    return points - points[:, :1]


def curvature(points: Floats) -> Floats:
    """The angle at each point between the lines to the points two before and two after it."""
    padded = np.pad(points[0] + 1j * points[1], 2, mode="edge")
    before, after = padded[2:-2] - padded[:-4], padded[4:] - padded[2:-2]
    turn = after * before.conj()
    # A resting pen has no direction, and rounding must not give it one.
    return np.where(abs(turn) > 1e-12, abs(np.angle(turn)), 0.0)


def curvature_differences(points: Floats) -> Floats:
    return np.diff(curvature(points))[None]


def critical_points(points: Floats) -> Floats:
    """Section 2.5.1: the points where the curvature changes sharply, with the first and last."""
    moving = points[:, np.append(True, np.hypot(*differences(points)) > 1e-9)]
    sharp = abs(curvature_differences(moving)[0]) > CRITICAL_CURVATURE_DIFFERENCE_RAD
    return np.hstack([points[:, :1], moving[:, 1:][:, sharp], points[:, -1:]])


def critical_differences(points: Floats) -> Floats:
    """dx and dy between consecutive critical points."""
    return differences(critical_points(points))
