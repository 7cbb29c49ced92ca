"""Classifiers, fitted with scikit-learn and applied with numpy alone.

`fit` takes rows of evidence and the label of each, and returns plain arrays. `apply` gives
each row a value that is higher for genuine signatures. Both classes weigh the same.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from paraph_verifier.matching.arrays import Arrays, Floats, Indices

GENUINE, SKILLED, RANDOM = range(3)
SVM_MOST_ROWS = 3000


class Classifier(NamedTuple):
    fit: Callable[[Floats, Indices], Arrays]
    apply: Callable[[Arrays, Floats], Floats]


def fit_logistic(evidence: Floats, labels: Indices) -> Arrays:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler().fit(evidence)
    fitted = LogisticRegression(class_weight="balanced", max_iter=2000)
    fitted.fit(scaler.transform(evidence), labels == GENUINE)
    weights = fitted.coef_[0] / scaler.scale_
    return {"weights": weights, "bias": np.array(fitted.intercept_[0] - weights @ scaler.mean_)}


def fit_principal_component(evidence: Floats, labels: Indices) -> Arrays:
    """The thesis's linear classifier (2.8.1). Calibration then finds its threshold."""
    from sklearn.decomposition import PCA

    genuine = labels == GENUINE
    component = PCA(n_components=1, svd_solver="full").fit(evidence).components_[0]
    towards_genuine = evidence[genuine].mean(axis=0) - evidence[~genuine].mean(axis=0)
    return {"weights": component * np.sign(component @ towards_genuine), "bias": np.array(0.0)}


def apply_linear(fitted: Arrays, evidence: Floats) -> Floats:
    return np.asarray(evidence @ fitted["weights"] + fitted["bias"])


def fit_bayes(evidence: Floats, labels: Indices) -> Arrays:
    """A Gaussian density for forgeries and one for genuine signatures (2.8.2)."""
    from sklearn.covariance import ShrunkCovariance

    genuine = labels == GENUINE
    # A trace of shrinkage, because the three distances can coincide.
    classes = [ShrunkCovariance(shrinkage=1e-4).fit(evidence[rows]) for rows in (~genuine, genuine)]
    return {
        "means": np.array([gaussian.location_ for gaussian in classes]),
        "precisions": np.array([gaussian.precision_ for gaussian in classes]),
    }


def apply_bayes(fitted: Arrays, evidence: Floats) -> Floats:
    """The discriminant g(x) of equation 2.7."""
    forged, genuine = (
        np.linalg.slogdet(precision)[1] - ((evidence - mean) @ precision * (evidence - mean)).sum(1)
        for mean, precision in zip(fitted["means"], fitted["precisions"], strict=True)
    )
    return np.asarray((genuine - forged) / 2)


def fit_svm(evidence: Floats, labels: Indices) -> Arrays:
    """A support vector machine with a Gaussian kernel (2.8.3)."""
    from sklearn.svm import SVC

    genuine = labels == GENUINE
    rows = np.random.default_rng(0).permutation(len(evidence))[:SVM_MOST_ROWS]
    gamma = 1 / (evidence.shape[1] * evidence.var())
    fitted = SVC(gamma=gamma, class_weight="balanced").fit(evidence[rows], genuine[rows])
    return {
        "support_vectors": fitted.support_vectors_.astype(np.float32),
        "weights": fitted.dual_coef_[0].astype(np.float32),
        # Far from every support vector only the bias is left.
        "bias": np.array(fitted.intercept_[0]),
        "gamma": np.array(gamma),
        "reach": np.quantile(evidence, [0.001, 0.999], axis=0),
    }


def apply_svm(fitted: Arrays, evidence: Floats) -> Floats:
    within = np.clip(evidence, *fitted["reach"])
    squares = ((within[:, None] - fitted["support_vectors"]) ** 2).sum(axis=2)
    return np.asarray(np.exp(-fitted["gamma"] * squares) @ fitted["weights"] + fitted["bias"])


LOGISTIC = Classifier(fit_logistic, apply_linear)
PCA_LINEAR = Classifier(fit_principal_component, apply_linear)
BAYES = Classifier(fit_bayes, apply_bayes)
SVM = Classifier(fit_svm, apply_svm)
