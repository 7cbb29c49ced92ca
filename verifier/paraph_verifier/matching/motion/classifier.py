"""The evidence for a decision, and the two logistic regressions that weigh it."""

import math

import numpy as np

from paraph_verifier.matching.arrays import Arrays, Floats, Indices
from paraph_verifier.matching.classifiers import GENUINE, RANDOM, SKILLED, Classifier, apply_heads
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.motion.measures import MEASURES

# Each measure gives four logarithms: the probe to the references on average and to the nearest,
# and the same two among the references.
VIEWS = ("mean", "nearest", "spread", "closeness")
EVIDENCE = (*(f"{view} {name}" for view in VIEWS for name in MEASURES), "slowness", "effort")

# Forgers are slower and more laboured, but haste must not buy more than this.
MOST_CREDIT = 0.25
# Strong, because the weights have to suit pads and people unlike those in training.
RIDGE = 0.01


@kernel
def evidence_of(measures: Floats, spread: Floats, closeness: Floats, pace: Floats) -> Floats:
    count = len(spread)
    evidence = np.empty(4 * count + len(pace))
    for k in range(count):
        evidence[k] = math.log(measures[:, k].mean())
        evidence[count + k] = math.log(measures[:, k].min())
        evidence[2 * count + k] = math.log(spread[k])
        evidence[3 * count + k] = math.log(closeness[k])
    for k in range(len(pace)):
        evidence[4 * count + k] = max(pace[k], -MOST_CREDIT)
    return evidence


def fit(evidence: Floats, labels: Indices) -> Arrays:
    """One head against skilled forgers, and one against strangers, to whom pace is no clue."""
    heads = []
    for kind in {SKILLED, RANDOM} & set(labels.tolist()):
        rows = np.isin(labels, (GENUINE, kind))
        bounds = [_bounds(name, kind) for name in EVIDENCE]
        heads.append(_fit_head(evidence[rows], labels[rows] == GENUINE, bounds))
    return {"weights": np.array(heads)[:, :-1], "bias": np.array(heads)[:, -1]}


def _bounds(name: str, kind: int) -> tuple[float, float]:
    """Differing more from the references never helps a probe, whatever the corpus suggests."""
    if name.startswith(("spread", "closeness")):
        return -math.inf, math.inf
    return (0, 0) if kind == RANDOM and name in ("slowness", "effort") else (-math.inf, 0)


def _fit_head(evidence: Floats, genuine: Floats, bounds: list[tuple[float, float]]) -> Floats:
    """The weights and then the bias. scikit-learn's regression takes no bounds."""
    from scipy.optimize import minimize
    from scipy.special import expit

    middle, scale = evidence.mean(axis=0), evidence.std(axis=0) + 1e-6
    signed = np.c_[(evidence - middle) / scale, np.ones(len(evidence))]
    signed *= np.where(genuine, 1, -1)[:, None]
    shares = np.where(genuine, 0.5 / genuine.sum(), 0.5 / (len(genuine) - genuine.sum()))
    ridge = np.append(np.full(len(bounds), RIDGE), 0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins = signed @ weights
        value = shares @ np.logaddexp(0, -margins) + ridge @ weights**2 / 2
        return float(value), ridge * weights - (shares * expit(-margins)) @ signed

    found = minimize(loss, 0 * ridge, jac=True, bounds=[*bounds, (None, None)]).x
    weights = found[:-1] / scale
    return np.append(weights, found[-1] - weights @ middle)


BOUNDED_HEADS = Classifier(fit, apply_heads)
