"""How far a stopwatch gets: a corpus on which it does well has slow forgers, and is easy."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from paraph.errors import InputError
from paraph_tools.evaluation.corpora import CorpusWriter
from paraph_tools.evaluation.protocols import Plan, Truth, enrollments
from paraph_tools.evaluation.rates import Scored
from paraph_tools.evaluation.trials import Runner
from paraph_verifier.matching.method import Method
from paraph_verifier.matching.trajectory import trajectory_of


def score_by_duration(
    method: Method[Any, Any], writers: Sequence[CorpusWriter], plan: Plan, runner: Runner
) -> Scored:
    """The trials of `method`, scored only by how much less time on paper the probe takes."""

    @cache
    def log_time(path: Path) -> float:
        try:
            return math.log(trajectory_of(runner.read(path)).down.sum())
        except InputError:
            return math.inf

    numbers: dict[CorpusWriter, int] = {}
    rows = []
    for each in enrollments(writers, method, plan):
        if (usual := fmean(log_time(sample.path) for sample in each.references)) < math.inf:
            number = numbers.setdefault(each.writer, len(numbers))
            probes = [probe for probe in each.probes if probe[1] is not Truth.RANDOM]
            rows += [(number, truth, usual - log_time(sample.path)) for sample, truth in probes]
    writer, truth, score = map(np.array, zip(*rows, strict=True))
    return Scored(writer, truth, score, distances=np.empty(0))
