"""Looks, the count and asking once more, with a pad whose every message the test sends."""

import time

import pytest

from paraph.blocking import HELD_UP_S
from paraph.messages import pad as p
from paraph.messages.base import Role
from paraph.messages.client import Cancel, Claim, Clear, FinishSignature, Prompt, Result
from paraph.outcome import Outcome
from paraph.receipts import check_receipt
from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.matching.replay import fingerprint
from paraph_verifier.policy.looks import MOST_LOOKS
from tests.commands import until
from tests.inks import confident, near_miss, opening, with_dots
from tests.peers import Wire, answer_arming, arm, enroll, genuine, manual_pad, references, stranger

FORGERY = with_dots(stranger(), 60)  # long enough for a look, whoever's id is claimed


def lift(daemon, nonce, ink):
    daemon.send(p.Lifted(nonce, ink, 1e5))


def complete(daemon, nonce, ink):
    daemon.send(p.Signed(nonce, ink, 1e5))


def counted(admin, user, failures):
    until(lambda: admin.user(user).failures == failures)


def test_a_confident_look_is_accepted_and_the_whole_signature_is_what_is_kept(
    door, daemon, admin, user
):
    nonce, whole = arm(door, daemon, user), with_dots(confident(0))
    lift(daemon, nonce, confident(0))
    assert door.expect(Result).accepted
    complete(daemon, nonce, whole)
    daemon.expect(p.Disarm)
    exported = admin.export(user)
    assert (exported.fingerprints, exported.refreshed) == ((fingerprint(whole),), (whole,))
    assert exported.profile.failures == 0


def test_an_accepted_signature_stays_a_replay_if_its_end_never_comes(verifier, door, admin, user):
    with manual_pad(verifier) as daemon:
        lift(daemon, arm(door, daemon, user), confident(0))
        assert door.expect(Result).accepted
    assert admin.submit(user, with_dots(confident(0))).reason == "replay"
    assert admin.user(user).refreshed_references == 0


def test_the_next_attempt_waits_for_the_end_of_an_accepted_signature(door, daemon, user):
    first = arm(door, daemon, user)
    lift(daemon, first, confident(0))
    assert door.expect(Result).accepted
    door.send(Claim(user, "manual"))
    door.flush()
    lift(daemon, first, with_dots(confident(0)))
    complete(daemon, first, with_dots(confident(0)))
    assert daemon.expect(p.Arm | p.Disarm) == p.Disarm(first)
    assert answer_arming(door, daemon)[0] != first


def test_a_picture_is_of_the_whole_signature_and_so_waits_for_it(door, daemon, admin, user):
    nonce = arm(door, daemon, user, picture=True)
    lift(daemon, nonce, confident(0))
    daemon.flush()
    whole = with_dots(confident(0))
    complete(daemon, nonce, whole)
    assert door.expect(Result).picture_svg
    assert admin.export(user).fingerprints == (fingerprint(whole),)


def test_signing_adding_a_dot_and_cancelling_is_five_tries_and_no_more(door, daemon, admin, user):
    for tries_left in (4, 3, 2, 1, 0):
        nonce = arm(door, daemon, user)
        lift(daemon, nonce, FORGERY)
        counted(admin, user, 5 - tries_left)
        lift(daemon, nonce, with_dots(FORGERY))
        door.send(Cancel())
        result = door.expect(Result)
        assert (result.outcome, result.tries_left) == (Outcome.CANCELLED, tries_left)
    door.send(Claim(user, "manual"))
    assert door.expect(Result).reason == "delayed"


def test_clear_wipes_the_sheet_shows_no_rejection_and_takes_no_try_back(door, daemon, admin, user):
    nonce = arm(door, daemon, user)
    for failures in range(1, 6):
        lift(daemon, nonce, FORGERY)
        counted(admin, user, failures)
        door.send(Clear())
        nonce, prompt = answer_arming(door, daemon)
        assert (prompt.reason, [seen for seen in door.skipped if isinstance(seen, Result)]) == (
            None,
            [],
        )
    lift(daemon, nonce, confident(0))
    assert door.expect(Result).reason == "delayed"
    assert [r.reason for r in admin.audit(user=user, action="try")] == ["wiped"] * 5


def test_the_last_free_try_can_still_be_accepted(door, daemon, admin, user):
    for number in range(4):
        admin.submit(user, stranger(number))
    lift(daemon, arm(door, daemon, user), confident(0))
    assert door.expect(Result).accepted
    assert admin.user(user).failures == 0


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_ink_too_short_to_be_judged_costs_nothing(door, daemon, admin, user, share):
    lift(daemon, arm(door, daemon, user), opening(genuine(5), share))
    daemon.flush()
    door.send(Cancel())
    assert door.expect(Result).tries_left is None
    assert admin.user(user).failures == 0


def test_a_completed_dot_is_asked_for_again_and_costs_nothing(door, daemon, admin, user):
    complete(daemon, arm(door, daemon, user), opening(genuine(5), 0.015))
    assert answer_arming(door, daemon)[1].reason == "stray-tap"
    assert admin.user(user).failures == 0


def test_a_try_survives_the_death_of_the_verifier(tmp_path):
    with Sandbox(tmp_path, pad=False) as sandbox:
        admin = sandbox.admin()
        enroll(admin, "ada")
        with manual_pad(sandbox) as daemon, Wire(tmp_path, Role.CLIENT) as door:
            lift(daemon, arm(door, daemon, "ada"), FORGERY)
            counted(admin, "ada", 1)
            sandbox.kill("serve")
        sandbox.start("serve")
        assert admin.user("ada").failures == 1


def test_one_try_does_not_pay_for_two_different_signatures(door, daemon, admin, user):
    nonce = arm(door, daemon, user)
    for failures in (1, 2):
        lift(daemon, nonce, with_dots(stranger(failures), 60))
        counted(admin, user, failures)


def test_the_looks_at_one_signature_are_bounded(verifier, door, daemon, admin, user):
    """The same path passes once its times are right, but the looks have run out by then."""
    slow = confident(0).from_strokes(
        [p._replace(time_s=5 * p.time_s) for p in stroke] for stroke in confident(0).strokes()
    )
    nonce = arm(door, daemon, user)
    for _ in range(4 * MOST_LOOKS):
        lift(daemon, nonce, slow)
        admin.export(user)  # lets that look finish
    lift(daemon, nonce, confident(0))
    daemon.flush()
    door.send(Cancel())
    assert door.expect(Result).outcome is Outcome.CANCELLED


def test_done_is_passed_on_to_the_pad(door, daemon, user):
    nonce = arm(door, daemon, user)
    door.send(FinishSignature())
    assert daemon.expect(p.Finish).nonce == nonce


def test_a_near_miss_is_asked_for_once_more_and_a_good_second_is_accepted(
    door, daemon, admin, user
):
    complete(daemon, arm(door, daemon, user), near_miss(5))
    nonce, prompt = answer_arming(door, daemon)
    assert (prompt.reason, admin.user(user).failures) == ("once-more", 1)
    complete(daemon, nonce, confident(0))
    assert door.expect(Result).accepted
    assert admin.user(user).failures == 0
    assert admin.submit(user, near_miss(5)).reason == "replay"


def test_a_near_miss_and_a_stranger_are_two_tries_and_one_rejection(door, daemon, user):
    complete(daemon, arm(door, daemon, user), near_miss(5))
    complete(daemon, answer_arming(door, daemon)[0], stranger())
    result = door.expect(Result | Prompt)
    assert (result.reason, result.tries_left) == ("mismatch", 3)


def test_a_near_miss_with_the_last_free_try_is_not_asked_for_again(door, daemon, admin, user):
    for number in range(4):
        admin.submit(user, stranger(number))
    complete(daemon, arm(door, daemon, user), near_miss(5))
    assert door.expect(Result | Prompt).outcome is Outcome.REJECT


def test_a_near_miss_that_nobody_follows_up_is_a_rejection(door, daemon, user):
    ink = near_miss(5)
    complete(daemon, arm(door, daemon, user, timeout_s=8), ink)
    answer_arming(door, daemon)
    assert door.expect(Result).outcome is Outcome.REJECT


@pytest.mark.parametrize("share", [1, 0.95, 0.8])
def test_no_look_accepts_the_opening_of_a_known_signature(door, daemon, admin, user, share):
    assert admin.submit(user, confident(0)).accepted
    for known in (confident(0), references()[0]):
        nonce = arm(door, daemon, user)
        lift(daemon, nonce, opening(known, share))
        complete(daemon, nonce, opening(known, share))
        assert door.expect(Result).outcome is Outcome.REJECT


def test_one_recording_at_two_pads_at_once_opens_one_door(verifier, door, daemon, user):
    with manual_pad(verifier, "other") as other, Wire(verifier.home, Role.CLIENT) as other_door:
        first = arm(door, daemon, user)
        other_door.send(Claim(user, "other"))
        second, _ = answer_arming(other_door, other)
        complete(daemon, first, confident(0))
        complete(other, second, confident(0))
        assert {door.expect(Result).reason, other_door.expect(Result).reason} == {None, "replay"}


def test_time_running_out_in_mid_signature_says_so(door, daemon, user):
    nonce = arm(door, daemon, user, timeout_s=2)
    daemon.send(p.PadInk(nonce, ((0.1, 0.1, True),)))
    assert door.expect(Result).reason == "unfinished"


def test_an_unknown_id_and_a_forger_meet_the_same_even_across_a_restart(tmp_path):
    def story(sandbox, user):
        with manual_pad(sandbox) as daemon, Wire(tmp_path, Role.CLIENT) as door:
            nonce = arm(door, daemon, user, conceal=True)
            lift(daemon, nonce, FORGERY)
            daemon.flush()
            door.send(Cancel())
            cancelled = door.expect(Result | Prompt)
            complete(daemon, arm(door, daemon, user, conceal=True), stranger())
            refused = door.expect(Result | Prompt)
        return cancelled.outcome, cancelled.tries_left, refused.tries_left

    with Sandbox(tmp_path, pad=False) as sandbox:
        enroll(sandbox.admin(), "ada")
        for expected in (("cancelled", 4, 3), ("cancelled", 2, 1)):
            assert story(sandbox, "ada") == story(sandbox, "nobody") == expected
            sandbox.kill("serve")
            sandbox.start("serve")


def test_a_receipt_bears_the_id_as_it_was_sent(pad, client, admin):
    decomposed = "Jose\N{COMBINING ACUTE ACCENT}"
    enroll(admin, decomposed)
    receipt = pad.verify(client, decomposed, confident(0), reference="r").receipt
    assert check_receipt(receipt, client.status().receipt_key).id == decomposed


def test_the_trail_names_the_pad_that_was_missing(client, admin, user):
    assert client.verify(user, pad="north").reason == "no-pad"
    assert [record.pad for record in admin.audit(user=user, action="verify")] == ["north"]


def test_a_copy_that_a_look_has_found_stays_a_copy_whatever_is_added(door, daemon, admin, user):
    assert admin.submit(user, confident(0)).accepted
    nonce = arm(door, daemon, user)
    lift(daemon, nonce, confident(0))
    counted(admin, user, 1)
    complete(daemon, nonce, with_dots(confident(0), 200))
    assert door.expect(Result).reason == "replay"


def test_an_accept_that_a_slow_callback_has_held_up_is_late(pad, client, user):
    def dawdle(_):
        until(lambda: pad.signatures.empty())
        time.sleep(HELD_UP_S + 3.5)

    assert pad.verify(client, user, confident(0), on_event=dawdle).reason == "late"
