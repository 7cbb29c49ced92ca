"""`kill -9` at random moments loses no acknowledged write and leaves no half profile."""

import itertools
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress

from paraph.errors import Fault
from paraph.outcome import Outcome
from paraph.places import Places
from paraph.settings import Settings
from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.store import people
from paraph_verifier.store.store import open_store
from tests.commands import paraph, until
from tests.peers import enroll, genuine, in_background, references, stranger

# Rotates without end, so that a kill lands within a rotation and not in Python's start-up.
ROTATE_FOREVER = """
from paraph_cli.commands.keys import rotate
while True:
    rotate(prepare=False, as_json=True)
"""


class Load:
    def __init__(self, admin):
        self.admin = admin
        self.numbers = itertools.count()
        self.enrolled = []
        self.decided = Counter()

    def run_until_killed(self):
        with suppress(Fault):
            while True:
                user = enroll(self.admin, f"person {next(self.numbers)}").user
                self.enrolled.append(user)
                for probe in (genuine(5), stranger()):
                    outcome = self.admin.submit(user, probe).outcome
                    if outcome is Outcome.ERROR:
                        return
                    self.decided[user, outcome] += 1


def test_kills_during_enrollment_verification_and_rotation(tmp_path, length):
    chance, kills = random.Random(5), length(5, 200)
    with Sandbox(tmp_path, pad=False) as sandbox:
        load = Load(sandbox.admin())
        for _ in range(kills):
            rotation = subprocess.Popen(
                [sys.executable, "-uc", ROTATE_FOREVER],
                env={"PARAPH_HOME": str(tmp_path)},
                stdout=subprocess.PIPE,
            )
            assert rotation.stdout.readline()
            done = len(load.enrolled)
            with in_background(load.run_until_killed) as running:
                until(lambda: len(load.enrolled) > done or running.done())  # noqa: B023
                time.sleep(chance.uniform(0, 0.1))
                assert rotation.poll() is None
                rotation.kill()
                sandbox.kill("serve")
                rotation.communicate()
                running.result()
            sandbox.start("serve")
        assert paraph("keys", "rotate", home=tmp_path).returncode == 0
        check(load, tmp_path)
    print(f"\n{kills} kills of each process; {len(load.enrolled)} enrollments", end=" ")
    print(f"and {load.decided.total()} decisions acknowledged; none lost")


def check(load, home):
    admin = load.admin
    stored = {user.user: user for user in admin.users()}
    trail = list(admin.audit())
    assert set(load.enrolled) <= set(stored)
    assert sorted(record.user for record in trail if record.action == "enroll") == sorted(stored)
    audited = Counter((r.user, r.outcome) for r in trail if r.action == "verify-file")
    assert load.decided <= audited
    for name, user in stored.items():
        exported = admin.export(name)
        assert list(exported.references) == references()
        assert user.failures == audited[name, "reject"]
        assert len(exported.fingerprints) == audited[name, "accept"]
    assert admin.check_audit().intact
    with open_store(Places.find(home), Settings().verifier) as store, store.reading() as reading:
        assert reading.count(people.REFERENCES) == reading.count(people.ALIAS) == len(stored)
