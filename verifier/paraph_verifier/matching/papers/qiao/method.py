"""The paper's system: a scan's writing order is recovered, then matched to the pen references."""

from collections.abc import Mapping, Sequence

import numpy as np

from paraph.errors import InputError
from paraph.scan import Scan, Specimen
from paraph.settings.verifier import Strictness
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.method import Comparison, Method
from paraph_verifier.matching.model import Thresholds
from paraph_verifier.matching.papers.qiao.durations import segment_lengths
from paraph_verifier.matching.papers.qiao.graph import Graph, graph_of
from paraph_verifier.matching.papers.qiao.recovery import recover
from paraph_verifier.matching.papers.qiao.registration import (
    Online,
    Registration,
    align,
    contexts_of,
    register,
)
from paraph_verifier.matching.scans.cleaning import clean
from paraph_verifier.matching.statistics import NEAREST, ReferenceStatistics

MOST_UNTRACED = 0.35


class Qiao(Method[Online | Graph, Registration]):
    family = "qiao"
    probe_kind = Scan
    training_counts = (1, 4, 10)
    thresholds: Mapping[Strictness, Thresholds] = {
        "convenient": Thresholds(-4.0, 0.0),
        "balanced": Thresholds(-3.0, 1.0),
        "strict": Thresholds(-2.0, 2.0),
    }

    def features(self, specimen: Specimen) -> Online | Graph:
        if isinstance(specimen, Scan):
            return graph_of(clean(specimen))
        return Online.of(specimen)

    def gather(self, references: Sequence[Online | Graph]) -> Registration:
        return register([each for each in references if isinstance(each, Online)])

    def among(self, gathered: Registration, references: Sequence[Online | Graph]) -> Floats:
        return gathered.costs[:, :, None]

    def compare(self, gathered: Registration, probe: Online | Graph) -> Comparison:
        if not isinstance(probe, Graph):
            raise InputError("the method qiao checks a scan, not a pen signature")
        recovery = recover(gathered.fields, probe)
        contexts = contexts_of(recovery.strokes)
        costs, paths = zip(*(align(contexts, each) for each in gathered.references), strict=True)
        breaks = gathered.references[gathered.prototype].breaks
        surprise = gathered.durations.surprise(segment_lengths(paths[gathered.prototype], breaks))
        return Comparison(
            np.array(costs)[:, None],
            np.array([surprise, recovery.untraced]),
            ruled_out=recovery.untraced > MOST_UNTRACED,
        )

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        """Section 3.3: D to the nearest reference and -ln p(z). The classifier finds rho.

        The references' own D puts all writers on one scale.
        """
        nearest, usual = comparison.measures.min(), statistics.averages[NEAREST, 0]
        return np.log([nearest + 0.01, usual + 0.01, 1 + comparison.extra[0]])
