"""The default methods for scans: each reference is bent onto the probe, patch by patch."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from paraph.scan import Scan, Specimen
from paraph.settings.verifier import Strictness
from paraph.signature import Signature
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.method import Comparison, Method
from paraph_verifier.matching.model import Thresholds
from paraph_verifier.matching.scans.cleaning import clean
from paraph_verifier.matching.scans.patches import Patches, Singles, patches_of
from paraph_verifier.matching.scans.registration import Matches, match, register, warp_basis
from paraph_verifier.matching.scans.rendering import render
from paraph_verifier.matching.scans.skeleton import skeleton_of
from paraph_verifier.matching.statistics import NEAREST, ReferenceStatistics

SHAPE, UNMATCHED, WEIGHT = range(3)

REACH_PX = 25
COST_FLOOR = 0.05  # costs are averaged as logs, and below this their differences are noise
COPY_SHAPE = 0.09  # the steadiest writers stay above 0.11
WEIGHT_TRUST = 0.5  # a match that costs this much more counts 1/e as much
UNRELATED_WEIGHT = 1.15  # the mean gap between two unrelated ranks
FULL_STEADINESS = 0.2
USUAL_SHARE = 0.75  # a few references only hint at how much a writer varies


class Reference(NamedTuple):
    patches: Patches
    basis: Singles

    def matches(self, probe: Patches) -> Matches:
        likeness = self.patches.descriptors @ probe.descriptors.T
        warped = register(likeness, self.basis, self.patches.places, probe.places)
        return match(likeness, warped, probe.places, REACH_PX)

    def measures(self, probe: Patches) -> tuple[float, float, float]:
        found = self.matches(probe)
        return _shape(found), _unmatched(found), _weight(found, self.patches, probe)


class Elastic(Method[Patches, Sequence[Reference]]):
    family = "elastic"
    reference_kind: type[Specimen] = Scan
    probe_kind = Scan
    thresholds: Mapping[Strictness, Thresholds] = {
        "convenient": Thresholds(-2.5, -0.5),
        "balanced": Thresholds(-2.0, 0.3),
        "strict": Thresholds(-1.5, 1.5),
    }

    def features(self, specimen: Specimen) -> Patches:
        ink = clean(specimen)
        return patches_of(ink, skeleton_of(ink))

    def gather(self, references: Sequence[Patches]) -> Sequence[Reference]:
        return [Reference(patches, warp_basis(patches.places)) for patches in references]

    def compare(self, gathered: Sequence[Reference], probe: Patches) -> Comparison:
        return Comparison(np.array([reference.measures(probe) for reference in gathered]))

    def among(self, gathered: Sequence[Reference], references: Sequence[Patches]) -> Floats:
        """Every measure looks from both sides, so one registration serves a pair."""
        pairs = np.zeros((len(references), len(references), 3))
        for i, j in combinations(range(len(references)), 2):
            pairs[i, j] = pairs[j, i] = gathered[i].measures(references[j])
        # Two scans of one sheet say nothing of how the writer varies.
        is_copy = pairs[:, :, SHAPE] < COPY_SHAPE
        if not is_copy.all():
            pairs[is_copy & ~np.eye(len(pairs), dtype=bool)] = pairs[~is_copy].mean(axis=0)
        return pairs

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        own, usual = _own_and_usual(comparison, statistics)
        # Where the references do not repeat a pattern of weight, the probe need not either.
        steadiness = max(0, np.log(UNRELATED_WEIGHT) - usual[WEIGHT])
        likeness = np.log(UNRELATED_WEIGHT) - own[WEIGHT]
        weight = min(steadiness, FULL_STEADINESS) * (likeness - steadiness / 2)
        return np.array([own[SHAPE] - USUAL_SHARE * usual[SHAPE], weight])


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
        return super().features(render(specimen) if isinstance(specimen, Signature) else specimen)

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        own, usual = _own_and_usual(comparison, statistics)
        return np.array([(own - USUAL_SHARE * usual)[[SHAPE, UNMATCHED]].sum()])


def _own_and_usual(
    comparison: Comparison, statistics: ReferenceStatistics
) -> tuple[Floats, Floats]:
    """The log of each measure, between nearest and mean, for the probe and for a reference."""
    own = comparison.measures.min(axis=0) * comparison.measures.mean(axis=0)
    return np.log(own) / 2, np.log(statistics.averages[NEAREST] * statistics.spread) / 2


def _shape(found: Matches) -> float:
    sides = (found.forward_cost, found.backward_cost)
    return float(np.exp(sum(np.log(costs + COST_FLOOR).mean() for costs in sides) / 2))


def _unmatched(found: Matches) -> float:
    """The share of points that no point of the other signature chose."""
    chosen = np.count_nonzero(np.bincount(found.forward)) / len(found.backward)
    chosen += np.count_nonzero(np.bincount(found.backward)) / len(found.forward)
    return float(1 - chosen / 2 + COST_FLOOR)


def _weight(found: Matches, reference: Patches, probe: Patches) -> float:
    """How far the stroke's weight differs between counterparts."""
    gaps = np.abs(
        np.concatenate(
            [
                reference.weight - probe.weight[found.forward],
                probe.weight - reference.weight[found.backward],
            ]
        )
    )
    trust = np.exp(-np.concatenate([found.forward_cost, found.backward_cost]) / WEIGHT_TRUST)
    return float(gaps @ trust / trust.sum() + COST_FLOOR)
