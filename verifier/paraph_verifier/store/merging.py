"""What a restore does to a store that can still be read: it mends, and undoes nothing.

Both sides are drafts of one store. The rules know no kinds of record, only these classes:

- A damaged record of any kind is taken from the backup.
- A missing record of a lasting kind is taken from the backup, unless it is marked as deleted.
- A person moves with all the records under their handle, and their index records.
- A person's details are those of the side that changed them last, or what both sides allow.
"""

import pkgutil
from collections import Counter
from collections.abc import Collection
from importlib import import_module
from typing import Any

import msgspec
import sqlalchemy as sa
from msgspec.structs import replace

from paraph.errors import InputError
from paraph_verifier import store as store_package
from paraph_verifier.matching.replay import fingerprint
from paraph_verifier.store import (
    audit,
    details,
    integrity,
    peer_keys,
    people,
    reviews,
    sales,
    trail_merging,
)
from paraph_verifier.store.clock import EARLIEST_DATE, Calendar
from paraph_verifier.store.people import ALIAS, PERSON, REFERENCES, Person
from paraph_verifier.store.records import CALENDAR, DELETED, Kind, RecordPlace, Transaction
from paraph_verifier.store.schema import audit as trail

_FINGERPRINT_KINDS = (people.OLDER_FINGERPRINTS, people.FINGERPRINTS)
_PART_NAMES = {kind.name for kind in people.PARTS}


class Changes(msgspec.Struct):
    """Lists of ids, and counts of audit records."""

    from_backup: list[str] = []
    brought_back: list[str] = []
    left_out: list[str] = []
    must_enroll_again: list[str] = []
    suspended: list[str] = []
    audit_records_added: int = 0
    audit_records_damaged: int = 0


def lasting_kinds() -> set[Kind[Any]]:
    """Whichever module of this package declares them."""
    names = (module.name for module in pkgutil.iter_modules(store_package.__path__))
    modules = (import_module(f"{store_package.__name__}.{name}") for name in names)
    values = (value for module in modules for value in vars(module).values())
    return {value for value in values if isinstance(value, Kind) and value.lasting}


def drop_damaged(store: Transaction) -> list[RecordPlace]:
    damaged = integrity.damaged_places(store)
    for place in damaged:
        store.drop(place)
        if place.kind == DELETED.name:  # its name says all
            store.put(DELETED, place.name, None)
    return damaged


def mend_calendar(store: Transaction, spare: Transaction | None) -> None:
    if not store.has(RecordPlace(CALENDAR.name, "")):
        calendar = spare and spare.get(CALENDAR, "")
        since_s = spare.clock_s if spare and calendar else 0.0
        audit.replay_dates(store, calendar := calendar or Calendar(), since_s)
        store.put(CALENDAR, "", calendar)


def drop_incomplete(store: Transaction, changes: Changes) -> None:
    """Take out what damage has left of things that cannot be made whole."""
    for name in reviews.incomplete(store):
        reviews.remove(store, name)
    _settle_details(store, changes)
    unclaimed, absent = integrity.unclaimed_places(store)
    for place in unclaimed:
        alias = store.get(ALIAS, place.name) if place.kind == ALIAS.name else None
        if alias and not people.find(store, alias.user):
            changes.must_enroll_again = sorted({*changes.must_enroll_again, alias.user})
            for own in store.places(people.handle(store, alias.user)):
                store.drop(own)
        store.drop(place)
    for _, person in store.scan(PERSON):
        if person and absent.intersection(integrity.named_places(store, person)):
            people.drop_damaged_parts(store, person)
            _save(store, person)
            if person.is_enrolled and REFERENCES.name not in person.parts:
                changes.must_enroll_again.append(person.user)


def _settle_details(store: Transaction, changes: Changes) -> None:
    """Nobody keeps details that are known to be outdated, or a badge that another has too."""
    everyone = [person for _, person in store.scan(PERSON) if person]
    marks = set(store.names(DELETED))
    for person in everyone:
        if str(details.stamp_place(person)) in marks:
            details.withhold(store, person)
            people.save(store, person)
            changes.suspended.append(person.user)
    holders = Counter(badge for person in everyone for badge in person.details.badges)
    for person in everyone:
        badges = tuple(badge for badge in person.details.badges if holders[badge] == 1)
        if badges != person.details.badges:
            details.change(store, person, replace(person.details, badges=badges), person.pin)
            people.save(store, person)
        for badge in badges:
            if not details.badge_holder(store, badge):
                _save(store, person)


def end_pins(store: Transaction) -> None:
    """Where nothing is known of the time after the backup, any of them may have been ended."""
    for _, person in store.scan(PERSON):
        if person and person.pin:
            person.pin = None
            people.save(store, person)


def _save(store: Transaction, person: Person) -> None:
    for kind, name in people.index_entries(store, person):
        store.put(kind, name, people.Alias(person.user))
    people.save(store, person)


class Merge:
    def __init__(
        self, store: Transaction, backup: Transaction, bring_back: Collection[str], actor: str
    ) -> None:
        self._store = store
        self._backup = backup
        self._bring_back = bring_back
        self._actor = actor
        self.changes = Changes()

    def run(self) -> None:
        store, backup = self._store, self._backup
        self._damaged = set(drop_damaged(store))
        self.changes.audit_records_damaged = trail_merging.mend(store, backup)
        trail_merging.mend(backup, store)
        mend_calendar(store, backup)
        mend_calendar(backup, store)
        # Such a backup is older than the marks of deletion, so a missing record proves nothing.
        self._is_unmarked = backup.state.audit_head.serial <= store.state.marks_since_serial
        self.changes.audit_records_added = trail_merging.add_missing(store, backup)
        if self._backup_knows_more:
            store.state.clock_s = max(store.clock_s, backup.clock_s)
            store.begin_with(store.state, store.key_id)
        self._merge_marks()
        self._merge_site_records()
        for handle in sorted({*store.names(PERSON), *backup.names(PERSON)}):
            self._merge_person(handle)
        sales.mend(store)

    @property
    def _backup_knows_more(self) -> bool:
        """As when an older backup was restored first, or an old copy of the file put back."""
        return self.changes.audit_records_added > 0

    def _merge_marks(self) -> None:
        store = self._store
        marks = {RecordPlace(*name.split("/", 1)) for name in self._backup.names(DELETED)}
        marks = {place for place in marks if self._backup_knows_more or not store.has(place)}
        # The trail tells of deletions whose marks were lost, or that schema 0001 never marked.
        erased = sa.select(trail.c.pseudonym).where(trail.c.action.in_(("erase", "expire")))
        marks |= {
            RecordPlace(ALIAS.name, name) for name in store.connection.scalars(erased) if name
        }
        for place in marks:
            store.drop(place)
            store.put(DELETED, str(place), None)

    def _merge_site_records(self) -> None:
        store = self._store
        kinds = lasting_kinds() - set(people.INDEXES)
        lasting = {
            RecordPlace(kind.name, name) for kind in kinds for name in self._backup.names(kind)
        }
        of_people = {PERSON.name, *_PART_NAMES, *(kind.name for kind in people.INDEXES)}
        for place in self._damaged | (set() if self._is_unmarked else lasting):
            if place.kind not in of_people and not store.was_deleted(place):
                self._take(place)
        for name in reviews.incomplete(store):
            for place in self._backup.places(name):
                self._take(place)
        query = sa.select(trail.c.reference, trail.c.action).order_by(trail.c.serial)
        query = query.where(trail.c.action.in_(("issue-key", "revoke-key")))
        for name, action in {row[0]: row[1] for row in store.connection.execute(query)}.items():
            if action == "revoke-key":
                peer_keys.revoke(store, name)

    def _take(self, place: RecordPlace) -> None:
        if not self._store.has(place) and (found := self._backup.get_packed(place)):
            self._store.put_packed(place, *found)

    def _is_erased(self, person: Person) -> bool:
        return self._store.was_deleted(RecordPlace(ALIAS.name, person.pseudonym))

    def _merge_person(self, handle: str) -> None:
        store = self._store
        kept, saved = store.get(PERSON, handle), self._backup.get(PERSON, handle)
        if kept and self._is_erased(kept):
            people.erase(store, kept.user)
            kept = None
        if saved is None:
            return
        self._agree_on_details(saved, kept)
        if saved.user in self._bring_back:
            self._return(saved, kept)
        elif self._is_erased(saved) or self._is_superseded(saved, kept):
            self.changes.left_out += [] if kept and self._is_erased(saved) else [saved.user]
        elif kept is None and self._is_outdated(saved):
            self.changes.must_enroll_again.append(saved.user)
        elif kept is None or saved.amended_serial > kept.amended_serial:
            self._adopt(saved, kept)
            self.changes.from_backup.append(saved.user)
        else:
            self._complete(kept, saved)

    def _agree_on_details(self, saved: Person, kept: Person | None) -> None:
        """Whichever copy stays gets the same ones. `_settle_details` withholds outdated ones."""
        store = self._store
        if kept is None or kept.pseudonym != saved.pseudonym:
            # The trail bears witness too, as a mark can be lost along with the person.
            if self._has_since(saved, trail.c.action.in_(details.ACTIONS)):
                store.put(DELETED, str(details.stamp_place(saved)), None)
            saved.details_stamp = details.stamp_place(saved).name  # it may get a new pseudonym
            free = tuple(b for b in saved.details.badges if self._is_free(b))
            saved.details = replace(saved.details, badges=free)
            saved.pin = None if self._is_erased(saved) else saved.pin
            if kept and saved.user in self._bring_back and not kept.is_enrolled:
                details.copy(kept, saved)
            return
        if details.stamp_place(kept) == details.stamp_place(saved):
            return
        if not details.is_outdated(store, saved):
            if details.is_outdated(store, kept):
                details.copy(saved, kept)
            elif self._backup_knows_more:  # each side has changed them, unknown to the other
                details.change(store, kept, details.stricter(kept.details, saved.details), None)
            people.save(store, kept)
        details.copy(kept, saved)

    def _is_free(self, badge: str) -> bool:
        store = self._store
        return not (details.is_withdrawn(store, badge) or details.badge_holder(store, badge))

    def _is_superseded(self, saved: Person, kept: Person | None) -> bool:
        """By another holder of the id, or by an erasure of which no trace can be expected."""
        if kept:
            return kept.pseudonym != saved.pseudonym
        is_pruned = self._store.state.audit_pruned.serial > self._backup.state.audit_head.serial
        return self._is_unmarked and is_pruned and not people.exists(self._store, saved.user)

    def _is_outdated(self, saved: Person) -> bool:
        """Whether taking it would undo a new expiry or new references, which only the trail has."""
        replaced = sa.and_(trail.c.action == "enroll", trail.c.reason == "replace")
        return self._has_since(saved, sa.or_(replaced, trail.c.action == "set-expiry"))

    def _has_since(self, saved: Person, condition: sa.ColumnElement[bool]) -> bool:
        query = sa.select(trail.c.serial).where(
            trail.c.pseudonym == saved.pseudonym,
            trail.c.serial > self._backup.state.audit_head.serial,
            condition,
        )
        return not self._backup_knows_more and self._store.connection.scalar(query) is not None

    def _return(self, saved: Person, kept: Person | None) -> None:
        if people.has_expired(self._backup, saved):
            raise InputError(f"the backup's profile of {saved.user} has expired; enroll them again")
        if kept and kept.pseudonym != saved.pseudonym and not kept.is_enrolled:
            saved.pseudonym, kept = kept.pseudonym, None  # an import has added the id again
        elif kept and kept.pseudonym != saved.pseudonym:
            if kept.parts.get(REFERENCES.name) == saved.parts.get(REFERENCES.name):
                return  # brought back already
            raise InputError(f"{saved.user} has been enrolled anew since; erase that profile first")
        if self._is_erased(saved):  # its mark stays, and its old records stay unlinked
            saved.pseudonym = people.new_pseudonym()
        if kept:
            saved.lockout, saved.consents = kept.lockout, people.consents(kept) or saved.consents
            saved.scan_lockout = kept.scan_lockout
        self._adopt(saved, kept)
        people.amend(self._store, saved)
        entry = audit.Entry("bring-back", saved.pseudonym, "done", actor=self._actor)
        audit.append(self._store, entry)
        self.changes.brought_back.append(saved.user)

    def _adopt(self, saved: Person, kept: Person | None) -> None:
        store, backup = self._store, self._backup
        handle = people.handle(store, saved.user)
        if not people.exists(store, saved.user):
            for place in backup.places(handle):
                self._take(place)
        known = self._fingerprints(handle)
        for name in set(store.names(REFERENCES, handle)) - set(saved.parts.values()):
            known += map(fingerprint, store.require(REFERENCES, name))
        for place in store.places(handle):
            if place.kind in _PART_NAMES and saved.parts.get(place.kind) != place.name:
                store.drop(place)
        for kind, name in saved.parts.items():
            self._take(RecordPlace(kind, name))
        if kept and kept.lockout.failures > saved.lockout.failures:
            saved.lockout = kept.lockout
        if kept and kept.scan_lockout.failures > saved.scan_lockout.failures:
            saved.scan_lockout = kept.scan_lockout
        if saved.expiry and self._backup_knows_more and store.machine_date >= EARLIEST_DATE:
            # The two sides have counted time apart.
            drift_s = backup.moment.remaining_s(saved.expiry) - store.moment.remaining_s(
                saved.expiry
            )
            saved.expiry = replace(saved.expiry, span_s=saved.expiry.span_s + drift_s)
        self._set_fingerprints(saved, known)
        _save(store, saved)

    def _complete(self, kept: Person, saved: Person) -> None:
        store = self._store
        lost = [place for place in integrity.named_places(store, kept) if not store.has(place)]
        has_references = REFERENCES.name in kept.parts or not kept.is_enrolled
        if not lost and has_references and not self._backup_knows_more:
            return
        for place in lost:
            self._take(place)
        if not store.has(RecordPlace(REFERENCES.name, kept.parts.get(REFERENCES.name, ""))):
            # References that have been replaced since are not put back unasked.
            people.drop_damaged_parts(self._backup, saved)
            if saved.is_enrolled and saved.enrolled_at == kept.enrolled_at:
                people.set_references(
                    store, kept, people.read_part(self._backup, saved, REFERENCES)
                )
                self.changes.from_backup.append(kept.user)
        self._set_fingerprints(kept, self._fingerprints(people.handle(store, kept.user)))
        _save(store, kept)

    def _fingerprints(self, handle: str) -> list[bytes]:
        return [
            item
            for side in (self._backup, self._store)
            for kind in _FINGERPRINT_KINDS
            for name in side.names(kind, handle)
            for item in side.require(kind, name)
        ]

    def _set_fingerprints(self, person: Person, known: list[bytes]) -> None:
        for kind in _FINGERPRINT_KINDS:
            people.write_part(self._store, person, kind, ())
        people.add_fingerprints(self._store, person, list(dict.fromkeys(known)))
