"""A store in this process, under a machine whose date and running time a test controls."""

import time
from contextlib import contextmanager

import sqlalchemy as sa

from paraph.messages import admin as m
from paraph.messages.base import Role
from paraph.places import Places
from paraph.settings import load_settings
from paraph_verifier.keyring import Keyring
from paraph_verifier.registrar import Registrar
from paraph_verifier.retention import tidy
from paraph_verifier.roster import Roster
from paraph_verifier.store import audit, clock, people
from paraph_verifier.store.backup import back_up
from paraph_verifier.store.clock import DAY_S
from paraph_verifier.store.restore import RestoreRequest, restore
from paraph_verifier.store.schema import records
from paraph_verifier.store.store import key_path, open_store
from tests.peers import genuine


class FakeTime:
    """Stands in for the `time` module of the store's clock. `true_s` is the real date."""

    CLOCK_BOOTTIME = time.CLOCK_BOOTTIME

    def __init__(self, monkeypatch):
        self.true_s, self.running_s, self.error_s = 2_000_000_000.0, 0.0, 0.0
        monkeypatch.setattr(clock, "time", self)

    def time(self):
        return self.true_s + self.error_s

    def clock_gettime(self, _):
        self.running_s += 1e-3
        self.true_s += 1e-3
        return self.running_s

    def lose_date(self):
        self.error_s = -self.true_s


class Home:
    """One verifier's folder, with what an admin can do there."""

    def __init__(self, folder, database=None, settings=""):
        self.folder, self.url = folder, database
        self.places = Places.find(folder)
        self.key_file = key_path(self.places)
        self._store = None
        folder.mkdir(exist_ok=True)
        if database or settings:
            line = f"database = '{database}'\n" if database else ""
            self.places.settings.write_text(f"[verifier]\n{line}{settings}")

    @property
    def settings(self):
        return load_settings(self.places).verifier

    def open(self):
        return open_store(self.places, self.settings, create=True)

    @property
    def store(self):
        self._store = self._store or self.open()
        return self._store

    def stop(self):
        if self._store:
            self._store.database.close()
        self._store = None

    @property
    def roster(self):
        return Roster(self.store, self.settings, lambda: None)

    def enroll(self, user, first=0, *, specimens=None, consent="form", **options):
        specimens = specimens or signatures(first)
        registrar = Registrar(self.store, None, self.settings)
        request = m.Enroll(user, consent, tuple(specimens), **options)
        return registrar.commit(registrar.open(request, "test"), specimens, None)

    def users(self):
        return {user.user: user for user in self.roster.list_users(m.ListUsers(), "test").users}

    def erase(self, user):
        self.roster.erase(m.Erase(user), "test")

    def issue(self, name, number=0):
        key = f"{name}{number}".ljust(40, "-")
        Keyring(self.store).issue(m.IssueKey(name, Role.ADMIN, key), "test")
        return key.encode()

    def revoke(self, name):
        Keyring(self.store).revoke(m.RevokeKey(name), "test")

    def key_names(self):
        return [key.name for key in Keyring(self.store).listed(m.ListKeys(), "test").keys]

    def remember(self, user, fingerprint):
        """What an accept writes."""
        with self.store.writing() as transaction:
            person = people.find(transaction, user)
            people.add_fingerprints(transaction, person, [fingerprint])
            people.save(transaction, person)
            audit.append(transaction, audit.Entry("verify", person.pseudonym, "accept"))

    def fingerprints(self, user):
        with self.store.reading() as transaction:
            return people.read_fingerprints(transaction, people.find(transaction, user))

    def trail(self, **filters):
        with self.store.reading() as transaction:
            return audit.read(transaction, m.ReadAudit(**filters), None)

    def tidy(self):
        tidy(self.store, self.settings)

    def run(self, fake, days):
        self.tidy()
        fake.true_s += days * DAY_S
        fake.running_s += days * DAY_S
        self.tidy()

    def stay_off(self, fake, days):
        self.stop()
        fake.true_s += days * DAY_S

    def back_up(self, file, with_key=False):
        return back_up(self.places, load_settings(self.places), file, "test", with_key=with_key)

    def restore(self, file, **options):
        self.stop()
        return restore(self.places, RestoreRequest(file, "test", **options))


@contextmanager
def home_on(engine, folder, request, settings=""):
    url = request.getfixturevalue("postgres").new_database() if engine == "postgresql" else None
    home = Home(folder, url, settings)
    try:
        yield home
    finally:
        home.stop()


def signatures(first=0):
    """Synthetic."""
    return [genuine(first + number) for number in range(3)]


def references_of(store, user):
    with store.reading() as transaction:
        person = people.find(transaction, user)
        return person and list(people.read_part(transaction, person, people.REFERENCES))


def behind_its_back(store, statement):
    with store.database.writing() as connection:
        result = connection.execute(sa.text(statement) if isinstance(statement, str) else statement)
        return result.all() if result.returns_rows else None


def damage(store, kind, how="flip", name=None):
    """Flip a bit in, or remove, every record of a kind."""
    for row in behind_its_back(store, records.select().filter_by(kind=kind)):
        if name in (None, row.name):
            flipped = row.sealed[:-1] + bytes([row.sealed[-1] ^ 1])
            change = records.update().values(sealed=flipped) if how == "flip" else records.delete()
            behind_its_back(store, change.filter_by(kind=kind, name=row.name))


def chain(store, earlier_head=None):
    with store.reading() as transaction:
        return audit.check(transaction, earlier_head)


def append(store, count):
    for number in range(count):
        with store.writing() as transaction:
            audit.append(transaction, audit.Entry("verify", score=number / 7, reference="é'\""))
