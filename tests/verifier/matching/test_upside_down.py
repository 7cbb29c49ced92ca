"""A profile that Paraph 0.1 imported from SUSIG files keeps working."""

import pytest
from msgspec.structs import replace

from paraph.outcome import Outcome
from paraph.signature import Signature
from paraph_tools.simulated.sandbox import Sandbox
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.refresh import refresh
from paraph_verifier.matching.upside_down import upside_down

ADA, MATCHER = Writer(1), Matcher()


def as_it_was_imported(signature, levels=127):
    steps = [round(pressure * levels) for pressure in signature.pressure]
    full = max(127, *steps)
    y, pressure = tuple(9000 - y for y in signature.y), tuple(step / full for step in steps)
    return replace(signature, y=y, pressure=pressure, pad=None, units_per_mm=None)


def outcome(references, probe):
    return MATCHER.decide(MATCHER.prepare(references, Signature), probe).outcome


@pytest.mark.parametrize("levels", [127, 1023])
def test_its_owner_is_accepted_either_way_up_and_a_forger_neither(levels):
    stored = [as_it_was_imported(ADA.genuine(n), levels) for n in range(5)]
    for probe, expected in ((ADA.genuine(6), Outcome.ACCEPT), (ADA.forgery(0), Outcome.REJECT)):
        assert outcome(stored, probe) is outcome(stored, upside_down(probe)) is expected


def test_an_upright_signature_does_not_join_it():
    stored, probe = [as_it_was_imported(ADA.genuine(n)) for n in range(5)], ADA.genuine(6)
    prepared = MATCHER.prepare(stored, Signature)
    decision = MATCHER.decide(prepared, probe)._replace(score=9)
    assert refresh(prepared, stored, (), probe, decision) is None


def test_any_other_profile_takes_a_signature_one_way_up_only():
    references = [ADA.genuine(n) for n in range(5)]
    assert outcome(references, upside_down(ADA.genuine(6))) is Outcome.REJECT


def test_the_verifier_accepts_its_owner_and_knows_a_reference_either_way_up(tmp_path):
    stored = [as_it_was_imported(ADA.genuine(n)) for n in range(5)]
    with Sandbox(tmp_path, "", pad=False) as sandbox:
        admin = sandbox.admin()
        admin.enroll("ada", stored, consent="signed form")
        assert admin.submit("ada", ADA.genuine(6)).accepted
        assert admin.submit("ada", ADA.genuine(0)).reason == "replay"
        assert admin.submit("ada", upside_down(ADA.genuine(6))).reason == "replay"
