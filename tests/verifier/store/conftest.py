"""Every test of the store runs on SQLite and on a real PostgreSQL."""

import pytest

from paraph_verifier.store import audit, people
from tests.peers import references
from tests.stores import FakeTime, home_on


def _home(request, tmp_path_factory):
    with home_on(request.param, tmp_path_factory.mktemp("store"), request) as home:
        yield home


home = pytest.fixture(_home, params=["sqlite", "postgresql"], name="home")
other_home = pytest.fixture(_home, params=["sqlite", "postgresql"], name="other_home")


@pytest.fixture
def fake(monkeypatch):
    return FakeTime(monkeypatch)


@pytest.fixture
def store(home):
    """Holds ada and bo, and an audit record for each."""
    for writer, user in enumerate(["ada", "bo"], 1):
        with home.store.writing() as transaction:
            person = people.create(transaction, user, "form")
            people.set_references(transaction, person, references(writer))
            people.save(transaction, person)
            audit.append(transaction, audit.Entry("enroll", person.pseudonym, score=-0.0))
    return home.store
