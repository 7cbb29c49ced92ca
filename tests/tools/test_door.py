"""The simulated door, and the policy that it shares with the verifier."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.settings.verifier import LockoutSettings
from paraph_tools.evaluation.door import DoorProfile, DoorRun, Scores, Tactic, door_rates, entry_of
from paraph_verifier.policy.weighing import MOST_RISE, Verdict, look_passes, weigh

FAR, NEAR, GOOD = -20.0, -0.5, MOST_RISE
scores = st.floats(-8, 8)


def entry(finals, tactic=Tactic.SIGN_AGAIN, **rules):
    return entry_of([Scores([s], s) for s in finals], 0, LockoutSettings(**rules), tactic)


@given(scores, scores)
def test_a_first_signature_is_accepted_from_the_pass_mark_as_compare_does(score, mark):
    assert (weigh([score], 0, mark) is Verdict.ACCEPT) == (score >= mark)


@given(st.lists(scores, min_size=1, max_size=3), st.integers(0, 30))
def test_neither_a_failure_nor_a_look_ever_makes_it_easier(signed, failures):
    if look_passes(signed, failures, 0) or weigh(signed, failures + 1, 0) is Verdict.ACCEPT:
        assert weigh(signed, failures, 0) is Verdict.ACCEPT


def test_a_far_miss_is_rejected_at_once_and_near_misses_are_weighed_together():
    assert weigh([FAR], 0, 0) is Verdict.REJECT
    assert weigh([NEAR], 0, 0) is Verdict.ONCE_MORE
    assert entry([NEAR, NEAR]) == DoorRun(2, waited=False)
    assert entry([NEAR] * 9, Tactic.START_AFRESH) is None
    assert weigh([-3] * 3, 0, 0) is Verdict.REJECT


@pytest.mark.parametrize("failures", [1, 4, 5, 19])
def test_an_owner_who_signs_well_gets_in_after_another_persons_failures(failures):
    assert entry([FAR] * failures + [GOOD]) == DoorRun(failures + 1, waited=failures >= 5)


def test_two_fair_signatures_outweigh_another_persons_failures_where_one_does_not():
    assert entry([FAR] * 3 + [1, 1]) == DoorRun(5, waited=False)


def test_nobody_gets_in_after_the_lock():
    assert entry([FAR] * 3 + [9], lock_after=3) is None


def test_nobody_is_asked_once_more_into_a_wait():
    assert entry([NEAR, NEAR], delay_after=1) is None


def test_a_confident_look_opens_although_the_whole_would_not():
    assert entry_of([Scores([5], FAR)], 0, LockoutSettings(), Tactic.SIGN_AGAIN) == DoorRun(
        1, False
    )


def test_forgers_are_credited_with_their_best_tactic():
    lucky = [-3.9, 1.5]
    assert (entry(lucky), entry(lucky, Tactic.START_AFRESH)) == (None, DoorRun(2, False))
    owner = [Scores([], score) for score in (GOOD, GOOD, GOOD, FAR)]
    found = door_rates([DoorProfile(owner, [Scores([], score) for score in lucky])], 0)
    assert {name: rate.value for name, rate in found.items()} == {
        "forger_in_before_wait": 100,
        "forger_in_before_lock": 100,
        "owner_not_in_before_wait": 0,
        "owner_in_at_once": 75,
    }
