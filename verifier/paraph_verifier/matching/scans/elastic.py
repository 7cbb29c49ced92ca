"""The default methods for scans: each reference is bent onto the probe, patch by patch."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from paraph.errors import InputError
from paraph.scan import Scan, Specimen
from paraph.settings.verifier import Strictness
from paraph.signature import Signature
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.method import Comparison, Method
from paraph_verifier.matching.model import Limits, Thresholds
from paraph_verifier.matching.scans.cleaning import CleanInk, clean, clean_drawing
from paraph_verifier.matching.scans.patches import Patches, Singles, patches_of
from paraph_verifier.matching.scans.registration import Matches, match, register, warp_basis
from paraph_verifier.matching.scans.rendering import render
from paraph_verifier.matching.scans.skeleton import skeleton_of
from paraph_verifier.matching.statistics import NEAREST, ReferenceStatistics

SHAPE, WEIGHT = range(2)

REACH_PX = 25
FLOOR, FLOOR_PX = 0.05, 2  # measures are averaged as logs, and below these they are noise
SHAPE_POWERS = (0.5, 0.35, 0.2, 0.2)  # of the four parts of `_shape`

# Landmarks of the measure of shape. A typical writer's signatures lie 0.44 apart.
COPY_SHAPE = 0.2  # the steadiest writers stay above this
LOOSE_SHAPE = 0.62  # references that differ more earn a probe no more allowance
STRANGER_SHAPE = 0.9  # nineteen in twenty pairs of strangers lie farther apart
USUAL_SHARE = 0.78  # a few references only hint at how much a writer varies

WEIGHT_TRUST = 0.7  # a match that costs this much more counts 1/e as much
UNRELATED_WEIGHT = 1.15  # the mean gap between two unrelated ranks
FULL_STEADINESS = 0.2

IDENTICAL = (
    "the very same mark is on every reference, so it is printed or they are copies of one page; "
    "use pages that were each signed by hand, or choose the signature's region with --crop"
)


class Reference(NamedTuple):
    patches: Patches
    basis: Singles

    def matches(self, probe: Patches) -> tuple[Matches, Singles]:
        """The counterparts, and where the reference's points lie once it is bent."""
        likeness = self.patches.descriptors @ probe.descriptors.T
        warped = register(likeness, self.basis, self.patches.places, probe.places)
        return match(likeness, warped, probe.places, REACH_PX), warped

    def measures(self, probe: Patches) -> tuple[float, float]:
        found, warped = self.matches(probe)
        bent = self.patches._replace(places=warped)
        return _shape(found, bent, probe), _weight(found, bent, probe)


class Elastic(Method[Patches, Sequence[Reference]]):
    family = "elastic"
    revision = 2
    limits = Limits(most_spread=1.8)
    reference_kind: type[Specimen] = Scan
    probe_kind = Scan
    thresholds: Mapping[Strictness, Thresholds] = {
        "convenient": Thresholds(-2.5, -0.5),
        "balanced": Thresholds(-2.0, 0.3),
        "strict": Thresholds(-1.5, 1.5),
    }

    def features(self, specimen: Specimen) -> Patches:
        return _patches(clean(specimen))

    def gather(self, references: Sequence[Patches]) -> Sequence[Reference]:
        return [Reference(patches, warp_basis(patches.places)) for patches in references]

    def compare(self, gathered: Sequence[Reference], probe: Patches) -> Comparison:
        return Comparison(np.array([reference.measures(probe) for reference in gathered]))

    def among(self, gathered: Sequence[Reference], references: Sequence[Patches]) -> Floats:
        """Every measure looks from both sides, so one registration serves a pair."""
        pairs = np.zeros((len(references), len(references), 2))
        for i, j in combinations(range(len(references)), 2):
            pairs[i, j] = pairs[j, i] = gathered[i].measures(references[j])
        # Two scans of one sheet say nothing of how the writer varies.
        is_copy = pairs[:, :, SHAPE] < COPY_SHAPE
        if is_copy.all() and len(pairs) > 1 and not any(each.is_alone for each in references):
            raise InputError(IDENTICAL)
        if not is_copy.all():
            pairs[is_copy & ~np.eye(len(pairs), dtype=bool)] = pairs[~is_copy].mean(axis=0)
        return pairs

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        own, usual = _own_and_usual(comparison, statistics)
        # Where the references do not repeat a pattern of weight, the probe need not either.
        steadiness = max(0, np.log(UNRELATED_WEIGHT) - usual[WEIGHT])
        likeness = np.log(UNRELATED_WEIGHT) - own[WEIGHT]
        weight = min(steadiness, FULL_STEADINESS) * (likeness - steadiness / 2)
        # Weight may confirm a shape, but never makes up for a stranger's.
        credit = np.interp(own[SHAPE], np.log([LOOSE_SHAPE, STRANGER_SHAPE]), [1, 0])
        return np.array([_excess(own, usual), min(weight, credit * weight)])


class ElasticPen(Elastic):
    """Pen references are drawn as ink. A drawing has no weight, so shape alone decides."""

    family = "elastic-pen"
    reference_kind = Signature
    thresholds: Mapping[Strictness, Thresholds] = {
        "convenient": Thresholds(-5.0, 0.0),
        "balanced": Thresholds(-4.0, 1.0),
        "strict": Thresholds(-2.5, 2.5),
    }

    def features(self, specimen: Specimen) -> Patches:
        if isinstance(specimen, Signature):
            return _patches(clean_drawing(render(specimen)))
        return super().features(specimen)

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        return np.array([_excess(*_own_and_usual(comparison, statistics))])


def _patches(ink: CleanInk) -> Patches:
    return patches_of(ink, skeleton_of(ink))


def _own_and_usual(
    comparison: Comparison, statistics: ReferenceStatistics
) -> tuple[Floats, Floats]:
    """The log of each measure, between nearest and mean, for the probe and for a reference."""
    own = comparison.measures.min(axis=0) * comparison.measures.mean(axis=0)
    return np.log(own) / 2, np.log(statistics.averages[NEAREST] * statistics.spread) / 2


def _excess(own: Floats, usual: Floats) -> float:
    return float(own[SHAPE] - USUAL_SHARE * min(usual[SHAPE], np.log(LOOSE_SHAPE)))


def _shape(found: Matches, bent: Patches, probe: Patches) -> float:
    """How unlike the counterparts are, how many points have none, their angle and their gap."""
    chosen = np.count_nonzero(np.bincount(found.forward)) / len(found.backward)
    chosen += np.count_nonzero(np.bincount(found.backward)) / len(found.forward)
    logs = (
        np.log(found.costs() + FLOOR).mean(),
        np.log(1 - chosen / 2 + FLOOR),
        np.log(np.abs(np.sin(found.gaps(bent.directions, probe.directions))).mean() + 0.001),
        np.log(np.hypot(*found.gaps(bent.places, probe.places).T) + FLOOR_PX).mean(),
    )
    return float(np.exp(np.dot(logs, SHAPE_POWERS)))


def _weight(found: Matches, reference: Patches, probe: Patches) -> float:
    """How far the stroke's weight differs between counterparts."""
    trust = np.exp(-found.costs() / WEIGHT_TRUST)
    return float(np.abs(found.gaps(reference.weight, probe.weight)) @ trust / trust.sum() + FLOOR)
