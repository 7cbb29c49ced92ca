"""Erasing what has outlived its time: profiles, scans in review, sales and audit records."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paraph.settings.verifier import VerifierSettings
from paraph_verifier.roster import expire_person
from paraph_verifier.store import audit, open_tries, people, reviews, sales
from paraph_verifier.store.records import Kind, RecordPlace, Transaction
from paraph_verifier.store.sealing import Tampered
from paraph_verifier.store.store import Store

BATCH = 50  # doors wait while one batch is erased


def _expire_person(transaction: Transaction, name: str, person: people.Person) -> None:
    expire_person(transaction, person.user, None)


def _expire_review(transaction: Transaction, name: str, review: reviews.Waiting) -> None:
    reviews.remove(transaction, name)
    person = people.find(transaction, review.user)
    audit.append(
        transaction, audit.Entry("review", person.pseudonym if person else None, "timeout")
    )


# The kinds whose content has an `expiry`, and how each is erased.
EXPIRING: dict[Kind[Any], Callable[[Transaction, str, Any], None]] = {
    people.PERSON: _expire_person,
    reviews.REVIEW: _expire_review,
    sales.SALE: sales.expire,
    sales.INK: sales.expire_ink,
    open_tries.OPEN_TRY: open_tries.expire,
}


def tidy(store: Store, settings: VerifierSettings) -> None:
    with store.reading() as transaction:
        due = transaction.due()
    for start in range(0, len(due), BATCH):
        with store.writing() as transaction:
            for place in due[start : start + BATCH]:
                with suppress(Tampered):
                    _expire(transaction, place)
    # Not last: the first write to an emptied journal is slow, and should not be a door's.
    store.database.scrub()
    limits = settings.audit_days, settings.audit_records
    with store.writing() as transaction:  # this also saves the store's clock
        is_overdue = audit.is_overdue(transaction, *limits)
    while is_overdue:
        with store.writing() as transaction:
            is_overdue = audit.prune(transaction, *limits) == audit.BATCH


def _expire(transaction: Transaction, place: RecordPlace) -> None:
    for kind, erase in EXPIRING.items():
        content = transaction.get(kind, place.name) if kind.name == place.kind else None
        if content is None or content.expiry is None:
            continue
        if transaction.moment.allows_erasure(content.expiry):
            erase(transaction, place.name, content)
        else:  # the date has moved since it was written
            transaction.put(
                kind, place.name, content, transaction.moment.first_look(content.expiry)
            )
