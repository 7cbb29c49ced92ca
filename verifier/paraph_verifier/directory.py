"""Finding people by name or state. Records are encrypted, so the index is kept in memory.

Every change to a person leaves an audit record, so the trail says whom to read again, whichever
verifier made the change.
"""

import math
import threading
import unicodedata

import msgspec

from paraph.badges import canonical
from paraph.messages.admin import FindPeople
from paraph.messages.people import Details, PersonState
from paraph.settings.verifier import LockoutSettings
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.store import people, usage
from paraph_verifier.store.people import Person
from paraph_verifier.store.records import Transaction

BATCH = 2000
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
        self._listings: dict[str, Listing] = {}  # by pseudonym
        self._in_order: list[Listing] = []
        self._serial: int | None = None
        self._date_offset_s: float | None = None

    def find(self, transaction: Transaction, wanted: FindPeople) -> list[Listing]:
        with self._lock:
            self._catch_up(transaction)
            found = self._in_order
        if words := folded(wanted.text).split():
            badge = canonical(wanted.text)
            holders = [each for each in found if badge in each.details.badges]
            for word in words:
                found = [each for each in found if word in each.text]
            found = holders + [each for each in found if each not in holders]
        if (door := wanted.door) is not None:
            found = [e for e in found if e.details.doors is None or door in e.details.doors]
        if wanted.state:
            state = Today(transaction, self._rules).state
            found = [each for each in found if state(each) == wanted.state]
        return found

    def by_pseudonym(self, transaction: Transaction) -> dict[str, Listing]:
        with self._lock:
            self._catch_up(transaction)
            return self._listings.copy()

    def keep_up(self, transaction: Transaction) -> None:
        """So that nobody who has been erased stays in memory."""
        with self._lock:
            if self._serial is not None:
                self._catch_up(transaction)

    def _catch_up(self, transaction: Transaction) -> None:
        state = transaction.state
        if self._serial is not None and state.audit_head.serial < self._serial:
            return  # another thread has been here with a newer view
        if (
            self._serial is None
            or self._serial < state.audit_pruned.serial
            or self._date_offset_s != state.date_offset_s
        ):
            self._read_all(transaction)
        elif not self._read_again(transaction, usage.touched_since(transaction, self._serial)):
            self._serial = state.audit_head.serial
            return
        # Python's sort is quick on what is nearly in order, and a dict keeps its order.
        self._listings = dict(sorted(self._listings.items(), key=lambda item: item[1].text))
        self._in_order = list(self._listings.values())
        self._serial, self._date_offset_s = state.audit_head.serial, state.date_offset_s

    def _read_all(self, transaction: Transaction) -> None:
        listings, after = dict[str, Listing](), ""
        while batch := list(transaction.scan(people.PERSON, after, BATCH)):
            listings |= {each.pseudonym: Listing.of(transaction, each) for _, each in batch if each}
            after = batch[-1][0]
        self._listings = listings

    def _read_again(self, transaction: Transaction, pseudonyms: list[str]) -> bool:
        """Whether anything has changed."""
        if len(pseudonyms) > max(BATCH, len(self._listings) // 8):
            self._read_all(transaction)
            return True
        fresh: dict[str, Listing | None] = {}
        for pseudonym in pseudonyms:
            person = people.find_by_pseudonym(transaction, pseudonym)
            listing = Listing.of(transaction, person) if person else None
            if listing != self._listings.get(pseudonym):
                fresh[pseudonym] = listing
        for pseudonym, listing in fresh.items():
            if listing:
                self._listings[pseudonym] = listing
            else:
                del self._listings[pseudonym]
        return bool(fresh)
