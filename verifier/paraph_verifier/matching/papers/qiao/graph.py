"""Section 2.1: a signature's lines as directed edges between sampled vertices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paraph.errors import InputError
from paraph_verifier.matching.arrays import Flags, Indices
from paraph_verifier.matching.papers.qiao.sequence import Points, Strokes, normalised_positions
from paraph_verifier.matching.scans.choosing import CROWDED
from paraph_verifier.matching.scans.cleaning import CleanInk
from paraph_verifier.matching.scans.skeleton import skeleton_of

EDGES = 170  # about as many in each direction, however long the line
JOINT_PX = 4.0
MOST_BRANCHES = 1500


class Graph(NamedTuple):
    """Edges `2k` and `2k + 1` are the two directions of one piece of line, so `e ^ 1` reverses."""

    start: Points
    end: Points
    direction: Points
    position: Points  # normalised
    start_vertex: Indices
    starts_at_terminal: Flags
    # Rows of [e, an edge that starts where e ends]. The rest of N(e) starts a new stroke.
    continuations: Indices

    @property
    def end_vertex(self) -> Indices:
        return np.asarray(self.start_vertex[np.arange(len(self.start)) ^ 1])


def _sampled(branches: Sequence[Points], ends: Indices) -> Graph:
    """`ends` names the terminal or junction vertex at each end of each branch.

    Connection vertices are sampled between them.
    """
    lines = Strokes.joined(branches)
    travelled = lines.travelled()
    lasts = np.cumsum([len(branch) for branch in branches]) - 1
    firsts = np.concatenate([[0], lasts[:-1] + 1])
    lengths = travelled[lasts] - travelled[firsts]
    counts = np.rint(lengths * EDGES / travelled[-1]).astype(int).clip(1)
    branch = np.repeat(np.arange(len(branches)), counts)
    piece = np.arange(len(branch)) - np.repeat(counts.cumsum() - counts, counts)
    # A hair inside each branch, since neighbouring branches share the distance at their border.
    shares = ((piece[:, None] + [0, 1]) / counts[branch, None]).clip(1e-6, 1 - 1e-6)
    along = travelled[firsts][branch, None] + shares * lengths[branch, None]
    corners = np.interp(along, travelled, lines.points)
    vertices = ends.max() + 1 + np.arange(len(branch))[:, None] + [0, 1]
    vertices[piece == 0, 0] = ends[:, 0]
    vertices[piece == counts[branch] - 1, 1] = ends[:, 1]
    start, end = corners.ravel(), corners[:, ::-1].ravel()
    start_vertex = np.unique(vertices, return_inverse=True)[1].ravel()
    end_vertex = start_vertex[np.arange(len(start)) ^ 1]
    return Graph(
        start,
        end,
        np.exp(1j * np.angle(end - start)),
        normalised_positions((start + end) / 2),
        start_vertex,
        np.bincount(start_vertex)[start_vertex] == 1,
        np.argwhere(end_vertex[:, None] == start_vertex),
    )


def graph_of(ink: CleanInk) -> Graph:
    """Vertices within `JOINT_PX` become one: a cluster of junction pixels, or a broken stroke."""
    skeleton = skeleton_of(ink)
    if len(skeleton.vertices) > MOST_BRANCHES:
        raise InputError(CROWDED)
    branches = [branch[:, 0] + 1j * branch[:, 1] for branch in skeleton.branches()]
    _, first, vertex = np.unique(skeleton.vertices, return_index=True, return_inverse=True)
    places = np.array([branch[[0, -1]] for branch in branches]).ravel()[first]
    cluster = np.arange(len(places))
    for own, other in np.argwhere(np.triu(np.abs(places[:, None] - places) <= JOINT_PX, 1)):
        cluster[cluster == cluster[other]] = cluster[own]
    lengths = np.diff(skeleton.starts)
    kept = np.flatnonzero((lengths > JOINT_PX + 1) | (lengths == lengths.max()))
    return _sampled([branches[index] for index in kept], cluster[vertex.reshape(-1, 2)][kept])
