"""Table 2: four pen methods that differ only in the cost between two points."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from paraph.scan import Specimen
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.method import Comparison, Method
from paraph_verifier.matching.papers.qiao.context import (
    POINTS,
    chi_squared,
    matching_cost,
    online_context,
    shape_context,
)
from paraph_verifier.matching.papers.qiao.sequence import (
    Points,
    Strokes,
    angles_between,
    normalised_positions,
)
from paraph_verifier.matching.statistics import NEAREST, ReferenceStatistics
from paraph_verifier.matching.trajectory import ink_of


class NearestNeighbour(Method[Floats, Sequence[Floats]]):
    training_counts = (1, 4, 10)

    @abstractmethod
    def describe(self, points: Points, directions: Points) -> Floats: ...

    def costs(self, first: Floats, second: Floats) -> Floats:
        return chi_squared(first, second)

    def features(self, specimen: Specimen) -> Floats:
        edges, directions = Strokes.of_pen(ink_of(specimen)).sampled(POINTS)
        return self.describe(edges.points, directions)

    def gather(self, references: Sequence[Floats]) -> Sequence[Floats]:
        return references

    def compare(self, gathered: Sequence[Floats], probe: Floats) -> Comparison:
        costs = [[matching_cost(self.costs(probe, reference))[0]] for reference in gathered]
        return Comparison(np.array(costs))

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        return np.asarray(
            np.log(np.array([comparison.measures.min(), statistics.averages[NEAREST, 0]]) + 0.01)
        )


class Position(NearestNeighbour):
    family = "position"

    def describe(self, points: Points, directions: Points) -> Floats:
        positions = normalised_positions(points)
        return np.array([positions.real, positions.imag], np.float32)

    def costs(self, first: Floats, second: Floats) -> Floats:
        across, down = first[:, :, None] - second[:, None]
        return np.asarray(np.sqrt(across**2 + down**2))


class Angle(NearestNeighbour):
    family = "angle"

    def describe(self, points: Points, directions: Points) -> Floats:
        return np.angle(directions).astype(np.float32)

    def costs(self, first: Floats, second: Floats) -> Floats:
        return angles_between(first, second)


class ShapeContext(NearestNeighbour):
    family = "shape-context"

    def describe(self, points: Points, directions: Points) -> Floats:
        return shape_context(points)


class OnlineContext(NearestNeighbour):
    family = "online-context"

    def describe(self, points: Points, directions: Points) -> Floats:
        return online_context(points)
