"""What an admin does with people's details and PINs, one by one or from a list."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta

import msgspec
from msgspec.structs import replace

from paraph.badges import canonical
from paraph.client import Refused
from paraph.messages import people as m
from paraph.messages.admin import Done, User
from paraph.names import check_new_name, plain_text, user_id
from paraph.reasons import Reason
from paraph.settings.verifier import VerifierSettings
from paraph_verifier import changing
from paraph_verifier.admission import new_pin
from paraph_verifier.roster import describe, require_person
from paraph_verifier.store import audit, details, doors, people
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store


class Staff:
    def __init__(self, store: Store, settings: VerifierSettings) -> None:
        self._store = store
        self._settings = settings

    def change(self, request: m.ChangePerson, actor: str) -> User:
        user = user_id(request.change.user)
        with self._store.writing() as transaction:
            before = None
            if not request.is_new:
                before = require_person(transaction, user).details
            elif people.exists(transaction, user):
                raise Refused(Reason.ALREADY_ENROLLED, f"there is a person {user} already")
            else:
                check_new_name(user, "an id")
            change = request.change
            if change.doors:
                change = _with_known_spelling(change, _spellings(transaction))
            after = changing.by_hand(before or m.Details(), change)
            if after != before:
                _write(transaction, [m.Difference(user, before, after)], actor, None)
            return describe(transaction, require_person(transaction, user), self._settings)

    def set_pin(self, request: m.SetPin, actor: str) -> m.NewPin | Done:
        day = request.last_day
        digits, pin = new_pin(day) if day else ("", None)
        with self._store.writing() as transaction:
            person = require_person(transaction, request.user)
            today = transaction.moment.latest_day()
            latest = today + timedelta(m.MAX_PIN_DAYS)
            if day and not today <= day <= latest:
                raise Refused(Reason.BAD_REQUEST, f"a PIN's last day is from {today} to {latest}")
            details.change(transaction, person, person.details, pin)
            people.save(transaction, person)
            reason = f"until {day}" if day else "ended"
            entry = audit.Entry("set-pin", person.pseudonym, "done", reason, actor=actor)
            audit.append(transaction, entry)
        return m.NewPin(digits, day) if day else Done()

    def import_people(self, request: m.ImportPeople, actor: str) -> m.ImportPlan:
        """Doors wait only while the differences are written."""
        with self._store.reading() as transaction:
            self._store.database.allow_long_work(transaction.connection)
            plan = _plan(transaction, request)
        if request.approved is not None:
            if request.approved != plan.digest:
                raise _changed_meanwhile()
            with self._store.writing() as transaction:
                _write(transaction, plan.differences, actor, "import")
        return plan


def move_door(transaction: Transaction, old: str, new: str | None, actor: str) -> None:
    """Whoever has the old door gets the new. With none, nobody may be left without a door."""
    everyone = (person for _, person in transaction.scan(people.PERSON) if person)
    holders = {each.user: each.details for each in everyone if old in (each.details.doors or ())}
    if new is None:
        if stranded := sum(each.doors == (old,) for each in holders.values()):
            raise Refused(
                Reason.BAD_REQUEST,
                f"{old} is the only door of {stranded} people. If its pad was replaced, run "
                f"`paraph doors retire {old} --replaced-by NEW`; else change their doors first",
            )
        return
    if new == old or new not in doors.expected_names(transaction):
        raise Refused(Reason.BAD_REQUEST, f"there is no other door {new}; see `paraph status`")
    differences = [
        m.Difference(
            user, own, replace(own, doors=tuple(sorted({*(own.doors or ()), new} - {old})))
        )
        for user, own in holders.items()
    ]
    _write(transaction, differences, actor, None)


def _changed_meanwhile() -> Refused:
    return Refused(Reason.PROFILE_CHANGED, "people changed meanwhile; nothing was imported")


def _plan(transaction: Transaction, request: m.ImportPeople) -> m.ImportPlan:
    known = {each.user: each.details for _, each in transaction.scan(people.PERSON) if each}
    changes = {user_id(change.user): change for change in request.changes}
    if len(changes) < len(request.changes):
        raise Refused(Reason.BAD_REQUEST, "the list has one id twice, in two spellings")
    missing = sorted(known.keys() - changes.keys())
    spellings, door = _spellings(transaction), request.door
    if door is None:
        _check_new_ids(sorted(changes.keys() - known.keys()), missing)
    notes: list[str] = []
    differences, named_doors = [], {plain_text(door, "a door")} if door else set()
    for user, change in changes.items():
        before = known.get(user) or m.Details()
        if door:
            withdrawn = {
                badge
                for badge in map(canonical, change.add_badges)
                if details.is_withdrawn(transaction, badge)
            }
            after = changing.by_door_list(before, change, door, withdrawn, notes)
        else:
            after = changing.by_staff_list(before, _with_known_spelling(change, spellings), notes)
            named_doors.update(after.doors or ())
        if after != before or not (door or user in known):
            differences.append(m.Difference(user, known.get(user), after))
    unchanged = len(changes) - len(differences)
    if door:
        differences += _taken_off({user: known[user] for user in missing}, door)
    if request.suspend_missing:
        active = [user for user in missing if not known[user].suspended]
        differences += [
            m.Difference(u, known[u], replace(known[u], suspended=True)) for u in active
        ]
        missing = []
    _check_badges(transaction, differences)
    for name in sorted(named_doors - set(spellings.values())):
        notes.append(f"No door is called {name} yet; `paraph status` lists the doors.")
    digest = hashlib.sha256(msgspec.msgpack.encode(differences)).hexdigest()
    return m.ImportPlan(tuple(differences), unchanged, len(missing), tuple(notes), digest)


def _taken_off(missing: dict[str, m.Details], door: str) -> list[m.Difference]:
    """Those whom an earlier list of this door admitted, and this one does not."""
    return [
        m.Difference(user, own, replace(own, doors=tuple(d for d in own.doors if d != door)))
        for user, own in missing.items()
        if own.doors_for_badges_only and own.doors and door in own.doors
    ]


def _check_new_ids(new: Sequence[str], missing: Sequence[str]) -> None:
    """Spreadsheets drop leading zeros and add capitals, which would make one person two."""
    alike = {user.casefold().lstrip("0"): user for user in missing}
    for user in new:
        check_new_name(user, f"the id {user!r}")
        if other := alike.get(user.casefold().lstrip("0")):
            advice = "correct the list or, if they are two people, list both"
            raise Refused(Reason.BAD_REQUEST, f"the list has {user}, the store {other}; {advice}")


def _spellings(transaction: Transaction) -> dict[str, str]:
    names = doors.expected_names(transaction)
    return {name.casefold(): name for name in names} | {name: name for name in names}


def _with_known_spelling(change: m.Change, spellings: dict[str, str]) -> m.Change:
    if not change.doors:
        return change
    named = (spellings.get(door) or spellings.get(door.casefold(), door) for door in change.doors)
    return replace(change, doors=tuple(named))


def _check_badges(transaction: Transaction, differences: Sequence[m.Difference]) -> None:
    """Once all the differences are made, no badge may have two holders."""
    changed, holders = {each.user for each in differences}, dict[str, str]()
    for each in differences:
        for badge in each.after.badges:
            other = holders.setdefault(badge, each.user)
            stored = details.badge_holder(transaction, badge)
            if stored and stored.user not in changed:
                other = stored.user
            if other != each.user:
                cause = f"both {other} and {each.user} would hold the badge {badge}"
                raise Refused(Reason.BAD_REQUEST, f"{cause}; withdraw it from one first")


def _write(
    transaction: Transaction, differences: Sequence[m.Difference], actor: str, source: str | None
) -> None:
    _check_badges(transaction, differences)
    for each in differences:
        person = people.find(transaction, each.user)
        if (person.details if person else None) != each.before:
            raise _changed_meanwhile()
        person = person or people.create(transaction, each.user)
        details.change(transaction, person, each.after, person.pin)
        people.save(transaction, person)
        entry = audit.Entry("change", person.pseudonym, "done", actor=actor, reference=source)
        audit.append(transaction, entry._replace(reason=changing.summary(each.before, each.after)))
