import pytest

from paraph.outcome import Outcome
from paraph.signature import Signature
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.enrollment import find_flaw
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.replay import fingerprint, is_replay


def test_the_same_seed_and_number_give_the_same_signature():
    assert Writer(3).genuine(1) == Writer(3).genuine(1)
    assert len({Writer(3).genuine(1), Writer(3).genuine(2), Writer(4).genuine(1)}) == 3


@pytest.mark.parametrize("seed", range(8))
def test_a_writer_enrolls_and_is_told_from_a_forger_and_a_stranger(seed):
    writer, matcher = Writer(seed), Matcher()
    *references, own = [writer.genuine(number) for number in range(6)]
    assert 1.4 < own.duration_s < 2.7 < writer.forgery().duration_s
    assert 1 <= len(own.strokes()) <= 3
    assert find_flaw(matcher, references, complete=True) is None
    assert not is_replay(fingerprint(own), [fingerprint(each) for each in references])
    prepared = matcher.prepare(references, Signature)
    probes = (own, writer.forgery(), Writer(seed + 100).genuine())
    outcomes = [matcher.decide(prepared, probe).outcome for probe in probes]
    assert outcomes == [Outcome.ACCEPT, Outcome.REJECT, Outcome.REJECT]
