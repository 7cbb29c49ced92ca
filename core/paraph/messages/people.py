"""What an admin says about a person besides their signature, and the messages that change it."""

from datetime import date
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from paraph.badges import MAX_BADGE_LENGTH
from paraph.messages.base import Message, PadName

MAX_BADGES = 16  # of one person
MAX_DOORS = 1000  # of one person
MAX_NAME_LENGTH = 200
MAX_LISTED_PEOPLE = 200_000
MAX_PIN_DAYS = 366

Badges = Annotated[
    tuple[Annotated[str, Meta(max_length=MAX_BADGE_LENGTH)], ...], Meta(max_length=MAX_BADGES)
]
Doors = Annotated[tuple[PadName, ...], Meta(max_length=MAX_DOORS)]
Name = Annotated[str, Meta(max_length=MAX_NAME_LENGTH)]

# In this order, the first that holds is a person's state.
PersonState = Literal[
    "expired", "suspended", "left", "not-started", "locked", "not-enrolled", "ready"
]


class Details(msgspec.Struct, frozen=True):
    """Badges are in canonical form. `doors` is None for every door. Days are the verifier's.

    A door's old badge list never limited a claim by id, so doors that came from one are
    `doors_for_badges_only`. No import gives a person one of their `withdrawn_badges` again,
    or lifts a suspension or puts off a last day that was set by hand.
    """

    name: str = ""
    badges: tuple[str, ...] = ()
    doors: tuple[str, ...] | None = None
    first_day: date | None = None
    last_day: date | None = None
    suspended: bool = False
    doors_for_badges_only: bool = False
    withdrawn_badges: tuple[str, ...] = ()
    suspended_by_hand: bool = False
    last_day_by_hand: bool = False


class Change(msgspec.Struct, frozen=True):
    """What is unset stays as it is. `badges` replaces them all."""

    user: str
    name: Name | UnsetType = UNSET
    badges: Badges | UnsetType = UNSET
    add_badges: Badges = ()
    withdraw_badges: Badges = ()
    doors: Doors | UnsetType | None = UNSET
    first_day: date | UnsetType | None = UNSET
    last_day: date | UnsetType | None = UNSET
    suspended: bool | UnsetType = UNSET


class ChangePerson(Message, frozen=True):
    """With `is_new`, add someone who is not enrolled yet."""

    change: Change
    is_new: bool = False


class SetPin(Message, frozen=True):
    """Make a new PIN, which holds to the end of `last_day`. Without a day, end the PIN."""

    user: str
    last_day: date | None


class NewPin(Message, frozen=True):
    """The only time that a PIN leaves the verifier."""

    pin: str
    last_day: date

    def __repr__(self) -> str:
        return "<NewPin>"


class ImportPeople(Message, frozen=True):
    """Without `approved`, nothing is changed. With it, exactly the plan of that digest is.

    With `door`, the changes are that door's old badge list.
    """

    changes: Annotated[tuple[Change, ...], Meta(max_length=MAX_LISTED_PEOPLE)]
    door: PadName | None = None
    suspend_missing: bool = False
    approved: str | None = None


class Difference(msgspec.Struct, frozen=True):
    """`before` is absent for a new person."""

    user: str
    before: Details | None
    after: Details


class ImportPlan(Message, frozen=True):
    """`missing` counts the people who are not in the list, and whom it leaves alone."""

    differences: tuple[Difference, ...]
    unchanged: int
    missing: int
    notes: tuple[str, ...]
    digest: str
