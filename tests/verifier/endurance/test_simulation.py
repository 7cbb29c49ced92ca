"""Random admin work, disasters and wrong dates, against a plain model of what must hold.

Nothing acknowledged is lost, and nothing erased, revoked or expired comes back. Work that is killed
or meets a full disk runs in a real child process, and must have happened whole or not at all.
"""

import copy
import itertools
import os
import random
import resource
import signal
import traceback
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import pytest
import sqlalchemy as sa

from paraph.errors import Fault
from paraph_verifier.store import rotation
from paraph_verifier.store.clock import DAY_S
from paraph_verifier.store.keyfile import read_keys
from paraph_verifier.store.schema import records
from paraph_verifier.store.statements import PostgresStatements, Statements
from tests.stores import (
    FakeTime,
    behind_its_back,
    chain,
    damage,
    home_on,
    references_of,
    signatures,
)

USERS, KEY_NAMES = ["ada", "bo", "cy", "di", "ed"], ["front", "back"]
AUDIT_DAYS = 30
MARGIN_S = 900
DISK_STEPS = [
    (os, "fsync"),
    (os, "replace"),
    (os, "unlink"),
    (os, "link"),
    (sa.Connection, "commit"),
    (Statements, "commit"),
    (PostgresStatements, "commit"),
]


@dataclass
class Profile:
    first_signature: int
    consents: list
    expires_at: float | None
    fingerprints: set = field(default_factory=set)
    was_seen_expired: bool = False


@dataclass
class Model:
    people: dict = field(default_factory=dict)
    keys: dict = field(default_factory=dict)


class Simulation:
    """Each kind of work returns what to do to the store, and changes a copy of the model."""

    def __init__(self, home, fake, folder, seed):
        self.home, self.fake, self.folder = home, fake, folder
        self.chance = random.Random(seed)
        self.model = Model()
        self.numbers = itertools.count()
        self.backups = []
        self.former_keys, self.key_id = set(), None
        self.trail = {}  # the action and true time of each serial number
        self.done = Counter()

    def enroll(self, model):
        user, days = self.chance.choice(USERS), self.chance.choice([None, None, 2, 10])
        first, note = self.chance.randrange(4), f"form {next(self.numbers)}"
        expires_at = days and self.fake.true_s + days * DAY_S
        stored = self.home.users().get(user)
        if mode := "replace" if stored and not stored.expired else None:
            profile = model.people[user]
            profile.first_signature, profile.expires_at = first, expires_at or profile.expires_at
            profile.consents.append(note)
        else:
            model.people[user] = Profile(first, [note], expires_at)
        options = {"consent": note, "mode": mode or "new", "expires_in_days": days}
        return partial(self.home.enroll, user, first, **options)

    def accept(self, model):
        if user := self._anyone(model):
            model.people[user].fingerprints.add(fingerprint := self.chance.randbytes(8))
            return partial(self.home.remember, user, fingerprint)
        return None

    def erase(self, model):
        if user := self._anyone(model):
            del model.people[user]
            return partial(self.home.erase, user)
        return None

    def _anyone(self, model):
        return self.chance.choice(sorted(model.people)) if model.people else None

    def issue_or_revoke(self, model):
        name = self.chance.choice(KEY_NAMES)
        if model.keys.pop(name, None):
            return partial(self.home.revoke, name)
        number = self.chance.randrange(3)
        model.keys[name] = f"{name}{number}".ljust(40, "-").encode().hex()
        return partial(self.home.issue, name, number)

    def rotate(self, model):
        def work():
            rotation.prepare(self.home.store, self.home.key_file)
            rotation.rotate(self.home.store, self.home.key_file, "test")

        return work

    def back_up(self, model):
        file = self.folder / f"{self.chance.randrange(4)}.db"
        self.backups = sorted({*self.backups, file})
        return partial(self._back_up_whole, file)

    def _back_up_whole(self, file):
        assert self.home.back_up(file).summary.problem is None

    def restore(self, model):
        if files := [file for file in self.backups if file.exists()]:
            return partial(self.home.restore, self.chance.choice(files))
        return None

    def damage_and_restore(self):
        self._back_up_whole(file := self.folder / "last.db")
        rows = behind_its_back(self.home.store, records.select().order_by("kind", "name"))
        kind = self.chance.choice(sorted({row.kind for row in rows}))
        damage(self.home.store, kind, self.chance.choice(["flip", "remove"]))
        self.home.restore(file)

    def lose_the_store(self):
        self._back_up_whole(file := self.folder / "last.db")
        if self.home.url:
            behind_its_back(self.home.store, "DROP TABLE records, audit, alembic_version")
        self.home.stop()
        self.home.places.store.unlink(missing_ok=True)
        with pytest.raises(Fault, match="is gone"):
            self.home.open()
        self.home.restore(file)

    def run_on(self):
        self.home.run(self.fake, self.chance.choice([0.01, 0.5, 3]))

    def boot(self):
        """Nothing can tell how long a machine was off between two wrong dates, so it is not."""
        self.home.tidy()
        was_right = not self.fake.error_s
        self.home.stay_off(self.fake, self.chance.choice([0, 0.6, 5]) if was_right else 0)
        errors_s = [0] * 4 + [900 * DAY_S, -900 * DAY_S, -self.fake.true_s]
        self.fake.error_s = self.chance.choice(errors_s)
        self.home.tidy()

    def step(self):
        work = [self.enroll] * 5 + [self.accept] * 4 + [self.erase, self.issue_or_revoke] * 2
        work += [self.rotate, self.back_up, self.restore, self.restore]
        events = [self.run_on, self.boot] * 3 + [self.damage_and_restore, self.lose_the_store]
        chosen, started = self.chance.choice(work + events), self.fake.true_s
        self.done[chosen.__name__] += 1
        if chosen in events:
            chosen()
            self.check(self.model)
        elif action := chosen(changed := copy.deepcopy(self.model)):
            self._do(action, changed)
        self.check_keys_and_trail(started)

    def _do(self, action, changed):
        trouble = self.chance.choice([None] * 5 + [self._kill_midway] * 2 + [self._fill_the_disk])
        if trouble is None:
            action()
        elif not self._succeeds_in_a_child(action, trouble):
            self.done[trouble.__name__] += 1
            with suppress(AssertionError):
                self.check(changed)
                self.model = changed
            changed = self.model
        self.model = changed
        self.check(self.model)

    def _succeeds_in_a_child(self, action, trouble):
        self.home.stop()
        chance = random.Random(self.chance.random())
        if (pid := os.fork()) == 0:
            status = 2
            try:
                trouble(chance)
                action()
                status = 0
            except (Fault, OSError):
                status = 1
            except BaseException:
                resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
                traceback.print_exc()
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, -signal.SIGKILL) or (status, trouble) == (1, self._fill_the_disk)
        return status == 0

    def _kill_midway(self, chance):
        left = itertools.count(int(2 ** chance.uniform(0, 6.5)), -1)

        def deadly(function):
            def call(*arguments, **options):
                if next(left) == 1:
                    os.kill(os.getpid(), signal.SIGKILL)
                result = function(*arguments, **options)
                if next(left) == 1:
                    os.kill(os.getpid(), signal.SIGKILL)
                return result

            return call

        for owner, name in DISK_STEPS:
            setattr(owner, name, deadly(getattr(owner, name)))

    def _fill_the_disk(self, chance):
        room = chance.choice([0, 40_000, 100_000])
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))

    def check(self, model):
        users, now = self.home.users(), self.fake.true_s
        for name in model.people.keys() - users.keys():
            assert (model.people[name].expires_at or 2 * now) <= now + MARGIN_S, f"{name} is lost"
            del model.people[name]
        assert users.keys() == model.people.keys()
        for name, profile in model.people.items():
            user = users[name]
            assert references_of(self.home.store, name) == signatures(profile.first_signature)
            assert [consent.note for consent in user.consents] == profile.consents
            assert profile.fingerprints <= set(self.home.fingerprints(name))
            assert user.expired or not profile.was_seen_expired
            if not self.fake.error_s:
                assert user.expires_at == pytest.approx(profile.expires_at, abs=MARGIN_S)
                profile.was_seen_expired = user.expired
        stored = behind_its_back(self.home.store, records.select().filter_by(kind="peer-key"))
        assert sorted(row.name for row in stored) == sorted(model.keys.values())

    def check_keys_and_trail(self, started):
        with self.home.store.reading() as transaction:
            key_id = transaction.key_id
        assert key_id in read_keys(self.home.key_file).keys() - self.former_keys
        self.former_keys |= {self.key_id} - {key_id}
        self.key_id = key_id
        assert chain(self.home.store).intact
        stored = dict(
            map(tuple, behind_its_back(self.home.store, "SELECT serial, action FROM audit"))
        )
        for serial, (action, time) in list(self.trail.items()):
            if stored.get(serial) != action:
                assert self.fake.true_s - time > AUDIT_DAYS * DAY_S - MARGIN_S, (serial, action)
                del self.trail[serial]
        self.trail = {s: (action, started) for s, action in stored.items()} | self.trail
        assert not any(draft.stat().st_size for draft in self.folder.rglob("*draft*"))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_nothing_is_lost_and_nothing_comes_back(engine, request, tmp_path, monkeypatch, length):
    seed, steps = int(os.environ.get("PARAPH_SEED", 1)), length(150, 10_000)
    with home_on(engine, tmp_path / "home", request, f"audit_days = {AUDIT_DAYS}") as home:
        simulation = Simulation(home, FakeTime(monkeypatch), tmp_path, seed)
        for _ in range(steps):
            simulation.step()
    assert simulation.done["_kill_midway"]
    assert simulation.done["_fill_the_disk"]
    print(f"\n{steps} steps on {engine}: {dict(simulation.done)}")
