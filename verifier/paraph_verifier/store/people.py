"""Profiles. A person's record names each of its parts, so that none can be swapped or left out.

A record of any kind whose name starts with a person's handle is that person's: erasure takes it,
and a restore moves it with them. A record that leads from another name to a person is an index.
"""

import os
from collections.abc import Sequence
from datetime import date
from typing import Any, TypeVar

import msgspec

from paraph.messages.admin import DatedConsent
from paraph.messages.people import Details
from paraph.scan import Scan, Specimen
from paraph.signature import Signature
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.store.clock import Expiry
from paraph_verifier.store.records import Kind, Transaction
from paraph_verifier.store.sealing import Tampered, derive

# An accept rewrites only the recent ones, which join the older ones a batch at a time.
MAX_RECENT_FINGERPRINTS = 64
MAX_OLDER_FINGERPRINTS = 2000

HANDLE_LENGTH = 32

Item = TypeVar("Item")


class Pin(msgspec.Struct, frozen=True):
    salt: bytes
    digest: bytes
    last_day: date

    def __repr__(self) -> str:
        return "<Pin>"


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
    consents: tuple[DatedConsent, ...] = ()  # schema 0001 kept only `consent`
    amended_serial: int = 0  # of two copies of a person, a restore keeps the one amended later
    scan_lockout: Lockout = Lockout()
    details: Details = Details()
    pin: Pin | None = None
    details_stamp: str = ""

    @property
    def is_enrolled(self) -> bool:
        """An admin may add a person before they have consented and signed."""
        return bool(self.consent)

    def lockout_for(self, *, scan: bool) -> Lockout:
        """Beside pen references, scans count apart: forged cheques must not shut a door."""
        return self.scan_lockout if scan and self.pen_references else self.lockout

    def set_lockout(self, lockout: Lockout, *, scan: bool) -> None:
        if scan and self.pen_references:
            self.scan_lockout = lockout
        else:
            self.lockout = lockout


class Alias(msgspec.Struct, frozen=True):
    """Leads to a person. Under a pseudonym, it is all that links the audit trail to them."""

    user: str


PERSON = Kind[Person]("person", Person)
ALIAS = Kind[Alias]("alias", Alias, lasting=True)
BADGE = Kind[Alias]("badge", Alias, lasting=True)
FORMER_HOLDER = Kind[Alias]("former-holder", Alias)  # named as the badge was
FORMER_BADGE = Kind[None]("former-badge", None)  # named by the handle and that name
REFERENCES = Kind[tuple[Specimen, ...]]("references", tuple[Specimen, ...], compressed=True)
REFRESHED = Kind[tuple[Signature, ...]]("refreshed", tuple[Signature, ...], compressed=True)
FINGERPRINTS = Kind[tuple[bytes, ...]]("fingerprints", tuple[bytes, ...])
OLDER_FINGERPRINTS = Kind[tuple[bytes, ...]]("older-fingerprints", tuple[bytes, ...])
PARTS: Sequence[Kind[Any]] = (REFERENCES, REFRESHED, FINGERPRINTS, OLDER_FINGERPRINTS)
INDEXES = (ALIAS, BADGE)


def index_entries(transaction: Transaction, person: Person) -> list[tuple[Kind[Alias], str]]:
    """The kind and name of each index record that leads to this person."""
    badges = [(BADGE, badge_name(transaction, badge)) for badge in person.details.badges]
    return [(ALIAS, person.pseudonym), *badges]


def badge_name(transaction: Transaction, badge: str) -> str:
    return derive(transaction.secret_for("badges"), badge.encode()).hex()[:HANDLE_LENGTH]


def handle(transaction: Transaction, user: str) -> str:
    """Stands for the id in the database, and starts the name of each of the person's records."""
    return derive(transaction.secret_for("handles"), user.encode()).hex()[:HANDLE_LENGTH]


def new_record_name(transaction: Transaction, user: str) -> str:
    return handle(transaction, user) + os.urandom(8).hex()


def find(transaction: Transaction, user: str) -> Person | None:
    return transaction.get(PERSON, handle(transaction, user))


def find_by_pseudonym(transaction: Transaction, pseudonym: str) -> Person | None:
    alias = transaction.get(ALIAS, pseudonym)
    person = find(transaction, alias.user) if alias else None
    return person if person and person.pseudonym == pseudonym else None


def new_pseudonym() -> str:
    return os.urandom(8).hex()


def consents(person: Person) -> tuple[DatedConsent, ...]:
    if not person.is_enrolled:
        return ()
    return person.consents or (DatedConsent(person.enrolled_at, person.consent, "new"),)


def create(transaction: Transaction, user: str, consent: str = "") -> Person:
    person = Person(user, new_pseudonym(), transaction.now, "")
    if consent:
        give_first_consent(transaction, person, consent)
    transaction.add(ALIAS, person.pseudonym, Alias(user))
    return person


def give_first_consent(transaction: Transaction, person: Person, consent: str) -> None:
    person.enrolled_at, person.consent = transaction.now, consent
    person.consents = (DatedConsent(transaction.now, consent, "new"),)


def save(transaction: Transaction, person: Person) -> None:
    first_look = transaction.moment.first_look(person.expiry) if person.expiry else None
    transaction.put(PERSON, handle(transaction, person.user), person, first_look)


def amend(transaction: Transaction, person: Person) -> None:
    """Save a change that an admin made. Its audit record must follow."""
    person.amended_serial = transaction.state.audit_head.serial + 1
    save(transaction, person)


def has_expired(transaction: Transaction, person: Person) -> bool:
    return person.expiry is not None and transaction.moment.has_passed(person.expiry)


def read_part(
    transaction: Transaction, person: Person, kind: Kind[tuple[Item, ...]]
) -> tuple[Item, ...]:
    name = person.parts.get(kind.name)
    return transaction.require(kind, name) if name else ()


def write_part(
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
    write_part(transaction, person, REFERENCES, items)


def set_refreshed(transaction: Transaction, person: Person, items: Sequence[Signature]) -> None:
    person.refreshed_references = len(items)
    write_part(transaction, person, REFRESHED, items)


def read_fingerprints(transaction: Transaction, person: Person) -> tuple[bytes, ...]:
    """The replay memory, oldest first."""
    older = read_part(transaction, person, OLDER_FINGERPRINTS)
    return older + read_part(transaction, person, FINGERPRINTS)


def add_fingerprints(
    transaction: Transaction, person: Person, new: Sequence[bytes], replacing: bytes | None = None
) -> None:
    recent = tuple(
        each for each in read_part(transaction, person, FINGERPRINTS) if each != replacing
    )
    if len(recent) >= MAX_RECENT_FINGERPRINTS:
        older = read_part(transaction, person, OLDER_FINGERPRINTS) + recent
        write_part(transaction, person, OLDER_FINGERPRINTS, older[-MAX_OLDER_FINGERPRINTS:])
        recent = ()
    write_part(transaction, person, FINGERPRINTS, (*recent, *new))


def drop_damaged_parts(transaction: Transaction, person: Person) -> None:
    for kind in PARTS:
        try:
            read_part(transaction, person, kind)
        except Tampered:
            write_part(transaction, person, kind, ())
    if REFERENCES.name not in person.parts:
        set_references(transaction, person, ())
    if REFRESHED.name not in person.parts:
        set_refreshed(transaction, person, ())


def erase(transaction: Transaction, user: str) -> str | None:
    """Remove all of a person's records, even damaged ones, and return their pseudonym."""
    name = handle(transaction, user)
    try:
        entries = index_entries(transaction, transaction.require(PERSON, name))
    except Tampered:
        entries = [
            (kind, found)
            for kind in INDEXES
            for found, content in transaction.scan(kind)
            if content == Alias(user)
        ]
    for kind, found in entries:
        transaction.delete(kind, found)
    for tie in transaction.names(FORMER_BADGE, name):
        transaction.delete(FORMER_HOLDER, tie[HANDLE_LENGTH:])
    for place in transaction.places(name):
        transaction.drop(place)
    return next((found for kind, found in entries if kind is ALIAS), None)


def exists(transaction: Transaction, user: str) -> bool:
    """Also where damage has left only a part of the profile."""
    return any(transaction.names(kind, handle(transaction, user)) for kind in (PERSON, *PARTS))


def has_references(transaction: Transaction, user: str) -> bool:
    return bool(transaction.names(REFERENCES, handle(transaction, user)))
