"""A person's badges, doors, days and PIN, kept so that no older copy of them can come back.

Each version has a random stamp, and a change marks the old stamp as deleted. So a restore knows
an outdated copy wherever it finds one, however far the trail has been pruned.
"""

import os
from datetime import date

from msgspec.structs import replace

from paraph.messages.people import Details
from paraph_verifier.store import people
from paraph_verifier.store.people import BADGE, Alias, Person, Pin
from paraph_verifier.store.records import DELETED, RecordPlace, Transaction

ACTIONS = ("change", "set-pin")  # in the audit trail


def badge_holder(transaction: Transaction, badge: str) -> Person | None:
    """The index only shows the way. The person's own record decides."""
    alias = transaction.get(BADGE, people.badge_name(transaction, badge))
    person = people.find(transaction, alias.user) if alias else None
    return person if person and badge in person.details.badges else None


def former_holder(transaction: Transaction, badge: str) -> Person | None:
    alias = transaction.get(people.FORMER_HOLDER, people.badge_name(transaction, badge))
    return people.find(transaction, alias.user) if alias else None


def is_withdrawn(transaction: Transaction, badge: str) -> bool:
    return transaction.was_deleted(RecordPlace(BADGE.name, people.badge_name(transaction, badge)))


def withdraw(transaction: Transaction, badge: str) -> None:
    transaction.delete(BADGE, people.badge_name(transaction, badge))


def stamp_place(person: Person) -> RecordPlace:
    return RecordPlace("details", person.details_stamp or person.pseudonym)


def is_outdated(transaction: Transaction, person: Person) -> bool:
    return transaction.was_deleted(stamp_place(person))


def change(transaction: Transaction, person: Person, details: Details, pin: Pin | None) -> None:
    """Set both, and keep the index in step. The person is yet to be saved."""
    before, after = set(person.details.badges), set(details.badges)
    for badge in before - after:
        # Within one import, the badge's next holder may have come first.
        if transaction.get(BADGE, people.badge_name(transaction, badge)) == Alias(person.user):
            withdraw(transaction, badge)
            name = people.badge_name(transaction, badge)
            transaction.put(people.FORMER_HOLDER, name, Alias(person.user))
            transaction.put(
                people.FORMER_BADGE, people.handle(transaction, person.user) + name, None
            )
    for badge in after - before:
        transaction.put(BADGE, people.badge_name(transaction, badge), Alias(person.user))
    transaction.put(DELETED, str(stamp_place(person)), None)
    person.details, person.pin, person.details_stamp = details, pin, os.urandom(8).hex()


def withhold(transaction: Transaction, person: Person) -> None:
    """For details that are known to have changed, when nobody knows how."""
    change(transaction, person, replace(person.details, badges=(), suspended=True), None)


def copy(source: Person, target: Person) -> None:
    target.details, target.pin = source.details, source.pin
    target.details_stamp = stamp_place(source).name


def stricter(one: Details, other: Details) -> Details:
    """What both allow."""
    doors = other.doors if one.doors is None else one.doors
    if doors is not None and other.doors is not None:
        doors = tuple(door for door in doors if door in other.doors)
    limited = [each for each in (one, other) if each.doors is not None]
    first_days: list[date] = [day for day in (one.first_day, other.first_day) if day]
    last_days: list[date] = [day for day in (one.last_day, other.last_day) if day]
    return Details(
        one.name or other.name,
        tuple(badge for badge in one.badges if badge in other.badges),
        doors,
        max(first_days, default=None),
        min(last_days, default=None),
        one.suspended or other.suspended,
        bool(limited) and all(each.doors_for_badges_only for each in limited),
        tuple(dict.fromkeys(one.withdrawn_badges + other.withdrawn_badges)),
        one.suspended_by_hand or other.suspended_by_hand,
        one.last_day_by_hand or other.last_day_by_hand,
    )
