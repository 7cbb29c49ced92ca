"""Erasing what has outlived its time: profiles, scans in review and audit records."""

from contextlib import suppress

from paraph.settings.verifier import VerifierSettings
from paraph_verifier.roster import erase_person
from paraph_verifier.store import audit, people, reviews
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.sealing import Tampered
from paraph_verifier.store.store import Store

BATCH = 50  # doors wait while one batch is erased


def tidy(store: Store, settings: VerifierSettings) -> None:
    with store.reading() as transaction:
        due = transaction.expired()
    for start in range(0, len(due), BATCH):
        with store.writing() as transaction:
            for kind, name in due[start : start + BATCH]:
                with suppress(Tampered):
                    _expire(transaction, kind, name)
    # Not last: the first write to an emptied journal is slow, and should not be a door's.
    store.database.scrub()
    pruned = audit.BATCH
    while pruned == audit.BATCH:
        with store.writing() as transaction:
            pruned = audit.prune(transaction, settings.audit_days, settings.audit_records)


def _expire(transaction: Transaction, kind: str, name: str) -> None:
    now, clock_s = transaction.now, transaction.clock_s
    if kind == people.PERSON.name:
        person = transaction.get(people.PERSON, name)
        if person and person.expiry and person.expiry.allows_erasure(now, clock_s):
            erase_person(transaction, person.user, "expire", None)
    else:
        review = transaction.get(reviews.REVIEW, name)
        if review and review.expiry.allows_erasure(now, clock_s):
            reviews.remove(transaction, name)
