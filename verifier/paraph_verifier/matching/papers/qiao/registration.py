"""Section 2.3: from a writer's pen signatures to one trained field for each cluster of them."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from paraph.signature import Signature
from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.papers.qiao import crf
from paraph_verifier.matching.papers.qiao.context import (
    POINTS,
    chi_squared,
    counterparts,
    matching_cost,
    online_context,
)
from paraph_verifier.matching.papers.qiao.durations import (
    Durations,
    breaking_points,
    segment_lengths,
)
from paraph_verifier.matching.papers.qiao.graph import Graph, graph_of
from paraph_verifier.matching.papers.qiao.sequence import Strokes
from paraph_verifier.matching.scans.cleaning import clean_drawing
from paraph_verifier.matching.scans.rendering import render
from paraph_verifier.matching.trajectory import ink_of

CLUSTER_COST = 0.4  # every pair within a cluster matches more cheaply than this


class Online(NamedTuple):
    """One pen signature."""

    strokes: Strokes
    contexts: Floats
    breaks: Indices
    graph: Graph  # of its drawing, so that training meets the junctions that a scan will have
    route: Indices  # the edges of that graph in writing order

    @classmethod
    def of(cls, signature: Signature) -> "Online":
        ink = ink_of(signature)
        strokes, graph = Strokes.of_pen(ink), graph_of(clean_drawing(render(signature)))
        labels = crf.Field(crf.Observations.of(strokes), crf.PRIOR_WEIGHTS).decode(graph)
        route = labels[np.diff(labels, prepend=-1) != 0]
        return cls(strokes, contexts_of(strokes), breaking_points(ink), graph, route)


class Registration(NamedTuple):
    references: Sequence[Online]
    costs: Floats  # between each two references
    fields: Sequence[crf.Field]
    prototype: int
    durations: Durations


def contexts_of(strokes: Strokes) -> Floats:
    return online_context(strokes.sampled(POINTS)[0].points)


def align(contexts: Floats, reference: Online) -> tuple[float, Indices]:
    return matching_cost(chi_squared(contexts, reference.contexts))


def register(references: Sequence[Online]) -> Registration:
    costs = np.zeros((len(references), len(references)))
    for i, j in combinations(range(len(references)), 2):
        costs[i, j] = costs[j, i] = align(references[i].contexts, references[j])[0]
    fields = []
    for cluster in clusters(costs):
        mean = mean_signature(costs, cluster)
        fields.append(_train(references[mean], [references[j] for j in cluster if j != mean]))
    prototype = mean_signature(costs, range(len(references)))
    paths = [align(each.contexts, references[prototype])[1] for each in references]
    lengths = np.array([segment_lengths(path, references[prototype].breaks) for path in paths])
    return Registration(references, costs, fields, prototype, Durations.fit(lengths))


def clusters(costs: Floats) -> list[list[int]]:
    """Complete linkage, which keeps every pair in a cluster under the threshold."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(costs) == 1:
        return [[0]]
    tree = linkage(costs[np.triu_indices(len(costs), 1)], "complete")
    labels = fcluster(tree, CLUSTER_COST, "distance")
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]


def mean_signature(costs: Floats, members: Sequence[int]) -> int:
    """S_m: the member with the least matching cost to the rest."""
    return members[int(costs[np.ix_(members, members)].sum(axis=1).argmin())]


def _train(mean: Online, others: Sequence[Online]) -> crf.Field:
    """A signature that is alone in its cluster has only its own drawing to learn from."""
    x = crf.Observations.of(mean.strokes)
    return crf.train(x, [(each.graph, _labels(x, each)) for each in others or [mean]])


def _labels(x: crf.Observations, signature: Online) -> Indices:
    """Y: the edge of a signature's graph that is aligned to each edge of the mean signature."""
    lattice = crf.Lattice.of(x, signature.graph)
    costs = lattice.state_costs(crf.PRIOR_WEIGHTS)[:, signature.route]
    steps = np.rint(counterparts(matching_cost(costs.T)[1])).astype(int)
    # Equation 8 allows no skipped edge, so the labels lag until they catch up.
    order = np.arange(len(steps))
    return signature.route[np.minimum.accumulate(steps - order) + order]
