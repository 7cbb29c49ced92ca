"""The desk's questions about people, doors and the trail, and its changes to a person."""

from datetime import date
from typing import Literal

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from paraph.messages.admin import AuditRecord, Serial
from paraph.messages.base import Note, PadName
from paraph.messages.people import Change, PersonState
from paraph.outcome import Outcome
from paraph.trail_text import cause_of, heading_of
from paraph.web.exchange import Strict, answer, done, read_body
from paraph_desk.desk import Desk
from paraph_desk.records import PersonRequest

PAGE_ROWS = 50
_OUTCOMES: dict[str | None, tuple[Outcome, ...]] = {
    None: (),
    "not-accepted": tuple(each for each in Outcome if each is not Outcome.ACCEPT),
}


class PeopleFilter(Strict, frozen=True):
    text: Note = ""
    state: PersonState | None = None
    door: PadName | None = None
    offset: Serial = 0


class HistoryFilter(Strict, frozen=True):
    user: str | None = None
    door: PadName | None = None
    day: date | None = None
    outcome: Literal["not-accepted", "accept", "reject", "locked", "not-enrolled"] | None = None
    before: Serial | None = None


class ReportRequest(Strict, frozen=True):
    month: date
    by: Literal["door", "person"]
    offset: Serial = 0


class ChangeRequest(Strict, frozen=True):
    change: Change
    is_new: bool = False


class PinRequest(PersonRequest, frozen=True):
    last_day: date | None


class DoorRequest(Strict, frozen=True):
    name: PadName


class Building:
    def __init__(self, desk: Desk) -> None:
        self._admin = desk.admin

    async def find_people(self, request: Request) -> Response:
        wanted = msgspec.structs.asdict(await read_body(request, PeopleFilter))
        return answer(await self._admin.find_people(**wanted, limit=PAGE_ROWS))

    async def person(self, request: Request) -> Response:
        return answer(await self._admin.user((await read_body(request, PersonRequest)).user))

    async def change(self, request: Request) -> Response:
        asked = await read_body(request, ChangeRequest)
        fields = msgspec.structs.asdict(asked.change)
        return answer(await self._admin.change_person(**fields, is_new=asked.is_new))

    async def set_pin(self, request: Request) -> Response:
        asked = await read_body(request, PinRequest)
        if asked.last_day:
            return answer(await self._admin.set_pin(asked.user, asked.last_day))
        await self._admin.end_pin(asked.user)
        return done()

    async def history(self, request: Request) -> Response:
        wanted = msgspec.structs.asdict(await read_body(request, HistoryFilter))
        outcome = wanted.pop("outcome")
        outcomes = _OUTCOMES[outcome] if outcome in _OUTCOMES else (Outcome(outcome),)
        found = await self._admin.history(**wanted, outcomes=outcomes, limit=PAGE_ROWS)

        def in_words(record: AuditRecord) -> dict[str, object]:
            words = {"heading": heading_of(record), "cause": cause_of(record)}
            return (
                msgspec.structs.asdict(record)
                | words
                | {"name": found.names.get(record.user or "")}
            )

        return answer({"records": [*map(in_words, found.records)], "has_more": found.has_more})

    async def doors(self, _: Request) -> Response:
        return answer(await self._admin.doors())

    async def retire_door(self, request: Request) -> Response:
        await self._admin.retire_door((await read_body(request, DoorRequest)).name)
        return done()

    async def report(self, request: Request) -> Response:
        asked = await read_body(request, ReportRequest)
        page = {"offset": asked.offset, "limit": PAGE_ROWS}
        return answer(await self._admin.report(asked.month, asked.by, **page))
