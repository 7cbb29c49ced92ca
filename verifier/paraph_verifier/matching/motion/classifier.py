"""The evidence for a decision, and the two logistic regressions that weigh it."""

import math

import numpy as np

from paraph_verifier.matching.arrays import Arrays, Floats, Indices
from paraph_verifier.matching.classifiers import GENUINE, RANDOM, SKILLED, Classifier
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.motion.measures import MEASURES

# Each measure gives four logarithms: the probe to the references on average and to the nearest,
# and the same two among the references.
VIEWS = ("mean", "nearest", "spread", "closeness")
EVIDENCE = (*(f"{view} {name}" for view in VIEWS for name in MEASURES), "slowness", "effort")

TRAITS, PRESSURE = MEASURES.index("traits"), MEASURES.index("pressure")

# Hiding pressure must gain nothing. Withheld pressure is taken to stray from the references as far
# as the traits do, and by this logarithm further.
WITHHELD = 0.15
# Strong, because the weights have to suit pads and people unlike those in training.
RIDGES = {SKILLED: 0.01, RANDOM: 0.001}
SLOW_SHARE = 0.04  # imagined forgers for each real one

# The head against strangers loses `VETO`, interpolated over its own value `VETO_AT`.
VETO_AT, VETO = (-1.5, 0.0), (8.0, 2.0)


@kernel
def evidence_of(measures: Floats, spread: Floats, closeness: Floats, extra: Floats) -> Floats:
    """`extra` is the probe's slowness and effort, and whether it withholds pressure."""
    count = len(spread)
    evidence = np.empty(4 * count + 2)
    for k in range(count):
        evidence[k] = math.log(measures[:, k].mean())
        evidence[count + k] = math.log(measures[:, k].min())
        evidence[2 * count + k] = math.log(spread[k])
        evidence[3 * count + k] = math.log(closeness[k])
    for k in range(2):
        evidence[4 * count + k] = max(extra[k], 0.0)  # forgers are slow, but haste earns nothing
        if extra[2]:
            probe, own = evidence[k * count :], evidence[(k + 2) * count :]
            probe[PRESSURE] = own[PRESSURE] + probe[TRAITS] - own[TRAITS] + WITHHELD
    return evidence


def fit(evidence: Floats, labels: Indices) -> Arrays:
    """One head against skilled forgers, and one against strangers, to whom pace is no clue."""
    heads = []
    for kind in sorted(RIDGES.keys() & labels.tolist()):
        genuine, forged = evidence[labels == GENUINE], evidence[labels == kind]
        if kind == SKILLED:
            forged = np.vstack([forged, _slow_copies(genuine, int(SLOW_SHARE * len(forged)))])
        heads.append(_fit_head(genuine, forged, kind))
    return {"weights": np.array(heads)[:, :-1], "bias": np.array(heads)[:, -1]}


def _slow_copies(genuine: Floats, count: int) -> Floats:
    """Imagined forgers who get everything right but the pace.

    A corpus's forgers have often practised to a replay of the writing, which most never see.
    """
    random = np.random.default_rng(0)
    copies = genuine[random.integers(len(genuine), size=count)]
    copies[:, EVIDENCE.index("slowness")] += np.log(random.uniform(1.3, 2.2, count))
    return copies


def _bounds(name: str, kind: int) -> tuple[float, float]:
    """Differing more from the references never helps a probe, whatever the corpus suggests."""
    if name.startswith(("spread", "closeness")):
        return -math.inf, math.inf
    return (0, 0) if kind == RANDOM and name in ("slowness", "effort") else (-math.inf, 0)


def _fit_head(own: Floats, forged: Floats, kind: int) -> Floats:
    """The weights and then the bias. scikit-learn's regression takes no bounds."""
    from scipy.optimize import minimize
    from scipy.special import expit

    evidence, genuine = np.vstack([own, forged]), np.arange(len(own) + len(forged)) < len(own)
    middle, scale = evidence.mean(axis=0), evidence.std(axis=0) + 1e-6
    signed = np.c_[(evidence - middle) / scale, np.ones(len(evidence))]
    signed *= np.where(genuine, 1, -1)[:, None]
    shares = np.where(genuine, 0.5 / len(own), 0.5 / len(forged))
    bounds = [_bounds(name, kind) for name in EVIDENCE]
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
