"""The verifier's memory is flat over many attempts."""

from collections import Counter

from paraph.client import Client
from paraph_tools.sandbox import Sandbox
from tests.peers import NO_RATE_LIMIT, enroll, genuine, quick_pad, stranger
from tests.processes import resident_mb

PEOPLE = 20  # more than the verifier keeps decrypted


def test_memory_is_flat(tmp_path, length):
    attempts, outcomes, sizes = length(500, 100_000), Counter(), []
    with (
        Sandbox(tmp_path, f"[verifier]\n{NO_RATE_LIMIT}", pad=False) as sandbox,
        quick_pad(sandbox) as pad,
    ):
        admin = sandbox.admin()
        for number in range(PEOPLE):
            enroll(admin, f"person {number}")
        for turn in range(attempts // PEOPLE):
            probe = stranger() if turn % 4 == 3 else genuine(5 + turn % 500)
            with Client(tmp_path) as client:
                for number in range(PEOPLE):
                    user = f"person {number}" if number else f"nobody {turn}"
                    outcomes[pad.verify(client, user, probe, reference="r").outcome] += 1
            sizes.append(resident_mb(sandbox.processes["serve"].pid))
    assert outcomes["accept"] > attempts / 2
    assert outcomes["error"] == 0
    settled = sizes[len(sizes) // length(2, 10)]
    print(f"\n{attempts} attempts: {settled:.1f} MB once settled, {sizes[-1]:.1f} MB at the end")
    assert sizes[-1] - settled < 8
