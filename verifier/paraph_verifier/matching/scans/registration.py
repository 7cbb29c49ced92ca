"""Bending a reference smoothly onto a probe, so that each point meets its counterpart."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.scans.patches import Singles

REACHES_PX = (40, 25, 15)  # of each round; a point this far away costs `COST_AT_REACH` more
COST_AT_REACH = 0.1
TRUST = 0.15  # a match that costs this much more counts 1/e as much
KNOTS = 24
BEND_PX = 60  # the width of one bump of the warp
STIFFNESS = 0.003


class Matches(NamedTuple):
    """Each point's cheapest counterpart, seen from the reference and from the probe."""

    forward: NDArray[np.int32]
    forward_cost: Singles
    backward: NDArray[np.int32]
    backward_cost: Singles

    def costs(self) -> Singles:
        return np.concatenate([self.forward_cost, self.backward_cost])

    def gaps(self, own: Singles, theirs: Singles) -> Singles:
        """How a property of the points differs in each pair, in the order of `costs`."""
        return np.concatenate([own - theirs[self.forward], own[self.backward] - theirs])


def warp_basis(places: Singles) -> Singles:
    """The ways in which a reference may move: affinely, and by Gaussian bumps around knots."""
    knots, gaps = [], np.full(len(places), np.inf)
    for _ in range(KNOTS):
        knots.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, ((places - places[knots[-1]]) ** 2).sum(axis=1))
    bumps = np.exp(-((places[:, None] - places[knots]) ** 2).sum(axis=2) / (2 * BEND_PX**2))
    sizes, shapes = np.linalg.eigh(bumps[knots].astype(float))
    smooth_first = bumps @ (shapes / np.sqrt(sizes + 1e-3))
    return np.column_stack([np.full(len(places), 2), places / 64, smooth_first]).astype(np.float32)


def register(likeness: Singles, basis: Singles, own: Singles, theirs: Singles) -> Singles:
    """Where the reference's points `own` lie among the probe's, found from coarse to fine."""
    proportions = [spread / np.hypot(*spread) + 0.01 for spread in (own.std(0), theirs.std(0))]
    warped: Singles = own * (proportions[1] / proportions[0])
    for reach_px in REACHES_PX:
        trust, pull = _pulls(own, theirs, *match(likeness, warped, theirs, reach_px))
        normal = (basis.T * trust) @ basis
        normal.flat[:: len(normal) + 1] += STIFFNESS * trust.sum() + 1e-20
        warped = own + basis @ np.linalg.solve(normal, basis.T @ pull)
    return warped


def match(likeness: Singles, own: Singles, theirs: Singles, reach_px: float) -> Matches:
    x, y = np.ascontiguousarray(theirs.T)
    return Matches(*_cheapest(likeness, own, x, y, np.float32(COST_AT_REACH / reach_px**2)))


@kernel
def _cheapest(
    likeness: Singles, own: Singles, x: Singles, y: Singles, cost_per_px2: np.float32
) -> tuple[NDArray[np.int32], Singles, NDArray[np.int32], Singles]:
    """A cost and its index share one integer, so both searches are minima that vectorise."""
    rows, columns = likeness.shape
    forward, backward = np.empty(rows, np.int32), np.full(columns, 2**31 - 1, np.int32)
    unit = np.float32(2**-16)
    for i in range(rows):
        own_x, own_y, least = own[i, 0], own[i, 1], np.int32(2**31 - 1)
        for j in range(columns):
            moved = cost_per_px2 * ((own_x - x[j]) ** 2 + (own_y - y[j]) ** 2)
            cost = min(np.float32(1.001) - likeness[i, j] + moved, np.float32(15))
            packed = np.int32(np.int32(cost / unit) << 10)
            least = min(least, np.int32(packed | j))
            backward[j] = min(backward[j], np.int32(packed | i))
        forward[i] = least
    index, shift = np.int32(1023), np.int32(10)
    return (
        forward & index,
        (forward >> shift).astype(np.float32) * unit,
        backward & index,
        (backward >> shift).astype(np.float32) * unit,
    )


@kernel
def _pulls(
    own: Singles,
    theirs: Singles,
    forward: NDArray[np.int32],
    forward_cost: Singles,
    backward: NDArray[np.int32],
    backward_cost: Singles,
) -> tuple[Singles, Singles]:
    """For each reference point, the summed trust in its matches and their trusted offsets."""
    trust, pull = np.zeros(len(own), np.float32), np.zeros((len(own), 2), np.float32)
    for k in range(len(own) + len(theirs)):
        if k < len(own):
            i, j, cost = k, forward[k], forward_cost[k]
        else:
            i, j, cost = backward[k - len(own)], k - len(own), backward_cost[k - len(own)]
        weight = np.exp(-min(cost, 3) / TRUST)
        trust[i] += weight
        for axis in range(2):
            pull[i, axis] += weight * (theirs[j, axis] - own[i, axis])
    return trust, pull
