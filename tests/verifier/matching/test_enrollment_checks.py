"""What makes a set of references unfit to enroll."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from paraph.signature import Point, Signature
from paraph_tools.evaluation.pads import rotated
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.enrollment import find_flaw
from paraph_verifier.matching.matcher import Matcher

OWN = [Writer(1).genuine(n) for n in range(8)]
OTHER = [Writer(2).genuine(n) for n in range(3)]


def flaw_of(specimens, complete=True, kept=0, method=None):
    flaw = find_flaw(Matcher(method), specimens, complete=complete, kept=kept)
    return flaw and (flaw.reason, flaw.index)


def drawn(*strokes):
    """Each stroke is a function from 0..1 to a place, drawn in a second by a trembling hand."""
    tremor = np.random.default_rng(0)
    return Signature.from_strokes(
        [
            Point(1.2 * n + u, *(np.array(stroke(u)) * 3000 + tremor.normal(0, 3, 2)))
            for u in np.linspace(0, 1, 100)
        ]
        for n, stroke in enumerate(strokes)
    )


@pytest.mark.parametrize("count", [3, 5, 12])
@pytest.mark.parametrize("seed", range(5))
def test_a_writers_own_signatures_have_no_flaw(seed, count):
    assert flaw_of([Writer(seed).genuine(n) for n in range(count)]) is None


@pytest.mark.parametrize("method", [None, "kholmatov"])
@pytest.mark.parametrize("place", range(5))
def test_the_odd_one_is_named_wherever_it_stands(place, method):
    specimens = [*OWN[:place], Writer(1).forgery(0) if method else OTHER[0], *OWN[place:4]]
    assert flaw_of(specimens, method=method) == ("odd", place)


def test_the_message_says_which_of_the_new_signatures_is_meant():
    first = find_flaw(Matcher(), [OTHER[0], *OWN[:4]], complete=True)
    added = find_flaw(Matcher(), [*OWN[:6], OTHER[0]], complete=True, kept=5)
    assert first.message.startswith("signature 1 of 5 is unlike the others")
    assert added.message.startswith("signature 2 of 2 is unlike the others")


def test_two_odd_ones_do_not_vouch_for_each_other():
    assert flaw_of([*OTHER[:2], *OWN[:3]]) in {("odd", 0), ("odd", 1)}


def test_nothing_is_called_odd_before_the_set_is_complete():
    assert flaw_of([OWN[0], OTHER[0]], complete=False) is None


def test_signatures_that_all_differ_are_refused_as_a_set():
    assert flaw_of([Writer(seed).genuine(0) for seed in range(5)]) == ("inconsistent", None)


@pytest.mark.parametrize("copy", [OWN[1], rotated(OWN[1], 3)], ids=["exact", "disguised"])
def test_a_copy_is_named_at_once(copy):
    assert flaw_of([*OWN[:2], copy], complete=False) == ("duplicate", 2)


SIMPLE = {
    "line": [lambda u: (u, 0.1 * u)],
    "tick": [lambda u: (u, abs(u - 0.3))],
    "circle": [lambda u: (math.cos(math.tau * u), math.sin(math.tau * u))],
    "cross": [lambda u: (u, u), lambda u: (u, 1 - u)],
}


@pytest.mark.parametrize("strokes", SIMPLE.values(), ids=SIMPLE)
def test_a_mark_that_anyone_could_copy_is_refused(strokes):
    assert flaw_of([drawn(*strokes)], complete=False) == ("too-simple", 0)


def test_a_signature_that_cannot_be_scored_is_named_with_the_cause():
    flaw = find_flaw(Matcher(), [OWN[0], replace(OWN[1], time_s=None)], complete=False)
    assert (flaw.reason, flaw.index) == ("unusable", 1)
    assert "no times" in flaw.message


def test_more_of_the_same_signature_can_be_added():
    assert flaw_of(OWN, kept=5) is None


def test_additions_cannot_outvote_what_is_enrolled():
    reason, index = flaw_of([*OWN[:3], *(Writer(2).genuine(n) for n in range(6))], kept=3)
    assert reason == "odd"
    assert index >= 3
