"""The HTTP API for point-of-sale software."""

import asyncio
import time
from contextlib import suppress
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from paraph.errors import Fault
from paraph.messages.client import MAX_TIMEOUT_S
from paraph.web.exchange import Problem, answer, read_body
from paraph_terminal.signing_request import SigningRequest
from paraph_terminal.terminal import Terminal
from paraph_terminal.transactions import AttemptRequest, Remembered, Transactions

MAX_WAITERS = 64
CANCEL_WAIT_S = 30


class Api:
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._transactions = Transactions()
        self._waiters = 0

    async def start(self, request: Request) -> Response:
        asked = await read_body(request, AttemptRequest)
        wait_s = self._read_wait(request)
        known = self._transactions.find(asked.reference)
        if known and known.request != asked:
            raise Problem(422, "reference-reused", "that reference belongs to another request")
        transaction = known or self._begin(asked)
        response = await self._report(transaction, wait_s, 200 if known else 201)
        response.headers["Location"] = f"/v1/attempts/{quote(asked.reference, safe='')}"
        return response

    async def show(self, request: Request) -> Response:
        transaction = self._transactions.get(request.path_params["reference"])
        return await self._report(transaction, self._read_wait(request))

    async def cancel(self, request: Request) -> Response:
        transaction = self._transactions.get(request.path_params["reference"])
        if self._terminal.attempt is transaction.attempt:
            self._terminal.cancel()
        return await self._report(transaction, CANCEL_WAIT_S)

    async def receipt_key(self, _: Request) -> Response:
        if self._terminal.status is None:
            raise Fault("no verifier answers")
        return answer({"receipt_key": self._terminal.status.receipt_key})

    async def forget_old(self) -> None:
        while True:
            await asyncio.sleep(10)
            self._transactions.forget_old(time.monotonic())

    def _begin(self, asked: AttemptRequest) -> Remembered:
        attempt = SigningRequest(
            asked.id,
            "api",
            caption=asked.name or asked.id,
            name=asked.name or asked.id,
            detail=asked.detail,
            reference=asked.reference,
            picture=asked.picture,
            timeout_s=asked.timeout_s,
        )
        if not self._terminal.begin(attempt):
            raise Problem(409, "busy", "another attempt is open; repeat the request after it")
        return self._transactions.add(asked, attempt)

    def _read_wait(self, request: Request) -> float:
        with suppress(ValueError):
            wait_s = float(request.query_params.get("wait", "0"))
            if wait_s and self._waiters >= MAX_WAITERS:
                raise Problem(429, "too-many-waiters", f"{MAX_WAITERS} requests wait already")
            if 0 <= wait_s <= MAX_TIMEOUT_S:
                return wait_s
        raise Problem(400, "bad-request", f"`wait` must be 0 to {MAX_TIMEOUT_S} seconds")

    async def _report(self, transaction: Remembered, wait_s: float, status: int = 200) -> Response:
        self._waiters += 1
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(transaction.attempt.ended.wait(), wait_s)
        finally:
            self._waiters -= 1
        return answer(transaction.report(), status)
