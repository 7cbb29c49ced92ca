"""Sections 2.2 to 2.4: a chain conditional random field that labels a signature's edges.

The observations X are the edges of a cluster's mean signature, and a label is an edge of a graph.
Every function is a cost, so the weights here are the paper's with their sign turned.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from paraph_verifier.matching.arrays import Flags, Floats, Indices
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.papers.qiao.graph import EDGES, Graph
from paraph_verifier.matching.papers.qiao.sequence import (
    Points,
    Strokes,
    angles_between,
    gaps_between,
    normalised_positions,
)

# A label may repeat but not skip (equation 8), so X is sampled more finely than a graph.
OBSERVATIONS = EDGES * 7 // 4

# The state functions g, then the transition functions f.
ANGLE, ACROSS, DOWN, TURN, STAY, LIFT, LIFT_WITH_X, MID_STROKE = range(8)
STATES, FUNCTIONS = 3, 8
# The prior is centred here, not on zero: a few references alone give wild weights.
PRIOR_WEIGHTS = np.array([2, 3, 2, 2, 0.3, 6, 1, 2])
LEAST_VARIANCE = 0.05  # of a function that training never sees, which would have no prior
LARGEST_WEIGHT = 30.0
MOST_ITERATIONS = 15


class Observations(NamedTuple):
    direction: Points
    position: Points
    after_lift: Flags

    @classmethod
    def of(cls, strokes: Strokes) -> "Observations":
        edges, direction = strokes.sampled(OBSERVATIONS)
        after_lift = np.diff(edges.stroke, prepend=edges.stroke[0]) > 0
        return cls(direction, normalised_positions(edges.points), after_lift)


class Lattice(NamedTuple):
    """The functions of one graph under one sequence of observations."""

    states: Floats  # [function, i, edge]
    links: Indices  # the graph's continuations
    turns: Floats  # of each link
    mid_stroke: Floats  # 1 where an edge's start is not a terminal vertex
    after_lift: Flags

    @classmethod
    def of(cls, x: Observations, graph: Graph) -> "Lattice":
        states = [
            angles_between(np.angle(x.direction), np.angle(graph.direction)),
            gaps_between(x.position.real, graph.position.real),
            gaps_between(x.position.imag, graph.position.imag),
        ]
        before, after = graph.direction[graph.continuations.T]
        turns = (1 - (after * before.conj()).real) / 2
        mid_stroke = (~graph.starts_at_terminal).astype(float)
        return cls(np.array(states), graph.continuations, turns, mid_stroke, x.after_lift)

    def state_costs(self, weights: Floats) -> Floats:
        return np.tensordot(weights[:STATES].astype(np.float32), self.states, 1)

    def functions(self, labels: Indices) -> Floats:
        """[i, function] along one labelling."""
        values = np.zeros((len(labels), FUNCTIONS))
        values[:, :STATES] = self.states[:, np.arange(len(labels)), labels].T
        turn_of = dict(zip(map(tuple, self.links.tolist()), self.turns, strict=True))
        for i, (before, label) in enumerate(pairwise(labels.tolist()), 1):
            if label == before:
                values[i, STAY] = 1
            elif (before, label) in turn_of:
                values[i, TURN] = turn_of[before, label]
            else:
                values[i, LIFT_WITH_X if self.after_lift[i] else LIFT] = 1
                values[i, MID_STROKE] = self.mid_stroke[before ^ 1] + self.mid_stroke[label]
        return values

    def viterbi(self, weights: Floats) -> tuple[Indices, float]:
        return _viterbi(self.state_costs(weights), *self[1:], weights)

    def expectations(self, weights: Floats) -> tuple[float, Floats]:
        """log Z(X), and the expected sum of each function."""
        costs = self.state_costs(weights)
        least = costs.min(axis=1, keepdims=True)
        potentials = np.exp(np.maximum(least - costs, -60))
        log_z, marginals, expected = _forward_backward(potentials, *self[1:], weights)
        expected[:STATES] = self.states.reshape(STATES, -1) @ marginals.ravel()
        return log_z - float(least.sum()), expected


class Field(NamedTuple):
    x: Observations
    weights: Floats

    def decode(self, graph: Graph) -> Indices:
        """Equation 7: the likeliest label of each observation."""
        return Lattice.of(self.x, graph).viterbi(self.weights)[0]

    def misfit(self, graph: Graph) -> float:
        """The cost of the best labels under weights that all fields share.

        Equation 1 cannot compare fields: it is high wherever one labelling beats the rest, however
        badly that one fits.
        """
        return Lattice.of(self.x, graph).viterbi(PRIOR_WEIGHTS)[1]


def train(x: Observations, samples: Sequence[tuple[Graph, Indices]]) -> Field:
    """Maximise equation 3. L-BFGS stands in for GIS; the optimum is the same."""
    from scipy.optimize import minimize

    lattices = [Lattice.of(x, graph) for graph, _ in samples]
    observed = np.concatenate(
        [each.functions(y) for each, (_, y) in zip(lattices, samples, strict=True)]
    )
    totals = observed.sum(axis=0)
    # 1 / sigma_k ** 2 is the variance of a function's sum over one signature.
    precision = np.maximum(observed.var(axis=0), LEAST_VARIANCE) * OBSERVATIONS
    sigma = precision**-0.5

    def loss(deviations: Floats) -> tuple[float, Floats]:
        weights = PRIOR_WEIGHTS + deviations * sigma
        log_z, expected = zip(*(each.expectations(weights) for each in lattices), strict=True)
        value = weights @ totals + sum(log_z) + deviations @ deviations / 2
        return value, (totals - sum(expected)) * sigma + deviations

    bounds = np.column_stack([-PRIOR_WEIGHTS, LARGEST_WEIGHT - PRIOR_WEIGHTS]) / sigma[:, None]
    start = np.zeros(FUNCTIONS)
    options = {"maxiter": MOST_ITERATIONS, "ftol": 2e-3}
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return Field(x, PRIOR_WEIGHTS + found.x * sigma)


@kernel
def _viterbi(
    costs: Floats, links: Indices, turns: Floats, mid_stroke: Floats, lifts: Flags, weights: Floats
) -> tuple[Indices, float]:
    """Equation 10. A new stroke may follow any edge, so only the best one to leave matters."""
    count, edges = costs.shape
    sources = np.zeros((count, edges), np.int64)
    before, now = costs[0].astype(np.float64), np.empty(edges)
    for i in range(1, count):
        left, leaving = 0, np.inf
        for e in range(edges):
            if before[e] + weights[MID_STROKE] * mid_stroke[e ^ 1] < leaving:
                left, leaving = e, before[e] + weights[MID_STROKE] * mid_stroke[e ^ 1]
        leaving += weights[LIFT_WITH_X if lifts[i] else LIFT]
        for e in range(edges):
            stayed, lifted = (
                before[e] + weights[STAY],
                leaving + weights[MID_STROKE] * mid_stroke[e],
            )
            now[e], sources[i, e] = min(stayed, lifted), e if stayed <= lifted else left
        for k in range(len(links)):
            source, e = links[k, 0], links[k, 1]
            if before[source] + weights[TURN] * turns[k] < now[e]:
                now[e], sources[i, e] = before[source] + weights[TURN] * turns[k], source
        for e in range(edges):
            before[e] = now[e] + costs[i, e]
    labels = np.full(count, before.argmin())
    for i in range(count - 1, 0, -1):
        labels[i - 1] = sources[i, labels[i]]
    return labels, float(before.min())


@kernel
def _forward_backward(
    potentials: Floats,
    links: Indices,
    turns: Floats,
    mid_stroke: Floats,
    lifts: Flags,
    weights: Floats,
) -> tuple[float, Floats, Floats]:
    """log Z, each label's marginal probability, and the expected transition functions."""
    count, edges = potentials.shape
    stay, link = np.exp(-weights[STAY]), np.exp(-weights[TURN] * turns)
    lift = np.exp(-np.where(lifts, weights[LIFT_WITH_X], weights[LIFT]))
    mid_end = mid_stroke[np.arange(edges) ^ 1]
    enter, leave = np.exp(-weights[MID_STROKE] * mid_stroke), np.exp(-weights[MID_STROKE] * mid_end)
    forward, sums = _forward(potentials, links, stay, link, lift, enter, leave)
    marginals, expected = np.empty((count, edges), np.float32), np.zeros(FUNCTIONS)
    backward, ahead = np.ones(edges), np.empty(edges)
    for i in range(count - 1, 0, -1):
        entered = entered_mid = left = left_mid = stayed = turned = 0.0
        before = forward[i - 1]
        for e in range(edges):
            marginals[i, e] = forward[i, e] * backward[e]
            ahead[e] = backward[e] * potentials[i, e] / sums[i]
            entered += ahead[e] * enter[e]
            entered_mid += ahead[e] * enter[e] * mid_stroke[e]
        for e in range(edges):
            left += before[e] * leave[e]
            left_mid += before[e] * leave[e] * mid_end[e]
            stayed += before[e] * ahead[e]
            backward[e] = stay * ahead[e] + lift[i] * entered * leave[e]
        for k in range(len(links)):
            backward[links[k, 0]] += link[k] * ahead[links[k, 1]]
            turned += before[links[k, 0]] * link[k] * ahead[links[k, 1]] * turns[k]
        expected[TURN] += turned
        expected[STAY] += stay * stayed
        expected[LIFT_WITH_X if lifts[i] else LIFT] += lift[i] * left * entered
        expected[MID_STROKE] += lift[i] * (left_mid * entered + left * entered_mid)
    for e in range(edges):
        marginals[0, e] = forward[0, e] * backward[e]
    return float(np.log(sums).sum()), marginals, expected


@kernel
def _forward(
    potentials: Floats,
    links: Indices,
    stay: float,
    link: Floats,
    lift: Floats,
    enter: Floats,
    leave: Floats,
) -> tuple[Floats, Floats]:
    """Forward probabilities, scaled to sum to 1 at each observation, and those scales."""
    count, edges = potentials.shape
    forward, sums = np.ones((count, edges)), np.zeros(count)
    left = 0.0
    for i in range(count):
        now, before, total = forward[i], forward[i - 1], 0.0
        if i:
            for e in range(edges):
                now[e] = stay * before[e] + lift[i] * left * enter[e]
            for k in range(len(links)):
                now[links[k, 1]] += link[k] * before[links[k, 0]]
        for e in range(edges):
            now[e] *= potentials[i, e]
            total += now[e]
        sums[i], left = total, 0.0
        for e in range(edges):
            now[e] /= total
            left += now[e] * leave[e]
    return forward, sums
