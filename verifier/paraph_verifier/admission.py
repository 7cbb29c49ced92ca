"""Who holds a badge, whether they may pass a door today, and their PIN."""

import hashlib
import hmac
import secrets
from datetime import date
from typing import NamedTuple

from paraph.badges import canonical
from paraph.reasons import Reason
from paraph_verifier.store import details
from paraph_verifier.store.clock import EARLIEST_DATE
from paraph_verifier.store.people import Person, Pin
from paraph_verifier.store.records import Transaction

PIN_DIGITS = 6
_SALT_BYTES = 16
_NO_PIN = Pin(bytes(_SALT_BYTES), b"", date.min)


class Holder(NamedTuple):
    user: str
    name: str


def holder(transaction: Transaction, badge: str, listed_as: str | None = None) -> Holder | None:
    """`listed_as` is the id that a door's old badge list gives. It holds until a withdrawal."""
    badge = canonical(badge)
    person = details.badge_holder(transaction, badge)
    if listed_as is None or (person and person.user == listed_as):
        return Holder(person.user, person.details.name) if person else None
    return None if details.is_withdrawn(transaction, badge) else Holder(listed_as, "")


def bar(
    transaction: Transaction, person: Person, door: str | None, *, by_badge: bool
) -> Reason | None:
    """Why this person may not pass now, however well they sign."""
    own = person.details
    if own.suspended:
        return Reason.SUSPENDED
    if own.last_day and transaction.moment.latest_day() > own.last_day:
        return Reason.LEFT
    if own.first_day and transaction.moment.earliest_day() < own.first_day:
        return Reason.NOT_STARTED
    if own.doors is None or door is None or (own.doors_for_badges_only and not by_badge):
        return None
    return None if door in own.doors else Reason.WRONG_DOOR


def valid_pin(transaction: Transaction, person: Person | None) -> Pin | None:
    """A machine that has lost the date cannot tell that a PIN has ended, so it takes none."""
    pin = person.pin if person and transaction.machine_date >= EARLIEST_DATE else None
    return pin if pin and transaction.moment.latest_day() <= pin.last_day else None


def pin_matches(pin: Pin | None, typed: str) -> bool:
    """Slow, and as slow without a PIN. Call it outside any writing transaction."""
    pin = pin or _NO_PIN
    return hmac.compare_digest(_digest(typed, pin.salt), pin.digest)


def new_pin(last_day: date) -> tuple[str, Pin]:
    """The digits, and what is stored of them."""
    digits = f"{secrets.randbelow(10**PIN_DIGITS):0{PIN_DIGITS}}"
    salt = secrets.token_bytes(_SALT_BYTES)
    return digits, Pin(salt, _digest(digits, salt), last_day)


def _digest(typed: str, salt: bytes) -> bytes:
    return hashlib.scrypt(typed.encode(errors="replace"), salt=salt, n=2**14, r=8, p=1, dklen=32)
