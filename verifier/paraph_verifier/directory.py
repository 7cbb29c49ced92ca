"""Finding people by name or state. Records are encrypted, so the index is kept in memory.

Every change to a person leaves an audit record, so the trail says whom to read again, whichever
verifier made the change.
"""

import math
import threading
import unicodedata
from bisect import bisect_left, insort
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter

import msgspec

from paraph.badges import canonical
from paraph.messages.admin import FindPeople
from paraph.messages.people import Details, PersonState
from paraph.settings.verifier import LockoutSettings
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.store import details, people, usage
from paraph_verifier.store.people import Person
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.sealing import Tampered

BATCH = 2000
MOST_READ_SINGLY = 10_000
_ORDER = attrgetter("text", "pseudonym")
# Letters that Unicode does not take apart into a base and an accent.
_PLAIN = str.maketrans(
    dict(zip("øłđðħı", "olddhi", strict=True)) | {"æ": "ae", "œ": "oe", "\u2019": "'"}
)


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold()
    return "".join(each for each in letters if not unicodedata.combining(each)).translate(_PLAIN)


class Listing(msgspec.Struct, frozen=True, gc=False):
    """`text` is what is searched, and what lists are sorted by."""

    text: str
    user: str
    pseudonym: str
    details: Details
    is_enrolled: bool
    expires_at: float
    lockout: Lockout | None

    @classmethod
    def of(cls, transaction: Transaction, person: Person) -> "Listing":
        moment, expiry = transaction.moment, person.expiry
        expires_at = moment.date_of(expiry) if expiry else math.inf
        return cls(
            folded(f"{person.details.name} {person.user}".strip()),
            person.user,
            person.pseudonym,
            person.details,
            person.is_enrolled,
            -math.inf if people.has_expired(transaction, person) else expires_at,
            person.lockout if person.lockout.failures else None,
        )


class Today:
    """The moment of one transaction, worked out once for any number of people."""

    def __init__(self, transaction: Transaction, rules: LockoutSettings) -> None:
        moment = transaction.moment
        self._rules, self._date, self._clock_s = rules, moment.date, moment.clock_s
        self._earliest, self._latest = moment.earliest_day(), moment.latest_day()

    def state(self, listing: Listing) -> PersonState:
        own = listing.details
        if listing.expires_at <= self._date:
            return "expired"
        if own.suspended:
            return "suspended"
        if own.last_day and self._latest > own.last_day:
            return "left"
        if own.first_day and self._earliest < own.first_day:
            return "not-started"
        if listing.lockout and listing.lockout.wait_s(self._rules, self._clock_s):
            return "locked"
        return "ready" if listing.is_enrolled else "not-enrolled"


class Directory:
    """It is empty until it is first asked."""

    def __init__(self, rules: LockoutSettings) -> None:
        self._rules = rules
        self._lock = threading.Lock()
        self._by_pseudonym: dict[str, Listing] = {}
        self._in_order: list[Listing] = []  # replaced and never changed, as readers hold on to it
        self._serial: int | None = None
        self._date_offset_s: float | None = None

    def everyone(self, transaction: Transaction) -> Sequence[Listing]:
        with self._lock:
            self._catch_up(transaction)
            return self._in_order

    def find(self, transaction: Transaction, wanted: FindPeople) -> Sequence[Listing]:
        found = self.everyone(transaction)
        for word in sorted(folded(wanted.text).split(), key=len, reverse=True):
            found = [each for each in found if word in each.text]
        if holder := details.badge_holder(transaction, canonical(wanted.text)):
            others = (each for each in found if each.user != holder.user)
            found = [Listing.of(transaction, holder), *others]
        if (door := wanted.door) is not None:
            found = [e for e in found if e.details.doors is None or door in e.details.doors]
        if wanted.state:
            state = Today(transaction, self._rules).state
            found = [each for each in found if state(each) == wanted.state]
        return found

    @property
    def is_built(self) -> bool:
        return self._serial is not None

    def _catch_up(self, transaction: Transaction) -> None:
        state, serial = transaction.state, self._serial
        if serial is not None and state.audit_head.serial < serial:
            return  # another thread has been here with a newer view
        has_date_moved = self._date_offset_s != state.date_offset_s
        touched = None
        if serial is not None and serial >= state.audit_pruned.serial and not has_date_moved:
            touched = usage.touched_since(transaction, serial)
        if touched is None or len(touched) > MOST_READ_SINGLY:
            self._read_all(transaction)
        elif touched:
            self._read_again(transaction, touched)
        self._serial, self._date_offset_s = state.audit_head.serial, state.date_offset_s

    def _read_all(self, transaction: Transaction) -> None:
        listings, after = list[Listing](), ""
        while batch := list(transaction.scan(people.PERSON, after, BATCH)):
            listings += [Listing.of(transaction, person) for _, person in batch if person]
            after = batch[-1][0]
        self._by_pseudonym = {each.pseudonym: each for each in listings}
        self._in_order = sorted(listings, key=_ORDER)

    def _read_again(self, transaction: Transaction, pseudonyms: list[str]) -> None:
        found: dict[str, Person | None] = dict.fromkeys(pseudonyms)
        for pseudonym in pseudonyms:
            with suppress(Tampered):  # as in `scan`, a damaged record hides no other
                found[pseudonym] = people.find_by_pseudonym(transaction, pseudonym)
        in_order = self._in_order.copy()
        for pseudonym, person in found.items():
            if former := self._by_pseudonym.pop(pseudonym, None):
                del in_order[bisect_left(in_order, _ORDER(former), key=_ORDER)]
            if person:
                self._by_pseudonym[pseudonym] = listing = Listing.of(transaction, person)
                insort(in_order, listing, key=_ORDER)
        self._in_order = in_order
