import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from paraph.errors import Fault
from paraph.messages.admin import ReadAudit
from paraph.scan import Scan
from paraph_verifier.retention import tidy
from paraph_verifier.roster import erase_person
from paraph_verifier.store import audit, reviews, rotation, schema
from paraph_verifier.store.keyfile import read_keys
from paraph_verifier.store.sealing import Tampered
from tests.commands import until
from tests.peers import references
from tests.stores import append, behind_its_back, chain, references_of

records = schema.records


def test_the_migrations_make_the_schema_that_the_code_expects(store):
    assert store.database.revision() == schema.REVISION
    with store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_references_come_back_exactly_after_reopening(store, home):
    with home.open() as again:
        assert references_of(again, "bo") == references(2)
        assert references_of(again, "cy") is None


def test_a_failed_transaction_leaves_nothing(store):
    def fail():
        with store.writing() as transaction:
            erase_person(transaction, "ada", "erase", None)
            raise Fault("power cut")

    with pytest.raises(Fault):
        fail()
    assert references_of(store, "ada") == references()
    assert chain(store).records == 2


@pytest.mark.parametrize("kind", ["person", "references"])
def test_swapped_records_do_not_open(store, kind):
    rows = behind_its_back(store, records.select().where(records.c.kind == kind))
    for row, other in zip(rows, reversed(rows), strict=True):
        update = records.update().where(records.c.name == row.name)
        behind_its_back(store, update.values(sealed=other.sealed))
    with pytest.raises(Tampered):
        references_of(store, "ada")


def test_any_flipped_bit_is_noticed(store):
    chance = random.Random(0)
    for row in (
        behind_its_back(store, records.select().where(records.c.kind.not_in(("alias", "calendar"))))
        * 3
    ):
        edited = bytearray(row.sealed)
        edited[chance.randrange(len(edited))] ^= 1 << chance.randrange(8)
        update = records.update().where(records.c.kind == row.kind, records.c.name == row.name)
        behind_its_back(store, update.values(sealed=bytes(edited)))
        with pytest.raises(Tampered):
            [references_of(store, user) for user in ("ada", "bo")]
        behind_its_back(store, update.values(sealed=row.sealed))


def test_a_removed_part_is_not_taken_for_an_empty_one(store):
    behind_its_back(store, records.delete().where(records.c.kind == "references"))
    with pytest.raises(Tampered):
        references_of(store, "ada")


def test_erasure_takes_all_of_one_persons_records_and_no_others(store):
    with store.writing() as transaction:
        for user in ("ada", "bo"):
            assert reviews.add(transaction, user, Scan(2, 2, bytes(4)), 0.0, days=1)
        erase_person(transaction, "ada", "erase", None)
        assert [info.user for info in reviews.waiting(transaction)] == ["bo"]
        assert [r.user for r in audit.read(transaction, ReadAudit(), None)] == [None, "bo", None]
    kinds = sorted(row.kind for row in behind_its_back(store, records.select()))
    assert kinds == [
        "alias",
        "calendar",
        "deleted",
        "person",
        "references",
        "review",
        "review-scan",
        "state",
    ]
    assert chain(store).intact


def test_a_scan_in_review_expires(store, home):
    with store.writing() as transaction:
        reviews.add(transaction, "ada", Scan(2, 2, bytes(4)), 0.0, days=1e-7)

    def is_gone():
        tidy(store, home.settings)
        return not behind_its_back(store, records.select().where(records.c.kind == "review-scan"))

    assert until(is_gone)


def test_writers_in_two_verifiers_make_one_chain(store, home):
    with home.open() as other, ThreadPoolExecutor(4) as pool:
        list(pool.map(append, [store, other] * 2, [15] * 4))
    assert (chain(store).intact, chain(store).records) == (True, 62)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit SET outcome = 'accept' WHERE serial = 4",
        "UPDATE audit SET time = 0 WHERE serial = 1",
        "DELETE FROM audit WHERE serial = 1",
        "DELETE FROM audit WHERE serial = 4",
        "DELETE FROM audit WHERE serial > 5",
        "DELETE FROM audit",
    ],
)
def test_an_edit_or_a_removal_breaks_the_chain_for_good(store, home, statement):
    append(store, 5)
    behind_its_back(store, sa.text(statement))
    tidy(store, home.settings)
    assert not chain(store).intact
    append(store, 1)
    assert not chain(store).intact


def test_the_chain_verifies_after_pruning_erasure_and_rotation(store, home):
    append(store, 10)
    head = chain(store).head
    with store.writing() as transaction:
        assert audit.prune(transaction, days=365, most=5) == 8
        erase_person(transaction, "ada", "erase", None)
    rotation.prepare(store, home.key_file)
    rotation.rotate(store, home.key_file, "test")
    assert (chain(store, head).intact, chain(store).records) == (True, 7)
    assert not chain(store, head[:-1] + "x").intact


def test_after_rotation_the_new_key_alone_opens_everything(store, home):
    (old_id,) = read_keys(home.key_file)
    rotation.prepare(store, home.key_file)
    done = rotation.rotate(store, home.key_file, "test")
    assert list(read_keys(home.key_file)) == [done.key_id] != [old_id]
    with home.open() as again:
        assert references_of(again, "ada") == references()
    done.retired[0].replace(home.key_file)
    with pytest.raises(Fault, match="does not hold"):
        home.open()
