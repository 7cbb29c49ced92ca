"""Tries that are counted but not yet in the audit trail. Even after a crash they get there."""

import msgspec

from paraph.messages.client import MAX_TIMEOUT_S
from paraph_verifier.store import audit
from paraph_verifier.store.clock import DAY_S, Expiry
from paraph_verifier.store.records import Kind, Transaction

ABANDONED_S = MAX_TIMEOUT_S + 60


class OpenTry(msgspec.Struct, frozen=True):
    expiry: Expiry
    entry: audit.Entry


OPEN_TRY = Kind[OpenTry]("open-try", OpenTry)


def add(transaction: Transaction, attempt: str, entry: audit.Entry) -> None:
    expiry = transaction.moment.expiry_after(ABANDONED_S / DAY_S)
    first_look = transaction.moment.first_look(expiry)
    transaction.put(OPEN_TRY, attempt, OpenTry(expiry, entry), first_look)


def remove(transaction: Transaction, attempt: str) -> None:
    transaction.delete(OPEN_TRY, attempt)


def expire(transaction: Transaction, attempt: str, abandoned: OpenTry) -> None:
    remove(transaction, attempt)
    audit.append(transaction, abandoned.entry)
