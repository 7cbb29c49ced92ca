import math
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from paraph.admin import Admin
from paraph.outcome import Outcome
from paraph.settings.verifier import LockoutSettings
from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.policy.lockout import Lockout
from tests.commands import paraph, until
from tests.peers import enroll, genuine, quick_pad, stranger


def fail(admin, user, times):
    return [admin.submit(user, stranger(number)) for number in range(times)]


def test_five_failures_delay_even_the_owner_until_an_admin_unlocks(verifier, pad, client, user):
    results = [pad.verify(client, user, stranger(n)) for n in range(5)]
    assert [result.tries_left for result in results] == [4, 3, 2, 1, 0]
    assert math.isclose(results[-1].retry_after_s, 30)
    refused = pad.verify(client, user, genuine(5))
    assert (refused.outcome, refused.reason) == (Outcome.LOCKED, "delayed")
    assert paraph("users", "unlock", user, home=verifier.home).returncode == 0
    assert pad.verify(client, user, genuine(5)).accepted


def test_an_accept_ends_the_row_of_failures(admin, user):
    fail(admin, user, 4)
    assert admin.submit(user, genuine(5)).accepted
    assert fail(admin, user, 1)[0].tries_left == 4


def test_parallel_attempts_get_five_tries_between_them(verifier, user):
    def attempt(number):
        with Admin(verifier.home) as admin:
            return admin.submit(user, stranger(number))

    with ThreadPoolExecutor(12) as pool:
        results = list(pool.map(attempt, range(12)))
    assert sorted(result.outcome for result in results) == ["locked"] * 7 + ["reject"] * 5
    assert all(result.score is None for result in results if result.outcome == "locked")


def test_a_concealed_unknown_id_signs_and_is_locked_out_like_any_other(pad, client):
    assert client.verify("nobody").outcome is Outcome.NOT_ENROLLED
    events = []
    results = [
        pad.verify(client, "nobody", stranger(), conceal=True, on_event=events.append)
        for _ in range(6)
    ]
    assert [r.outcome for r in results] == ["not-enrolled"] * 5 + ["locked"]
    assert ([r.tries_left for r in results], len(events)) == ([4, 3, 2, 1, 0, 0], 5)


def test_a_delay_survives_a_kill_and_a_clock_set_a_year_ahead(tmp_path, set_clock):
    settings = "[verifier.lockout]\nfirst_delay_s = 3000"
    with Sandbox(tmp_path / "home", settings, pad=False) as sandbox:
        admin = sandbox.admin()
        enroll(admin, "ada")
        fail(admin, "ada", 5)
        sandbox.kill("serve")
        set_clock(days_ahead=366)
        sandbox.start("serve")
        assert admin.submit("ada", genuine(5)).reason == "delayed"
        first, *_, last = admin.audit()
        assert last.time - first.time > 365 * 86_400
        assert first.serial == 1, "the jump must not age the audit trail away"


def test_twenty_failures_lock_until_an_admin_comes(tmp_path):
    settings = "[verifier.lockout]\nfirst_delay_s = 0.001\nlongest_delay_s = 0.01"
    with Sandbox(tmp_path, settings, pad=False) as sandbox:
        admin = sandbox.admin()
        enroll(admin, "ada")
        until(lambda: admin.submit("ada", stranger()).reason == "needs-admin")
        assert admin.user("ada").failures == 20
        assert admin.submit("ada", genuine(5)).reason == "needs-admin"
        admin.unlock("ada")
        assert admin.submit("ada", genuine(5)).accepted


def test_a_pad_has_a_rate_limit_across_ids(tmp_path):
    with (
        Sandbox(tmp_path, pad=False) as sandbox,
        quick_pad(sandbox, "front") as front,
        quick_pad(sandbox, "back") as back,
    ):
        client = sandbox.client()
        enroll(sandbox.admin(), "ada")
        reasons = [client.verify(f"guess {n}", pad="front").reason for n in range(31)]
        assert reasons == ["unknown-id"] * 30 + ["rate-limit"]
        assert front.verify(client, "ada", genuine(5)).outcome is Outcome.LOCKED
        assert back.verify(client, "ada", genuine(5)).accepted
        assert client.verify("ada").reason == "several-pads"


@given(st.integers(0, 10_000), st.floats(0, 1e6))
def test_one_more_failure_never_shortens_the_wait(failures, waited_s):
    waits = [Lockout(failures + more).wait_s(LockoutSettings(), waited_s) for more in (0, 1)]
    assert waits[0] <= waits[1]


def test_delays_double_from_30_seconds_to_an_hour():
    waits = [Lockout(failures).wait_s(LockoutSettings(), 0) for failures in (4, 5, 6, 7, 19, 20)]
    assert waits == [0, 30, 60, 120, 3600, math.inf]
