"""What goes to the database past SQLAlchemy."""

import psycopg
import pytest

from paraph.errors import Fault
from paraph.messages.admin import MAX_PAGE, ReadAudit
from paraph_verifier.roster import erase_person
from paraph_verifier.store import audit, people
from tests.stores import Home, chain

TEXTS = ["'); DELETE FROM audit; --", "\\'; \\", "? %b %s %(a)s $1", '"', "名前 😀", ""]
SCORES = [0.1 + 0.2, -1000.0, 5e-324, 1.7e308, 3.0, -1e-7]


def test_text_stays_text_and_numbers_keep_every_bit(store):
    with store.writing() as transaction:
        for text, score in zip(TEXTS, SCORES, strict=True):
            audit.append(transaction, audit.Entry("verify", score=score, reference=text))
    with store.reading() as transaction:
        found = audit.read(transaction, ReadAudit(action="verify"), None)
    assert [(each.reference, each.score) for each in found] == list(zip(TEXTS, SCORES, strict=True))
    assert chain(store).intact


def test_a_write_that_fails_undoes_its_whole_transaction(store):
    def add_an_alias_twice():
        with store.writing() as transaction:
            people.save(transaction, person := people.create(transaction, "cy", "form"))
            transaction.add(people.ALIAS, person.pseudonym, people.Alias("cy"))

    with pytest.raises(Fault, match=r"(?i)unique"):
        add_an_alias_twice()
    with store.reading() as transaction:
        assert people.find(transaction, "cy") is None


def test_someone_who_is_erased_during_an_export_is_not_named_on_its_later_pages(store):
    with store.writing() as transaction:
        pseudonym = people.find(transaction, "ada").pseudonym
        for _ in range(2 * MAX_PAGE):
            audit.append(transaction, audit.Entry("verify", pseudonym))

    def users_after(serial):
        with store.reading() as transaction:
            return {each.user for each in audit.read(transaction, ReadAudit(after=serial), None)}

    assert users_after(2) == {"ada"}
    with store.writing() as transaction:
        erase_person(transaction, "ada", "erase", None)
    assert users_after(2 + MAX_PAGE) == {None}


def test_connections_that_broke_in_the_pool_are_replaced_and_one_in_use_is_a_fault(
    postgres, tmp_path
):
    def cut_connections():
        with psycopg.connect(url) as connection:
            connection.execute(
                "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )

    def append(meanwhile):
        with home.store.writing() as transaction:
            audit.append(transaction, audit.Entry("verify"))
            meanwhile()

    home = Home(tmp_path, url := postgres.new_database())
    with home.store.reading(), home.store.reading():
        pass
    cut_connections()
    append(lambda: None)
    with pytest.raises(Fault, match="failed"):
        append(cut_connections)
    assert chain(home.store).records == 1
    home.stop()
