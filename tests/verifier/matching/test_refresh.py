"""Confident accepts become references, within bounds."""

import pytest
from msgspec.structs import replace

from paraph.outcome import Outcome
from paraph.signature import Signature
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.motion.method import Motion
from paraph_verifier.matching.refresh import refresh

MATCHER = Matcher()
OWN = [Writer(4).genuine(n) for n in range(20)]


def decide(references, probe):
    return MATCHER.decide(MATCHER.prepare(references, Signature), probe)


def after(anchors, refreshed, probe, decision=None):
    references = MATCHER.prepare([*anchors, *refreshed], Signature)
    decision = decision or MATCHER.decide(references, probe)
    return refresh(references, anchors, refreshed, probe, decision)


@pytest.mark.parametrize(("anchors", "room"), [(3, 5), (5, 5), (9, 3), (12, 2)])
def test_only_the_latest_few_are_kept(anchors, room):
    refreshed = ()
    for probe in OWN[12:]:
        refreshed = after(OWN[:anchors], refreshed, probe)
    assert refreshed == tuple(OWN[-room:])


def test_a_narrow_accept_changes_nothing():
    decision = decide(OWN[:5], OWN[5])._replace(score=Motion.limits.confident_score - 0.1)
    assert after(OWN[:5], (), OWN[5], decision) is None


def test_a_signature_that_resembles_only_the_refreshed_ones_changes_nothing():
    intruder = [Writer(9).genuine(n) for n in range(6)]
    confident = decide(intruder[:5], intruder[5])
    assert confident.outcome is Outcome.ACCEPT
    assert confident.score > Motion.limits.confident_score
    assert after(OWN[:5], intruder[:5], intruder[5], confident) is None


def test_a_signature_without_pressure_refreshes_only_a_profile_without():
    bare = [replace(signature, pressure=None) for signature in OWN[:6]]
    assert after(OWN[:5], (), bare[5], decide(OWN[:5], OWN[5])) is None
    assert after(bare[:5], (), bare[5]) == (bare[5],)
