import pytest
from msgspec.structs import astuple, replace

from paraph_verifier.ending_hint import hint_for
from tests.daemon.rig import scribble


def test_the_hint_holds_the_usual_rhythm_and_the_longest_late_pause():
    references = [
        scribble(1.0, 0.5, pause_s=0.2),
        scribble(1.1, 0.4, pause_s=0.3),
        scribble(0.2, 3.0, pause_s=0.9),  # an early pause, and an odd length
    ]
    assert astuple(hint_for(references)) == pytest.approx((2, 1.48, 0.49, 0.31))


def test_too_few_timed_references_give_no_hint():
    timed = scribble(1.0)
    assert hint_for([timed, timed, replace(timed, time_s=None)]) is None
    assert hint_for([timed] * 3).late_pause_s == 0
