"""Whether a store is whole: every record opens, and every record that another names is there."""

from typing import NamedTuple

import sqlalchemy as sa

from paraph_verifier.store import audit, people, reviews
from paraph_verifier.store.records import CALENDAR, RecordPlace, Transaction
from paraph_verifier.store.schema import records
from paraph_verifier.store.sealing import KeyMissing, Tampered


class Summary(NamedTuple):
    users: int
    audit_records: int
    key_ids: list[str]
    problem: str | None


def examine(transaction: Transaction) -> Summary:
    chain = audit.check(transaction)
    problem = chain.problem
    if damaged := damaged_places(transaction):
        problem = f"{len(damaged)} of its records do not open"
    elif missing := _count_missing(transaction):
        problem = f"{missing} of its records are missing"
    return Summary(transaction.count(people.PERSON), chain.records, key_ids(transaction), problem)


def key_ids(transaction: Transaction) -> list[str]:
    """Those in use, the current one last."""
    used = transaction.connection.scalars(sa.select(records.c.key_id).distinct())
    return sorted(used, key=lambda name: name == transaction.key_id)


def damaged_places(transaction: Transaction) -> list[RecordPlace]:
    damaged = []
    query = sa.select(records.c.kind, records.c.name, records.c.key_id, records.c.sealed)
    for row in transaction.connection.execute(query.execution_options(yield_per=100)):
        place = RecordPlace(row.kind, row.name)
        try:
            transaction.sealer.open(row.key_id, str(place), row.sealed)
        except (Tampered, KeyMissing):
            damaged.append(place)
    return damaged


def named_places(transaction: Transaction, person: people.Person) -> list[RecordPlace]:
    entries = people.index_entries(transaction, person)
    indexes = [RecordPlace(kind.name, name) for kind, name in entries]
    return [*indexes, *map(RecordPlace._make, person.parts.items())]


def unclaimed_places(transaction: Transaction) -> tuple[set[RecordPlace], set[RecordPlace]]:
    """The parts and index records that no person names, and those that are named but absent."""
    named = {
        place
        for _, person in transaction.scan(people.PERSON)
        if person
        for place in named_places(transaction, person)
    }
    kinds = (*people.PARTS, *people.INDEXES)
    present = {RecordPlace(kind.name, name) for kind in kinds for name in transaction.names(kind)}
    return present - named, named - present


def _count_missing(transaction: Transaction) -> int:
    unclaimed, absent = unclaimed_places(transaction)
    lost_people = sum(place.kind == people.ALIAS.name for place in unclaimed)
    has_calendar = transaction.has(RecordPlace(CALENDAR.name, ""))
    return lost_people + len(absent) + len(reviews.incomplete(transaction)) + (not has_calendar)
