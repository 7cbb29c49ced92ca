"""The tables of docs/thesis.md: each feature and classifier of `kholmatov`, with 8 references.

    python benchmarks/thesis.py CORPORA/susig-visual

As in the thesis, the classifiers and thresholds come from other writers of the same corpus.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from paraph_tools.evaluation.corpora import find_writers
from paraph_tools.evaluation.protocols import Plan, Truth, split_writers
from paraph_tools.evaluation.rates import equal_error_rate
from paraph_tools.evaluation.scoring import enrollments_within, refit_folds, scored
from paraph_tools.evaluation.trials import Runner, measure
from paraph_verifier.matching.papers.kholmatov.method import FEATURES
from paraph_verifier.matching.registry import load_method

REFERENCES = 8
FOLDS = 4
ROWS = {
    "Linear": "normalised:linear",
    "Bayes": "normalised:bayes",
    "SVM": "normalised:svm",
    "PCA on z-scores": "z-scores:linear",
    "Bayes on z-scores": "z-scores:bayes",
    "SVM on z-scores": "z-scores:svm",
}


def with_same_session(enrollment):
    """The thesis's G1: what is left of the session that enrolled."""
    left = [s for s in enrollment.writer.genuine[REFERENCES:] if s.session == 1]
    return replace(enrollment, probes=(*((s, Truth.GENUINE) for s in left), *enrollment.probes))


def row(name, measured, groups):
    trials = scored(measured, refit_folds(groups, load_method(name), measured))
    session = np.array([s.session for each in measured for s, _ in each.enrollment.probes])
    genuine = trials.truth == Truth.GENUINE
    wrong = (trials.score >= 0) != genuine
    sets = (genuine & (session == 1), ~genuine, genuine & (session > 1), np.ones_like(genuine))
    return [100 * wrong[rows].mean() for rows in sets] + [equal_error_rate(trials).value], sets


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    writers = [writer for writer in find_writers(options.corpus) if writer.has_sessions]
    groups = split_writers(writers, FOLDS)
    for feature in FEATURES:
        method = load_method(f"kholmatov:{feature}")
        planned = enrollments_within(groups, method, Plan(references=REFERENCES, strangers=0))
        measured = measure(method, list(map(with_same_session, planned)), Runner(options.jobs))
        print(f"\n{feature}\n\n| Classifier | G1 FRR | F1 FAR | G2 FRR | Overall | EER |")
        print("|---" * 6 + "|")
        for title, variant in ROWS.items():
            figures, sets = row(f"kholmatov:{feature}:{variant}", measured, groups)
            print(
                f"| {title} |", " | ".join(f"{figure:.2f}" for figure in figures), "|", flush=True
            )
    print(f"\n{len(writers)} writers; trials in G1, F1, G2:", *(rows.sum() for rows in sets[:3]))


if __name__ == "__main__":
    main()
