"""The two logistic regressions that weigh the evidence."""

import math

import numpy as np

from paraph_verifier.matching.arrays import Arrays, Floats, Indices
from paraph_verifier.matching.classifiers import GENUINE, RANDOM, SKILLED, Classifier
from paraph_verifier.matching.motion.evidence import EVIDENCE, OF_REFERENCES, TIMING

# Strong, because the weights have to suit pads and people unlike those in training.
RIDGES = {SKILLED: 0.01, RANDOM: 0.001}
# A corpus cannot teach these. It comes from one pad, so it does not show that a coarse one hides a
# forger's faults. And its forgers have often practised to a replay, which most never see.
FIXED_WEIGHTS = {"coarseness": -0.35, "slowness": -5.0}

# The head against strangers loses `VETO`, interpolated over its own value `VETO_AT`.
VETO_AT, VETO = (-1.5, 0.0), (8.0, 2.0)


def fit(evidence: Floats, labels: Indices) -> Arrays:
    """One head against skilled forgers, and one against strangers, to whom pace is no clue."""
    kinds, genuine = sorted(RIDGES.keys() & labels.tolist()), evidence[labels == GENUINE]
    heads = [_fit_head(genuine, evidence[labels == kind], kind) for kind in kinds]
    return {"weights": np.array(heads)[:, :-1], "bias": np.array(heads)[:, -1]}


def _bounds(name: str, kind: int, scale: float) -> tuple[float, float]:
    """Differing more from the references never helps a probe, whatever the corpus suggests."""
    if kind == RANDOM and name in TIMING:
        return 0, 0
    if name in FIXED_WEIGHTS:
        return FIXED_WEIGHTS[name] * scale, FIXED_WEIGHTS[name] * scale
    return -math.inf, math.inf if name in OF_REFERENCES else 0


def _fit_head(own: Floats, forged: Floats, kind: int) -> Floats:
    """The weights and then the bias. scikit-learn's regression takes no bounds."""
    from scipy.optimize import minimize
    from scipy.special import expit

    evidence, genuine = np.vstack([own, forged]), np.arange(len(own) + len(forged)) < len(own)
    middle, scale = evidence.mean(axis=0), evidence.std(axis=0) + 1e-6
    signed = np.c_[(evidence - middle) / scale, np.ones(len(evidence))]
    signed *= np.where(genuine, 1, -1)[:, None]
    shares = np.where(genuine, 0.5 / len(own), 0.5 / len(forged))
    bounds = [_bounds(name, kind, unit) for name, unit in zip(EVIDENCE, scale, strict=True)]
    ridge = np.append(np.full(len(bounds), RIDGES[kind]), 0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins = signed @ weights
        value = shares @ np.logaddexp(0, -margins) + ridge @ weights**2 / 2
        return float(value), ridge * weights - (shares * expit(-margins)) @ signed

    found = minimize(loss, 0 * ridge, jac=True, bounds=[*bounds, (None, None)]).x
    weights = found[:-1] / scale
    return np.append(weights, found[-1] - weights @ middle)


def apply(fitted: Arrays, evidence: Floats) -> Floats:
    """The lower head counts. What may be a stranger ranks below the owner on a slow day."""
    values = evidence @ fitted["weights"].T + fitted["bias"]
    if values.shape[1] == 1:  # the corpus had no strangers
        return np.asarray(values[:, 0])
    skilled, strangers = values.T
    return np.asarray(np.minimum(skilled, strangers - np.interp(strangers, VETO_AT, VETO)))


BOUNDED_HEADS = Classifier(fit, apply)
