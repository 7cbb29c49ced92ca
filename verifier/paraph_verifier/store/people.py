"""Profiles. A person's record names each of its parts, so that none can be swapped or left out."""

import os
from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec

from paraph.scan import Scan, Specimen
from paraph.signature import Signature
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.store.clock import Expiry
from paraph_verifier.store.records import Kind, Transaction
from paraph_verifier.store.sealing import Tampered, derive

# An accept rewrites only the recent ones, which join the older ones a batch at a time.
MAX_RECENT_FINGERPRINTS = 64
MAX_OLDER_FINGERPRINTS = 2000

Item = TypeVar("Item")


class Person(msgspec.Struct):
    user: str
    pseudonym: str
    enrolled_at: float
    consent: str
    expiry: Expiry | None = None
    lockout: Lockout = Lockout()
    pen_references: int = 0
    scan_references: int = 0
    refreshed_references: int = 0
    parts: dict[str, str] = {}  # record names, by kind


class Alias(msgspec.Struct, frozen=True):
    """All that links the audit trail to a person."""

    user: str


PERSON = Kind[Person]("person", Person)
ALIAS = Kind[Alias]("alias", Alias)
REFERENCES = Kind[tuple[Specimen, ...]]("references", tuple[Specimen, ...], compressed=True)
REFRESHED = Kind[tuple[Signature, ...]]("refreshed", tuple[Signature, ...], compressed=True)
FINGERPRINTS = Kind[tuple[bytes, ...]]("fingerprints", tuple[bytes, ...])
OLDER_FINGERPRINTS = Kind[tuple[bytes, ...]]("older-fingerprints", tuple[bytes, ...])
_PARTS: Sequence[Kind[Any]] = (REFERENCES, REFRESHED, FINGERPRINTS, OLDER_FINGERPRINTS)


def handle(transaction: Transaction, user: str) -> str:
    """Stands for the id in the database, and starts the name of each of the person's records."""
    return derive(transaction.secret_for("handles"), user.encode())[:16].hex()


def new_record_name(transaction: Transaction, user: str) -> str:
    return handle(transaction, user) + os.urandom(8).hex()


def find(transaction: Transaction, user: str) -> Person | None:
    return transaction.get(PERSON, handle(transaction, user))


def create(transaction: Transaction, user: str, consent: str) -> Person:
    person = Person(user, os.urandom(8).hex(), transaction.now, consent)
    transaction.add(ALIAS, person.pseudonym, Alias(user))
    return person


def save(transaction: Transaction, person: Person) -> None:
    expires_at = person.expiry.at if person.expiry else None
    transaction.put(PERSON, handle(transaction, person.user), person, expires_at)


def has_expired(transaction: Transaction, person: Person) -> bool:
    return person.expiry is not None and transaction.now >= person.expiry.at


def read_part(
    transaction: Transaction, person: Person, kind: Kind[tuple[Item, ...]]
) -> tuple[Item, ...]:
    name = person.parts.get(kind.name)
    return transaction.require(kind, name) if name else ()


def _write_part(
    transaction: Transaction, person: Person, kind: Kind[tuple[Item, ...]], items: Sequence[Item]
) -> None:
    if old_name := person.parts.pop(kind.name, None):
        transaction.delete(kind, old_name)
    if items:
        person.parts[kind.name] = name = new_record_name(transaction, person.user)
        transaction.add(kind, name, tuple(items))


def set_references(transaction: Transaction, person: Person, items: Sequence[Specimen]) -> None:
    person.scan_references = sum(isinstance(item, Scan) for item in items)
    person.pen_references = len(items) - person.scan_references
    _write_part(transaction, person, REFERENCES, items)


def set_refreshed(transaction: Transaction, person: Person, items: Sequence[Signature]) -> None:
    person.refreshed_references = len(items)
    _write_part(transaction, person, REFRESHED, items)


def read_fingerprints(transaction: Transaction, person: Person) -> tuple[bytes, ...]:
    """The replay memory, oldest first."""
    older = read_part(transaction, person, OLDER_FINGERPRINTS)
    return older + read_part(transaction, person, FINGERPRINTS)


def add_fingerprints(transaction: Transaction, person: Person, new: Sequence[bytes]) -> None:
    recent = (*read_part(transaction, person, FINGERPRINTS), *new)
    if len(recent) > MAX_RECENT_FINGERPRINTS:
        older = read_part(transaction, person, OLDER_FINGERPRINTS) + recent
        _write_part(transaction, person, OLDER_FINGERPRINTS, older[-MAX_OLDER_FINGERPRINTS:])
        recent = ()
    _write_part(transaction, person, FINGERPRINTS, recent)


def erase(transaction: Transaction, user: str) -> str | None:
    """Remove a profile, even a damaged one, and return the pseudonym that it had."""
    name = handle(transaction, user)
    try:
        pseudonym: str | None = transaction.require(PERSON, name).pseudonym
    except Tampered:
        aliases = transaction.scan(ALIAS)
        pseudonym = next((found for found, alias in aliases if alias == Alias(user)), None)
    if pseudonym:
        transaction.delete(ALIAS, pseudonym)
    for kind in (PERSON, *_PARTS):
        for found in transaction.names(kind, name):
            transaction.delete(kind, found)
    return pseudonym


def exists(transaction: Transaction, user: str) -> bool:
    return bool(transaction.names(PERSON, handle(transaction, user)))
