"""What a change makes of a person's details. Nothing here touches the store."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date

from msgspec import UNSET
from msgspec.structs import replace

from paraph.badges import canonical
from paraph.client import Refused
from paraph.messages.people import MAX_BADGES, Change, Details
from paraph.names import plain_text
from paraph.reasons import Reason

MAX_WITHDRAWN_BADGES = 64


def by_hand(before: Details, change: Change) -> Details:
    """A badge that an admin takes away is remembered, so that a stale list cannot give it back."""
    for badge in _canonical(change.withdraw_badges):
        if badge not in before.badges:
            own = ", ".join(before.badges) or "none"
            raise Refused(Reason.BAD_REQUEST, f"{change.user} has no badge {badge}; theirs: {own}")
    after = _applied(before, change)
    gone = (*before.withdrawn_badges, *before.badges)
    withdrawn = tuple(badge for badge in gone if badge not in after.badges)
    if change.suspended is not UNSET:
        after = replace(after, suspended_by_hand=after.suspended)
    if change.last_day is not UNSET:
        after = replace(after, last_day_by_hand=after.last_day is not None)
    return replace(after, withdrawn_badges=withdrawn[-MAX_WITHDRAWN_BADGES:])


def by_staff_list(before: Details, change: Change, notes: list[str]) -> Details:
    named = _canonical((*(change.badges or ()), *change.add_badges))
    if stale := [badge for badge in named if badge in before.withdrawn_badges]:
        notes.append(f"{change.user} keeps their present badges, since {stale[0]} was withdrawn.")
        change = replace(change, badges=UNSET, add_badges=())
    if before.suspended_by_hand and change.suspended is False:
        notes.append(f"{change.user} stays suspended, until `paraph users reinstate`.")
        change = replace(change, suspended=UNSET)
    last_day = before.last_day
    is_later = (
        last_day and change.last_day is not UNSET and (change.last_day or date.max) > last_day
    )
    if before.last_day_by_hand and is_later:
        notes.append(f"{change.user} keeps the last day {last_day}, which was set by hand.")
        change = replace(change, last_day=UNSET)
    return _applied(before, change)


def by_door_list(
    before: Details, change: Change, door: str, withdrawn: Collection[str], notes: list[str]
) -> Details:
    """The list's badges open its door, and no door that was shut to their holders."""
    named = _canonical(change.add_badges)
    badges = tuple(badge for badge in named if badge not in withdrawn)
    notes += [f"The badge {b} of {change.user} stays withdrawn." for b in named if b in withdrawn]
    if not badges:
        return before
    after = _applied(before, Change(change.user, before.name or change.name, add_badges=badges))
    if before.doors_for_badges_only or (before.doors is None and not before.badges):
        doors = tuple(sorted({*(before.doors or ()), door}))
        return replace(after, doors=doors, doors_for_badges_only=True)
    if before.doors is not None and door not in before.doors:
        notes.append(f"{change.user} loses {door}, which is not among the doors given to them.")
    return after


def _applied(before: Details, change: Change) -> Details:
    kept = before.badges if change.badges is UNSET else _canonical(change.badges)
    badges = {*kept, *_canonical(change.add_badges)} - {*_canonical(change.withdraw_badges)}
    after = replace(before, badges=tuple(sorted(badges)))
    if change.name is not UNSET:
        after = replace(after, name=plain_text(change.name, "a name").strip())
    if change.doors is not UNSET:
        doors = change.doors and tuple(sorted({plain_text(d, "a door") for d in change.doors}))
        after = replace(after, doors=doors, doors_for_badges_only=False)
    for field in ("first_day", "last_day", "suspended"):
        if (value := getattr(change, field)) is not UNSET:
            after = replace(after, **{field: value})
    if len(after.badges) > MAX_BADGES:
        raise Refused(Reason.BAD_REQUEST, f"{change.user} would have over {MAX_BADGES} badges")
    if after.first_day and after.last_day and after.last_day < after.first_day:
        raise Refused(Reason.BAD_REQUEST, f"the last day of {change.user} is before their first")
    return after


def _canonical(badges: Iterable[str]) -> list[str]:
    if not all(found := [canonical(badge) for badge in badges]):
        raise Refused(Reason.BAD_REQUEST, "a badge needs a letter or a digit")
    return found


def summary(before: Details | None, after: Details) -> str:
    """For the trail, which holds no name and no badge."""
    return " ".join(_kinds_of_change(before, after))


def _kinds_of_change(before: Details | None, after: Details) -> Iterator[str]:
    if before is None:
        yield "added"
        before = Details()
    if set(after.badges) - set(before.badges):
        yield "badge-given"
    if set(before.badges) - set(after.badges):
        yield "badge-withdrawn"
    if (before.doors, before.doors_for_badges_only) != (after.doors, after.doors_for_badges_only):
        yield "doors"
    for field in ("name", "first_day", "last_day"):
        if getattr(before, field) != getattr(after, field):
            yield field.replace("_", "-")
    if before.suspended != after.suspended:
        yield "suspended" if after.suspended else "reinstated"
