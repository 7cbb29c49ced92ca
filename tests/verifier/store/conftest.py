"""Every test of the store runs on SQLite and on a real PostgreSQL."""

from typing import NamedTuple

import pytest

from paraph.places import Places
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.store import audit, people
from paraph_verifier.store.store import database_of, key_path, open_store
from tests.peers import references


class Home(NamedTuple):
    places: Places
    settings: VerifierSettings

    def open(self):
        return open_store(self.places, self.settings, create=True)

    def database(self):
        return database_of(self.places, self.settings)

    @property
    def key_file(self):
        return key_path(self.places)


def _home(request, tmp_path_factory):
    on_postgres = request.param == "postgresql"
    url = request.getfixturevalue("postgres").new_database() if on_postgres else None
    return Home(Places.find(tmp_path_factory.mktemp("store")), VerifierSettings(database=url))


home = pytest.fixture(_home, params=["sqlite", "postgresql"], name="home")
other_home = pytest.fixture(_home, params=["sqlite", "postgresql"], name="other_home")


@pytest.fixture
def store(home):
    """Holds ada and bo, and an audit record for each."""
    with home.open() as store:
        for writer, user in enumerate(["ada", "bo"], 1):
            with store.writing() as transaction:
                person = people.create(transaction, user, "form")
                people.set_references(transaction, person, references(writer))
                people.save(transaction, person)
                audit.append(transaction, audit.Entry("enroll", person.pseudonym, score=-0.0))
        yield store
