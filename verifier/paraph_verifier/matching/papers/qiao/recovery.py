"""Section 2.4: the writing order of a scan, with the edges that the field left out put back."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from paraph_verifier.matching.papers.qiao.crf import Field
from paraph_verifier.matching.papers.qiao.graph import Graph
from paraph_verifier.matching.papers.qiao.sequence import Strokes

LONGEST_RETRACE = 6  # edges; a longer dead end is a stroke that the references do not have


class Recovery(NamedTuple):
    strokes: Strokes
    untraced: float  # the share of the edges


def recover(fields: Sequence[Field], graph: Graph) -> Recovery:
    """The trajectory under the field of whichever cluster fits the graph best."""
    field = min(fields, key=lambda each: each.misfit(graph)) if len(fields) > 1 else fields[0]
    labels = field.decode(graph)
    tracing = Tracing(graph, [edge for edge, _ in groupby(labels.tolist())])
    while tracing.insert_smoothest():
        pass
    return Recovery(tracing.strokes(), 1 - len(tracing.traced) / (len(graph.start) // 2))


class Tracing:
    """A path of edges, which grows greedily."""

    def __init__(self, graph: Graph, path: list[int]) -> None:
        self.graph, self.path = graph, path
        self.traced = {edge // 2 for edge in path}
        self._direction = graph.direction.tolist()
        self._start, self._end = graph.start_vertex.tolist(), graph.end_vertex.tolist()
        self._refused: set[tuple[int, int]] = set()
        self._leaving: dict[int, list[int]] = defaultdict(list)
        for edge, vertex in enumerate(self._start):
            self._leaving[vertex].append(edge)

    def insert_smoothest(self) -> bool:
        """Take up the untraced edge that turns least from the path. False when none is left."""
        # A stroke also grows from its start, which is the end of its first edge reversed.
        heads = [(edge, index) for index, edge in enumerate(self.path)]
        heads += [(edge ^ 1, index) for edge, index in heads if self._lifts_before(index)]
        options = [
            (self._turn(head, edge), head, edge, index)
            for head, index in heads
            for edge in self._untraced_after(head)
            if (head, edge) not in self._refused
        ]
        for _, head, edge, index in sorted(options):
            if self._insert(self._follow(edge), index, is_backwards=head != self.path[index]):
                return True
            self._refused.add((head, edge))
        return False

    def strokes(self) -> Strokes:
        firsts = [index for index in range(len(self.path)) if self._lifts_before(index)]
        runs = np.split(np.array(self.path), firsts[1:])
        return Strokes.joined(
            [np.r_[self.graph.start[run[0]], self.graph.end[run]] for run in runs]
        )

    def _insert(self, run: list[int], index: int, *, is_backwards: bool) -> bool:
        back = [edge ^ 1 for edge in reversed(run)]
        is_loop = self._end[run[-1]] == self._start[run[0]]
        if is_backwards:
            self.path[index:index] = back
        elif is_loop or self._lifts_before(index + 1):
            self.path[index + 1 : index + 1] = run
        elif len(run) <= LONGEST_RETRACE:
            self.path[index + 1 : index + 1] = run + back
        else:
            return False
        self.traced.update(edge // 2 for edge in run)
        return True

    def _follow(self, edge: int) -> list[int]:
        """The smoothest run of untraced edges that begins with this one."""
        run = [edge]
        while self._end[run[-1]] != self._start[edge]:
            onward = [e for e in self._untraced_after(run[-1]) if e not in run and e ^ 1 not in run]
            if not onward:
                break
            run.append(min(onward, key=lambda e: self._turn(run[-1], e)))
        return run

    def _untraced_after(self, edge: int) -> list[int]:
        return [e for e in self._leaving[self._end[edge]] if e // 2 not in self.traced]

    def _lifts_before(self, index: int) -> bool:
        if index in (0, len(self.path)):
            return True
        return bool(self._end[self.path[index - 1]] != self._start[self.path[index]])

    def _turn(self, edge: int, following: int) -> float:
        return float(abs(self._direction[following] - self._direction[edge]))
