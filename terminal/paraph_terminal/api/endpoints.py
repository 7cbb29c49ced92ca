"""What a till can ask. Each docstring goes into the API's description."""

import asyncio
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any
from urllib.parse import quote

import msgspec
from fastapi import APIRouter, Path, Query, Request, Response, Security
from fastapi.security import HTTPBearer

from paraph.client import Refused
from paraph.errors import InputError
from paraph.messages import sales as m
from paraph.messages.client import MAX_REFERENCE_LENGTH, MAX_TIMEOUT_S, GetStatus, Status
from paraph.reasons import Reason
from paraph.scan import Specimen
from paraph.web.exchange import Problem
from paraph_terminal.api import models, own_ink
from paraph_terminal.api.models import AttemptReport
from paraph_terminal.api.reading import STATUSES, till_route
from paraph_terminal.api.sales import Sales
from paraph_terminal.keys import AccessKeys
from paraph_terminal.signing_request import SigningRequest
from paraph_terminal.terminal import Terminal

MAX_WAITERS = 64
CANCEL_WAIT_S = 30

BEARER = Security(HTTPBearer(auto_error=False, description="A till's key, a ticket or the token."))
Wait = Annotated[
    float, Query(ge=0, le=MAX_TIMEOUT_S, description="Seconds to hold the answer until it ends.")
]
Reference = Annotated[str, Path(max_length=MAX_REFERENCE_LENGTH)]
_Responses = dict[int | str, dict[str, Any]]


def refusals(*statuses: int) -> _Responses:
    return {status: {"model": models.Refusal, "description": "Refused"} for status in statuses}


class Endpoints:
    def __init__(self, terminal: Terminal, sales: Sales) -> None:
        self._terminal, self._sales = terminal, sales
        self._waiters = 0
        self._decoding = asyncio.Lock()

    def router(self, keys: AccessKeys) -> APIRouter:
        router = APIRouter(
            dependencies=[BEARER],
            route_class=till_route(keys, self._sales, {"/v1/submissions", "/v1/tickets/use"}),
            responses=refusals(*sorted({400, 408, 409, 429, 503, *STATUSES.values()})),
            generate_unique_id_function=lambda route: route.name,
        )
        repeated: _Responses = {200: {"model": AttemptReport, "description": "A repeat"}}
        lines: _Responses = {200: {"content": {"application/x-ndjson": {}}}}
        reports: dict[str, Any] = {"response_model_exclude_none": True}
        one = "{reference:path}"
        router.post("/v1/attempts", status_code=201, responses=repeated, **reports)(self.start)
        router.post("/v1/submissions", status_code=201, responses=repeated, **reports)(self.submit)
        router.post("/v1/tickets", status_code=201)(self.issue_ticket)
        router.post("/v1/tickets/use", status_code=201, **reports)(self.use_ticket)
        router.get(f"/v1/attempts/{one}", **reports)(self.show)
        router.delete(f"/v1/attempts/{one}", **reports)(self.cancel)
        router.get(f"/v1/live/{one}", response_class=Response, responses=lines)(self.follow)
        router.post(f"/v1/clear/{one}", status_code=204)(self.clear)
        router.post(f"/v1/done/{one}", status_code=204)(self.done)
        router.get("/v1/enrolled")(self.look_up)
        router.get("/v1/receipt-key")(self.receipt_key)
        return router

    async def start(
        self, body: models.AttemptRequest, request: Request, response: Response, wait: Wait = 0
    ) -> AttemptReport:
        """Ask for a signature at the terminal. A repeat finds the same attempt."""
        sale = body.sale(self._terminal.texts.consent)
        return await self._start(request, response, sale, models.OwnInk(), wait)

    async def submit(
        self, body: models.SubmissionRequest, request: Request, response: Response, wait: Wait = 0
    ) -> AttemptReport:
        """Verify, capture or enroll with signatures that you have taken yourself."""
        return await self._start(request, response, body.sale(""), body, wait)

    async def issue_ticket(
        self, body: models.TicketRequest, request: Request
    ) -> models.IssuedTicket:
        """Make a ticket with which a page can start one sale and read its outcome."""
        asked = m.IssueTicket(request.state.key, body.sale(self._terminal.texts.consent))
        ticket = (await self._sales.ask(asked, m.Ticket)).ticket
        return models.IssuedTicket(
            ticket=ticket, reference=body.reference, expires_in_s=m.TICKET_START_S
        )

    async def use_ticket(
        self,
        request: Request,
        response: Response,
        body: models.OwnInk | None = None,
        wait: Wait = 0,
    ) -> AttemptReport:
        """Start the sale of the ticket that is sent as the key. It works once."""
        found = await self._sales.ask(m.FindSale(request.state.key), m.FoundSale)
        if found.result or found.sale is None:
            raise Refused(Reason.TICKET_SPENT)
        return await self._start(request, response, found.sale, body or models.OwnInk(), wait)

    async def show(self, reference: Reference, request: Request, wait: Wait = 0) -> AttemptReport:
        """Read a sale, also long after it has ended."""
        with self._waiting(wait):
            key = request.state.key
            return await self._report(key, await self._sales.find(key, reference), wait)

    async def cancel(self, reference: Reference, request: Request) -> AttemptReport:
        """Cancel a sale and wait for its end. A signature that has arrived is still judged."""
        key = request.state.key
        signing = self._sales.find_open(key, reference) or await self._sales.find(key, reference)
        if self._terminal.attempt is signing:
            self._terminal.cancel()
        return await self._report(key, signing, CANCEL_WAIT_S)

    async def follow(self, reference: Reference, request: Request) -> Response:
        """The prompts and the live ink of a sale, as lines of JSON until it ends."""
        return await (await self._sales.find(request.state.key, reference)).feed.endpoint(request)

    async def clear(self, reference: Reference, request: Request) -> None:
        """Let the signer start again."""
        if await self._sales.find(request.state.key, reference) is self._terminal.attempt:
            self._terminal.clear()

    async def done(self, reference: Reference, request: Request) -> None:
        """Complete the signature without waiting for the pause."""
        if await self._sales.find(request.state.key, reference) is self._terminal.attempt:
            self._terminal.done()

    async def look_up(
        self, user: Annotated[models.Id, Query(alias="id")], request: Request
    ) -> models.Enrollment:
        """Ask whether an id is enrolled."""
        answer = await self._sales.ask(m.LookUp(request.state.key, user), m.Enrolled)
        return models.Enrollment(id=user, enrolled=answer.is_enrolled)

    async def receipt_key(self, request: Request) -> models.ReceiptKey:
        """The key that checks every receipt."""
        await self._sales.ask(m.CheckKey(request.state.key), m.KeyHolds)
        status = await self._sales.ask(GetStatus(), Status)
        return models.ReceiptKey(receipt_key=status.receipt_key)

    async def _start(
        self, request: Request, response: Response, sale: m.Sale, ink: models.OwnInk, wait_s: float
    ) -> AttemptReport:
        key = request.state.key
        with self._waiting(wait_s):
            signing, is_new = await self._sales.start(key, *await self._with_ink(key, sale, ink))
            response.status_code = 201 if is_new else 200
            response.headers["Location"] = f"/v1/attempts/{quote(sale.reference, safe='')}"
            return await self._report(key, signing, wait_s)

    async def _with_ink(
        self, key: str, sale: m.Sale, ink: models.OwnInk
    ) -> tuple[m.Sale, tuple[Specimen, ...]]:
        count = len(ink.signatures)
        if sale.own_ink != bool(count) or (count > 1 and sale.kind != "enroll"):
            wanted = ("3 to 12" if sale.kind == "enroll" else "one") if sale.own_ink else "no"
            raise InputError(f"this sale takes {wanted} `signatures`, and there are {count}")
        if not sale.own_ink:
            return sale, ()
        files = [*map(own_ink.as_file, ink.signatures)]
        digest = hashlib.sha256(msgspec.msgpack.encode([files, ink.page])).hexdigest()
        sale = msgspec.structs.replace(sale, ink_sha256=digest)
        await self._sales.ask(m.FindSale(key, sale=sale), m.FoundSale)  # its scopes come first
        async with self._decoding:
            return sale, await own_ink.read_all(files, ink.page, scans=sale.scan)

    @contextmanager
    def _waiting(self, wait_s: float) -> Iterator[None]:
        if wait_s and self._waiters >= MAX_WAITERS:
            raise Problem(429, "too-many-waiters", f"{MAX_WAITERS} requests wait already")
        self._waiters += bool(wait_s)
        try:
            yield
        finally:
            self._waiters -= bool(wait_s)

    async def _report(self, key: str, signing: SigningRequest, wait_s: float) -> AttemptReport:
        sale = signing.sale
        assert sale
        with suppress(TimeoutError):
            await asyncio.wait_for(signing.ended.wait(), wait_s)
        if signing.result and signing.result.reason is Reason.SALE_ENDED:
            signing = await self._sales.find(key, sale.reference)
        return AttemptReport.of(signing.sale or sale, signing.result)
