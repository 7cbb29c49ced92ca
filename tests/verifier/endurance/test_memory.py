"""The verifier's memory is flat over many attempts of every kind."""

from collections import Counter

from paraph.client import Client
from paraph_tools.simulated.sandbox import Sandbox
from tests.peers import NO_RATE_LIMIT, enroll, genuine, quick_pad, stranger
from tests.processes import resident_mb

PEOPLE = 20  # more than the verifier keeps decrypted
ROUND = 10
SETTINGS = f"[verifier]\n{NO_RATE_LIMIT}\nlockout = {{ delay_after = 10, lock_after = 1000 }}"


def one_round(pad, client, turn):
    """One accept that refreshes a profile, and nine other attempts."""
    visit, person = divmod(turn, PEOPLE)
    user = f"person {person}"
    yield client.verify(user, timeout_s=0.001)
    yield client.verify(f"nobody {turn}")
    yield client.verify(f"no one {turn}", reference="r")
    yield client.verify(user, pad=f"no pad {turn}")
    yield pad.verify(client, f"decoy {turn}", stranger(), conceal=True)
    for probe in (stranger(0), stranger(1), stranger(2), genuine(0), genuine(5 + visit % 200)):
        yield pad.verify(client, user, probe, reference="r", picture=True)


def test_memory_is_flat(tmp_path, length):
    attempts, outcomes, sizes = length(1000, 100_000), Counter(), []
    with Sandbox(tmp_path, SETTINGS, pad=False) as sandbox, quick_pad(sandbox) as pad:
        admin = sandbox.admin()
        for number in range(PEOPLE):
            enroll(admin, f"person {number}")
        for turn in range(attempts // ROUND):
            with Client(tmp_path) as client:
                outcomes.update(result.outcome.value for result in one_round(pad, client, turn))
            sizes.append(resident_mb(sandbox.processes["serve"].pid, "RssAnon"))
    settled = sizes[len(sizes) // length(2, 10)]
    print(
        f"\n{dict(outcomes)}: {settled:.1f} MB of heap once settled, {sizes[-1]:.1f} MB at the end"
    )
    assert outcomes["accept"] > 0.8 * attempts / ROUND
    assert outcomes["error"] == attempts / ROUND
    assert sizes[-1] - settled < 8
