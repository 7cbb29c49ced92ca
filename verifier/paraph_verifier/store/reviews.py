"""Uncertain scans that wait for a person's verdict."""

import msgspec

from paraph.messages.admin import ReviewInfo
from paraph.scan import Scan
from paraph_verifier.store import people
from paraph_verifier.store.clock import Expiry
from paraph_verifier.store.records import Kind, Transaction

MAX_REVIEWS_PER_PERSON = 100


class Waiting(msgspec.Struct, frozen=True):
    user: str
    time: float
    score: float
    expiry: Expiry
    reference: str | None = None
    fingerprint: bytes = b""  # schema 0001 kept none
    pass_mark: float | None = None


REVIEW = Kind[Waiting]("review", Waiting)
REVIEW_SCAN = Kind[Scan]("review-scan", Scan, compressed=True)


def names_for(transaction: Transaction, user: str) -> list[str]:
    return transaction.names(REVIEW, people.handle(transaction, user))


def add(
    transaction: Transaction,
    user: str,
    scan: Scan,
    score: float,
    days: float,
    reference: str | None = None,
    fingerprint: bytes = b"",
    pass_mark: float | None = None,
) -> str | None:
    """The review's name, or None if this person's queue is full."""
    if len(names_for(transaction, user)) >= MAX_REVIEWS_PER_PERSON:
        return None
    name = people.new_record_name(transaction, user)
    expiry = transaction.moment.expiry_after(days)
    waiting = Waiting(user, transaction.now, score, expiry, reference, fingerprint, pass_mark)
    transaction.put(REVIEW, name, waiting, transaction.moment.first_look(expiry))
    transaction.add(REVIEW_SCAN, name, scan)
    return name


def fingerprints(transaction: Transaction, user: str) -> dict[str, bytes]:
    """Of the scans that wait for this person, by their review's name."""
    found = ((name, transaction.require(REVIEW, name)) for name in names_for(transaction, user))
    return {name: each.fingerprint for name, each in found if _info(transaction, name, each)}


def find(transaction: Transaction, name: str) -> ReviewInfo | None:
    return _info(transaction, name, transaction.get(REVIEW, name) if name.isalnum() else None)


def waiting(transaction: Transaction) -> list[ReviewInfo]:
    found = (_info(transaction, name, review) for name, review in transaction.scan(REVIEW))
    return sorted(filter(None, found), key=lambda info: info.time)


def _info(transaction: Transaction, name: str, review: Waiting | None) -> ReviewInfo | None:
    if review is None or transaction.moment.has_passed(review.expiry):
        return None
    expires_at = transaction.moment.date_of(review.expiry)
    return ReviewInfo(
        name, review.user, review.time, expires_at, review.score, review.reference, review.pass_mark
    )


def incomplete(transaction: Transaction) -> set[str]:
    """The names that have a review without its scan, or a scan without its review."""
    return set(transaction.names(REVIEW)) ^ set(transaction.names(REVIEW_SCAN))


def remove(transaction: Transaction, name: str) -> None:
    transaction.delete(REVIEW, name)
    transaction.delete(REVIEW_SCAN, name)
