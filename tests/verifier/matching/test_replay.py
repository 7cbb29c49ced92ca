import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.formats import read_specimen
from paraph.signature import Point, Signature
from paraph_tools.evaluation.corpora import find_writers
from paraph_tools.evaluation.disguises import PEN_DISGUISES, SCAN_DISGUISES
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.replay import fingerprint, is_replay
from paraph_verifier.matching.scans.rendering import render
from tests.inks import ending, opening, with_tick

SIGNATURES = [Writer(3).genuine(n) for n in range(60)]
KNOWN = [fingerprint(signature) for signature in SIGNATURES]


@given(st.sampled_from(SIGNATURES), st.sampled_from(list(PEN_DISGUISES)), st.integers(0, 2**32))
def test_a_disguised_copy_is_found_among_sixty(signature, disguise, seed):
    copy = PEN_DISGUISES[disguise](signature, np.random.default_rng(seed))
    assert is_replay(fingerprint(copy), KNOWN)


def test_signing_again_is_no_replay():
    assert not any(is_replay(KNOWN[n], KNOWN[:n]) for n in range(len(KNOWN)))


def test_longer_lifts_and_other_pressure_hide_nothing():
    strokes = [
        [Point(point.time_s + 0.7 * n, point.x, point.y) for point in stroke]
        for n, stroke in enumerate(SIGNATURES[0].strokes())
    ]
    assert len(strokes) > 1
    assert is_replay(fingerprint(Signature.from_strokes(strokes)), KNOWN)


@pytest.mark.parametrize("place", [lambda n: (n, 0), lambda n: (0, n), lambda n: (n, n)])
def test_a_straight_line_copies_only_itself(place):
    line = fingerprint(Signature.from_strokes([[Point(n / 100, *place(n)) for n in range(90)]]))
    assert not is_replay(line, KNOWN)
    assert not is_replay(KNOWN[0], [line])
    assert is_replay(line, [*KNOWN, line])


@pytest.mark.parametrize("disguise", SCAN_DISGUISES)
def test_a_scan_is_known_again_but_another_signing_is_not(disguise):
    scans = [render(signature) for signature in SIGNATURES[:4]]
    known = [*KNOWN[:4], *map(fingerprint, scans)]
    copy = fingerprint(SCAN_DISGUISES[disguise](scans[-1], np.random.default_rng(0)))
    assert is_replay(copy, known)
    assert not is_replay(copy, known[:-1])


def test_a_fingerprint_is_small():
    assert {len(each) for each in KNOWN} == {257}


@pytest.mark.parametrize("corpus", ["svc2004/Task2", "susig-visual", "sigcomp2011-dutch"])
def test_real_copies_are_caught_and_real_repeats_are_not(shared, corpus):
    chance, caught = np.random.default_rng(0), []
    for writer in find_writers(shared / "corpora" / corpus)[:10]:
        signatures = [read_specimen(sample.path) for sample in writer.genuine[:10]]
        known = [fingerprint(signature) for signature in signatures]
        assert not any(is_replay(known[n], known[:n]) for n in range(len(known)))
        copies = [PEN_DISGUISES["all five, through a pad"](each, chance) for each in signatures]
        caught += [is_replay(fingerprint(copy), known) for copy in copies]
    assert np.mean(caught) >= 0.99


def test_a_copy_is_found_among_2000_even_if_it_is_cut_short_or_added_to():
    writer = Writer(7)
    known = [fingerprint(writer.genuine(number)) for number in range(2000)]
    for number in (0, 1000, 1999):
        own = writer.genuine(number)
        for copy in (opening(own, 0.7), ending(own, 0.9), with_tick(own)):
            assert is_replay(fingerprint(copy), known)
        assert is_replay(fingerprint(own), [fingerprint(opening(own, 0.7)), *known[1:1000]])
        assert not is_replay(fingerprint(writer.genuine(2000 + number)), known)
