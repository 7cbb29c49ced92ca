"""The desk's work on the store: people, decisions and uncertain scans."""

from typing import Annotated, Literal

from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response

from paraph.admin import Admin
from paraph.client import OnEvent
from paraph.messages.admin import DEFAULT_REFERENCES, MAX_REFERENCES, EnrollMode, User
from paraph.web.exchange import Strict, answer, done, read_body
from paraph_desk.desk import SIGNING_TIME_S, Desk
from paraph_desk.pictures import picture_url

RECENT_DECISIONS = 100
CONSENT = (
    "I agree that my signature, with its speed and pressure, is stored to confirm who I am. "
    "I may ask for a copy, or have it erased, at any time."
)


class Person(Strict, frozen=True):
    user: str


class Enrollment(Person, frozen=True):
    consent: Literal[True]
    note: Annotated[str, Meta(max_length=200)] = ""
    mode: EnrollMode = "new"
    count: Annotated[int, Meta(ge=1, le=MAX_REFERENCES)] = DEFAULT_REFERENCES
    expires_in_days: float | None = None


class ReviewName(Strict, frozen=True):
    review: str


class Verdict(ReviewName, frozen=True):
    verdict: Literal["accept", "reject", "discard"]


class Records:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def people(self, _: Request) -> Response:
        return answer(await self._desk.ask(Admin.users))

    async def enroll(self, request: Request) -> Response:
        asked = await read_body(request, Enrollment)

        def enroll(admin: Admin, on_event: OnEvent) -> User:
            return admin.enroll(
                asked.user,
                consent=f"At the desk: “{CONSENT}” {asked.note}".strip(),
                mode=asked.mode,
                count=asked.count,
                pad=self._desk.pad,
                timeout_s=SIGNING_TIME_S,
                expires_in_days=asked.expires_in_days,
                on_event=on_event,
            )

        return answer(await self._desk.use_pad(f"Enrolling {asked.user}", enroll))

    async def unlock(self, request: Request) -> Response:
        person = await read_body(request, Person)
        return answer(await self._desk.ask(lambda admin: admin.unlock(person.user)))

    async def erase(self, request: Request) -> Response:
        person = await read_body(request, Person)
        await self._desk.ask(lambda admin: admin.erase(person.user))
        return done()

    async def decisions(self, _: Request) -> Response:
        def recent(admin: Admin) -> object:
            records = [
                record
                for action in ("verify", "verify-file")
                for record in admin.audit(action=action, newest_first=True, limit=RECENT_DECISIONS)
            ]
            return sorted(records, key=lambda record: -record.serial)[:RECENT_DECISIONS]

        return answer(await self._desk.ask(recent))

    async def reviews(self, _: Request) -> Response:
        return answer(await self._desk.ask(Admin.reviews))

    async def review(self, request: Request) -> Response:
        name = await read_body(request, ReviewName)

        def pictures(admin: Admin) -> object:
            review = admin.review(name.review)
            references = [picture_url(reference) for reference in review.references]
            return {"scan": picture_url(review.scan), "references": references}

        return answer(await self._desk.ask(pictures))

    async def close_review(self, request: Request) -> Response:
        asked = await read_body(request, Verdict)
        await self._desk.ask(lambda admin: admin.close_review(asked.review, asked.verdict))
        return done()
