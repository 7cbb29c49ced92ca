"""What each part of the evidence is worth: the classifier is fitted again without it."""

from collections.abc import Iterator, Sequence

import numpy as np

from paraph_tools.accuracy.errors import Results, Row
from paraph_tools.accuracy.panel import TASK_1, TASK_2, Panel, rows_of
from paraph_tools.evaluation.rates import equal_error_rate
from paraph_tools.evaluation.trials import Measured
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.motion.classifier import BOUNDED_HEADS, EVIDENCE
from paraph_verifier.matching.statistics import reference_statistics

# The words that name the evidence to leave out.
ABLATIONS = {
    "Nothing": (),
    "The network's outputs (it still finds the path)": ("distance", "traits", "cost", "effort"),
    "Traits": ("traits",),
    "Acceleration and bend": ("acceleration", "bend"),
    "Pressure": ("pressure",),
    "Slowness and effort": ("slowness", "effort"),
    "The nearest reference": ("nearest", "closeness"),
    "The references' own spread": ("spread", "closeness"),
}


def by_evidence(panel: Panel, results: Results) -> Iterator[Row]:
    yield "Left out", *results
    tables = {name: _evidence(panel, measured) for name, measured in results.items()}
    scores = {name: panel.score(measured) for name, measured in results.items()}
    # Writers who share a model are a fold. The other corpora share the shipped one.
    fold_of = {
        name: np.array([id(panel.matcher_of(m.writer)) for m in results[name]])[each.writer]
        for name, each in scores.items()
    }
    lessons, labels, lesson_folds = (
        np.concatenate([column[TASK_1], column[TASK_2]])
        for column in (tables, {name: each.truth for name, each in scores.items()}, fold_of)
    )
    for label, words in ABLATIONS.items():
        kept = np.array([not set(words) & set(name.split()) for name in EVIDENCE])
        values = {name: np.zeros(len(table)) for name, table in tables.items()}
        for fold in np.unique(np.concatenate(list(fold_of.values()))):
            others = lesson_folds != fold
            fitted = BOUNDED_HEADS.fit(lessons[others] * kept, labels[others])
            for name, table in tables.items():
                own = fold_of[name] == fold
                values[name][own] = BOUNDED_HEADS.apply(fitted, table[own] * kept)
        again = [rows_of(scores[name], range(len(v)), v.tolist()) for name, v in values.items()]
        yield label, *(equal_error_rate(each).value for each in again)


def _evidence(panel: Panel, measured: Sequence[Measured]) -> Floats:
    rows = []
    for each in measured:
        pipeline = panel.pipeline_of(each.writer)
        statistics = reference_statistics(each.pairs, pipeline.model.typical)
        rows += [pipeline.method.evidence(c, statistics) for c in each.comparisons if c]
    return np.array(rows)
