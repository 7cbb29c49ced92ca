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


REVIEW = Kind[Waiting]("review", Waiting)
REVIEW_SCAN = Kind[Scan]("review-scan", Scan, compressed=True)


def names_for(transaction: Transaction, user: str) -> list[str]:
    return transaction.names(REVIEW, people.handle(transaction, user))


def add(transaction: Transaction, user: str, scan: Scan, score: float, days: float) -> bool:
    """False if this person's queue is full."""
    if len(names_for(transaction, user)) >= MAX_REVIEWS_PER_PERSON:
        return False
    name = people.new_record_name(transaction, user)
    expiry = transaction.moment.expiry_after(days)
    waiting = Waiting(user, transaction.now, score, expiry)
    transaction.put(REVIEW, name, waiting, transaction.moment.first_look(expiry))
    transaction.add(REVIEW_SCAN, name, scan)
    return True


def find(transaction: Transaction, name: str) -> ReviewInfo | None:
    return _info(transaction, name, transaction.get(REVIEW, name) if name.isalnum() else None)


def waiting(transaction: Transaction) -> list[ReviewInfo]:
    found = (_info(transaction, name, review) for name, review in transaction.scan(REVIEW))
    return sorted(filter(None, found), key=lambda info: info.time)


def _info(transaction: Transaction, name: str, review: Waiting | None) -> ReviewInfo | None:
    if review is None or transaction.moment.has_passed(review.expiry):
        return None
    expires_at = transaction.moment.date_of(review.expiry)
    return ReviewInfo(name, review.user, review.time, expires_at, review.score)


def incomplete(transaction: Transaction) -> set[str]:
    """The names that have a review without its scan, or a scan without its review."""
    return set(transaction.names(REVIEW)) ^ set(transaction.names(REVIEW_SCAN))


def remove(transaction: Transaction, name: str) -> None:
    transaction.delete(REVIEW, name)
    transaction.delete(REVIEW_SCAN, name)
