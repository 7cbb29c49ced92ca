"""Admin messages about the doors of a building, and about their use. A door is a pad's name."""

from datetime import date
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from paraph.messages.base import Message, PadName

RECENT_DAYS = 7

DoorState = Literal["ready", "pad-missing", "offline", "never-seen"]
DOOR_STATES: dict[DoorState, str] = {
    "ready": "ready",
    "pad-missing": "its pad is missing",
    "offline": "its machine or capture daemon does not answer",
    "never-seen": "it has a key, but has never connected",
}


class ListDoors(Message, frozen=True):
    pass


class RetireDoor(Message, frozen=True):
    name: PadName
    replaced_by: PadName | None = None


class Door(msgspec.Struct, frozen=True):
    """`lost_samples` counts every signature spoiled so. The others cover the last 7 days."""

    name: str
    state: DoorState
    description: str
    host: str
    version: str
    last_seen: float | None
    lost_samples: int
    accepted: int
    rejected: int
    reject_rate: float | None


class Doors(Message, frozen=True):
    doors: tuple[Door, ...]


class GetReport(Message, frozen=True):
    """For the month that holds `month`, in the verifier's time zone."""

    month: date
    by: Literal["door", "person"]
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1)] | None = None


class Tally(msgspec.Struct, frozen=True, gc=False):
    """`subject` is a door or an id, and absent for all attempts that have none any more.

    `by_pin` is part of `accepted`. The other counts add up to `attempts`.
    """

    subject: str | None
    name: str
    attempts: int = 0
    accepted: int = 0
    by_pin: int = 0
    rejected: int = 0
    locked: int = 0
    not_admitted: int = 0
    faults: int = 0
    other: int = 0


class Report(Message, frozen=True):
    """With `pruned_until`, the trail no longer holds what came before that time."""

    rows: tuple[Tally, ...]
    total_rows: int
    pruned_until: float | None
