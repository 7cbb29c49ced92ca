"""What each socket refuses, and what one connection can learn of another."""

import os
import stat

import pytest

from paraph.messages import admin as a
from paraph.messages import pad as p
from paraph.messages.base import Refusal, Role
from paraph.messages.client import Cancel, Claim, GetStatus, Ink, Prompt, Result, Status
from paraph.outcome import Outcome
from paraph.places import Places
from tests.commands import until
from tests.peers import Wire, arm, genuine, in_background, references, stranger

ADMIN_REQUESTS = [
    a.Enroll("eve", "none"),
    a.Capture(),
    a.ListUsers(),
    a.ShowUser("ada"),
    a.Unlock("ada"),
    a.Export("ada"),
    a.Erase("ada"),
    a.ReadAudit(),
    a.ListReviews(),
    a.IssueKey("k", Role.ADMIN, "0" * 40),
]
INK = ((0.1, 0.2, True),)


@pytest.mark.parametrize("role", [Role.CLIENT, Role.PAD])
def test_only_the_admin_socket_takes_admin_requests(verifier, role):
    with Wire(verifier.home, role) as wire:
        for request in ADMIN_REQUESTS:
            wire.send(request)
            assert wire.expect(Refusal).reason == "bad-request"


def test_a_client_can_neither_submit_a_file_nor_pose_as_the_pad(verifier, door, daemon, user):
    few = genuine(5).from_strokes([genuine(5).strokes()[0][:20]])
    nonce = arm(door, daemon, user)
    for message in (a.Submit(user, few), p.Signed(nonce, few, 0)):
        door.send(message)
        assert door.expect(Refusal | Result).reason == "bad-request"


def test_only_an_admin_sees_a_score(pad, client, admin, user):
    assert pad.verify(client, user, genuine(5)) == Result(Outcome.ACCEPT)
    assert pad.verify(client, user, stranger()).score is None
    assert pad.verify(admin, user, genuine(6)).score > pad.verify(admin, user, stranger()).score
    assert client.status().users is None


def test_other_users_cannot_reach_the_sockets_the_store_or_the_key(verifier):
    places = Places.find(verifier.home)
    guarded = [places.socket(role).parent for role in Role] + list(verifier.home.glob("store.*"))
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in guarded} == {0}


def test_ink_and_outcome_reach_the_attempts_own_client_alone(verifier, door, daemon, user):
    with Wire(verifier.home, Role.CLIENT) as other:
        nonce = arm(door, daemon, user)
        other.send(Cancel())
        other.send(Claim(user, "manual"))
        assert other.expect(Result).reason == "pad-busy"
        daemon.send(p.PadInk(nonce, INK))
        daemon.send(p.Signed(nonce, genuine(5), 0))
        assert door.expect(Ink).points == INK
        assert door.expect(Result).accepted
        other.send(GetStatus())
        other.expect(Status)
        assert not any(isinstance(seen, Ink | Result) for seen in other.skipped)


def test_a_signature_opens_only_the_attempt_whose_nonce_it_has(verifier, door, daemon, user):
    stale = arm(door, daemon, user)
    door.send(Cancel())
    assert door.expect(Result).outcome is Outcome.CANCELLED
    fresh = arm(door, daemon, user)
    for nonce in (stale, os.urandom(16)):
        daemon.send(p.Signed(nonce, genuine(5), 0))
    with Wire(verifier.home, Role.PAD) as other_daemon:
        other_daemon.send(p.Signed(fresh, genuine(5), 0))
        other_daemon.expect(p.Received)
    daemon.send(p.Signed(fresh, stranger(), 0))
    daemon.send(p.Signed(fresh, genuine(5), 0))
    assert door.expect(Result).outcome is Outcome.REJECT


def test_cancelling_after_the_pen_has_signed_is_no_free_try(door, daemon, admin, user):
    nonce = arm(door, daemon, user)
    daemon.send(p.Signed(nonce, stranger(), 0))
    daemon.expect(p.Received)
    door.send(Cancel())
    assert door.expect(Result).outcome is Outcome.REJECT
    assert admin.user(user).failures == 1


def test_hanging_up_after_the_pen_has_signed_is_no_free_try(door, daemon, admin, user):
    nonce = arm(door, daemon, user)
    daemon.send(p.Signed(nonce, stranger(), 0))
    daemon.expect(p.Received)
    door.socket.close()
    daemon.expect(p.Disarm)
    assert admin.user(user).failures == 1


def test_lost_samples_are_asked_for_again_and_are_no_failure(door, daemon, admin, user):
    nonce = arm(door, daemon, user)
    daemon.send(p.Spoiled(nonce, "lost-samples"))
    daemon.send(p.Armed(nonce))
    assert door.expect(Prompt).reason == "lost-samples"
    daemon.send(p.Pads(()))
    assert door.expect(Result).reason == "pad-unplugged"
    assert admin.user(user).failures == 0


def test_a_vanished_client_frees_its_pad(door, daemon, admin, user):
    nonce = arm(door, daemon, user)
    door.socket.close()
    assert daemon.expect(p.Disarm).nonce == nonce
    until(lambda: [r for r in admin.audit(user=user) if r.reason == "client-gone"])


@pytest.mark.parametrize("change", ["erase", "replace"])
def test_a_profile_that_goes_in_mid_attempt_opens_nothing(door, daemon, admin, user, change):
    nonce = arm(door, daemon, user)
    if change == "erase":
        admin.erase(user)
    else:
        admin.enroll(user, references(3), consent="form", mode="replace")
    daemon.send(p.Signed(nonce, genuine(5), 0))
    assert door.expect(Result).outcome in (Outcome.NOT_ENROLLED, Outcome.ERROR)


def test_a_client_that_floods_and_never_reads_stalls_nobody(verifier, pad, client, user):
    with Wire(verifier.home, Role.CLIENT) as flooder:
        flooder.socket.rcvhwm = 1
        with in_background(lambda: [flooder.send(GetStatus()) for _ in range(20_000)]):
            assert pad.verify(client, user, genuine(5)).accepted


def test_an_oversized_message_is_not_read(verifier, door, client):
    monitor = door.socket.get_monitor_socket(512)  # disconnected
    door.send(Claim("x" * 17 * 2**20))
    assert monitor.poll(60_000)
    monitor.close()
    assert client.status().version


def test_a_connection_has_one_request_open(door, daemon, user):
    arm(door, daemon, user)
    door.send(Claim(user))
    assert door.expect(Refusal).reason == "busy"
