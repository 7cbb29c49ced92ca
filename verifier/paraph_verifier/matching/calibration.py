"""From a classifier's value to a log-likelihood ratio, for each count of references."""

import numpy as np

from paraph.errors import InputError
from paraph_verifier.matching.arrays import Flags, Floats, Indices

LEAST_TRIALS = 5


def counts_with_enough_trials(counts: Indices, genuine: Flags) -> list[int]:
    enough = [
        int(count)
        for count in np.unique(counts)
        if np.bincount(genuine[counts == count], minlength=2).min() >= LEAST_TRIALS
    ]
    if not enough:
        raise InputError(
            f"training needs at least {LEAST_TRIALS} genuine signatures beyond the references, and "
            f"{LEAST_TRIALS} forgeries or signatures of other writers; add writers"
        )
    return enough


def fit_line(values: Floats, genuine: Flags) -> tuple[float, float]:
    """With both classes weighing the same, logistic regression gives a log-likelihood ratio."""
    from sklearn.linear_model import LogisticRegression

    # Far forgeries must not set the unit, or the penalty on the slope would flatten it.
    centre, unit = values[genuine].mean(), values[genuine].std() or 1.0
    line = LogisticRegression(class_weight="balanced", tol=1e-8, max_iter=1000)
    line.fit((values[:, None] - centre) / unit, genuine)
    slope = float(line.coef_[0, 0] / unit)
    if slope <= 0:
        raise InputError(
            "in this corpus the forgeries are no further from the references than the genuine "
            "signatures are; check which files are in which folder"
        )
    return slope, float(line.intercept_[0] - slope * centre)


def line_for(calibration: Floats, count: int) -> tuple[float, float]:
    """The slope and offset for `count` references, from rows of count, slope and offset."""
    counts, slopes, offsets = calibration.T
    return float(np.interp(count, counts, slopes)), float(np.interp(count, counts, offsets))
