"""The desk's work on profiles and on uncertain scans."""

import asyncio
from typing import Annotated, Literal

from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response

from paraph.admin import AsyncAdmin
from paraph.client import OnEvent
from paraph.formats.data_url import picture_url
from paraph.messages.admin import DEFAULT_REFERENCES, MAX_REFERENCES, EnrollMode, User
from paraph.web.exchange import Strict, answer, done, read_body
from paraph_desk.desk import SIGNING_TIME_S, Desk

CONSENT = (
    "I agree that my signature, with its speed and pressure, is stored to confirm who I am. "
    "I may ask for a copy, or have it erased, at any time."
)


class PersonRequest(Strict, frozen=True):
    user: str


class EnrollRequest(PersonRequest, frozen=True):
    consent: Literal[True]
    note: Annotated[str, Meta(max_length=200)] = ""
    mode: EnrollMode = "new"
    count: Annotated[int, Meta(ge=1, le=MAX_REFERENCES)] = DEFAULT_REFERENCES
    expires_in_days: float | None = None


class ReviewName(Strict, frozen=True):
    review: str


class VerdictRequest(ReviewName, frozen=True):
    verdict: Literal["accept", "reject", "discard"]


class Records:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def enroll(self, request: Request) -> Response:
        asked = await read_body(request, EnrollRequest)

        async def enroll(admin: AsyncAdmin, on_event: OnEvent) -> User:
            return await admin.enroll(
                asked.user,
                consent=f"At the desk: “{CONSENT}” {asked.note}".strip(),
                mode=asked.mode,
                count=asked.count,
                pad=self._desk.pad,
                timeout_s=SIGNING_TIME_S,
                expires_in_days=asked.expires_in_days,
                on_event=on_event,
            )

        return answer(await self._desk.use_pad(request, f"Enrolling {asked.user}", enroll))

    async def unlock(self, request: Request) -> Response:
        person = await read_body(request, PersonRequest)
        return answer(await self._desk.admin.unlock(person.user))

    async def erase(self, request: Request) -> Response:
        person = await read_body(request, PersonRequest)
        await self._desk.admin.erase(person.user)
        return done()

    async def reviews(self, _: Request) -> Response:
        return answer(await self._desk.admin.reviews())

    async def review(self, request: Request) -> Response:
        name = await read_body(request, ReviewName)
        review = await self._desk.admin.review(name.review)
        specimens = (review.scan, *review.references)
        scan, *references = await asyncio.to_thread(list, map(picture_url, specimens))
        return answer({"scan": scan, "references": references})

    async def close_review(self, request: Request) -> Response:
        asked = await read_body(request, VerdictRequest)
        await self._desk.admin.close_review(asked.review, asked.verdict)
        return done()
