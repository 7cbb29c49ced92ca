"""Chapter 3 of Kholmatov's thesis: envelopes and projections under dynamic time warping."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from paraph.errors import InputError
from paraph.scan import Scan, Specimen
from paraph.settings.verifier import Strictness
from paraph_verifier.matching.arrays import Flags, Floats
from paraph_verifier.matching.classifiers import PCA_LINEAR
from paraph_verifier.matching.method import Comparison, Method
from paraph_verifier.matching.model import Thresholds
from paraph_verifier.matching.papers.kholmatov.dissimilarity import dissimilarity
from paraph_verifier.matching.scans.cleaning import CleanInk, clean
from paraph_verifier.matching.scans.lighting import BLANK
from paraph_verifier.matching.scans.ruling import Mask

WIDTH, HEIGHT = 160, 80
SIGMA_PX = 1.5
PROJECTION_SCALE = 0.45  # a projection's mean, where an envelope runs from 0 to 1
GAP_COST = 0.07
DEAD_ZONE = 0.0

Profiles = Sequence[Floats]


def preprocess(ink: CleanInk) -> Floats:
    """Section 3.3: smoothing, thresholding, opening and closing, then size normalisation."""
    smooth = cv2.GaussianBlur(ink.cover, (0, 0), SIGMA_PX)
    inked: Mask = np.asarray(smooth > min(0.3, 0.1 * ink.pen_px)).view(np.uint8)
    for operator, side in ((cv2.MORPH_OPEN, 2), (cv2.MORPH_CLOSE, 3)):
        inked = np.asarray(cv2.morphologyEx(inked, operator, np.ones((side, side), np.uint8)))
    left, top, width, height = cv2.boundingRect(inked)
    if not width:
        raise InputError(BLANK)
    cropped = inked[top : top + height, left : left + width].astype(np.float32)
    return np.asarray(cv2.resize(cropped, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA), float)


def upper_envelope(inked: Flags) -> Floats:
    """Section 3.4: the first inked pixel of each column. Empty columns are bridged."""
    columns = np.flatnonzero(inked.any(axis=0))
    return np.asarray(np.interp(np.arange(WIDTH), columns, inked.argmax(axis=0)[columns] / HEIGHT))


def lower_envelope(inked: Flags) -> Floats:
    return 1 - upper_envelope(inked[::-1])


def projection(picture: Floats, axis: int) -> Floats:
    """Section 3.4: the ink in each column or row, over its mean so that pen width cancels."""
    sums: Floats = picture.sum(axis=axis)
    return np.asarray(sums * (PROJECTION_SCALE / sums.mean()))


class Envelope(Method[Profiles, Sequence[Profiles]]):
    """Sections 3.6 and 3.7 are the pipeline's own: three normalised distances, then PCA."""

    family = "envelope"
    reference_kind = probe_kind = Scan
    classifier = PCA_LINEAR
    trains_on_random_forgeries = False
    thresholds: Mapping[Strictness, Thresholds] = {
        "convenient": Thresholds(-1.5, 0.0),
        "balanced": Thresholds(-1.0, 0.5),
        "strict": Thresholds(-0.5, 1.0),
    }

    def features(self, specimen: Specimen) -> Profiles:
        picture = preprocess(clean(specimen))
        inked = picture > 0
        envelopes = [upper_envelope(inked), lower_envelope(inked)]
        return [part[None] for part in (*envelopes, projection(picture, 0), projection(picture, 1))]

    def gather(self, references: Sequence[Profiles]) -> Sequence[Profiles]:
        return references

    def compare(self, gathered: Sequence[Profiles], probe: Profiles) -> Comparison:
        return Comparison(np.array([[_distance(probe, reference)] for reference in gathered]))


def _distance(first: Profiles, second: Profiles) -> float:
    """Section 3.5, on the merged vector. The path is pinned where its four parts join."""
    pairs = zip(first, second, strict=True)
    return sum(dissimilarity(own, theirs, GAP_COST, DEAD_ZONE) for own, theirs in pairs)
