"""What happens to a request before its fields are checked: its key, its size and its JSON."""

import asyncio
import hmac
from collections.abc import Callable, Coroutine
from typing import Any

import msgspec
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from paraph.client import Refused
from paraph.formats import check_counts
from paraph.messages import sales as m
from paraph.reasons import Reason
from paraph.web.exchange import MAX_BODY_BYTES, Problem, read_bytes
from paraph.web.guard import shown_key, unauthorized
from paraph_terminal.api.sales import Sales
from paraph_terminal.keys import AccessKeys

MAX_UPLOAD_BYTES = 16 * 2**20
MAX_UPLOAD_S = 60
MAX_UPLOADS = 2  # at a time

STATUSES = {
    Reason.UNAUTHORIZED: 401,
    Reason.TICKET_EXPIRED: 401,
    Reason.MISSING_SCOPE: 403,
    Reason.TICKET_SPENT: 403,
    Reason.UNKNOWN_REFERENCE: 404,
    Reason.SALE_ERASED: 410,
    Reason.TOO_LARGE: 413,
    Reason.REFERENCE_REUSED: 422,
}


class _ParsedRequest(Request):
    """Its body is JSON whatever its header says, as `curl -d` calls everything a form."""

    def __init__(self, request: Request, body: bytes) -> None:
        others = [each for each in request.scope["headers"] if each[0] != b"content-type"]
        headers = [*others, (b"content-type", b"application/json")]
        super().__init__({**request.scope, "headers": headers}, request.receive)
        self._body = body
        check_counts(body)
        try:
            self._json = msgspec.json.decode(body) if body else None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Problem(400, "bad-request", str(error)) from None
        except RecursionError:
            raise Problem(400, "bad-request", "the body is not a plain JSON object") from None


def till_route(keys: AccessKeys, sales: Sales, uploads: set[str]) -> type[APIRoute]:
    """The routes whose paths are in `uploads` take large bodies, once their key has held."""
    turns = asyncio.Semaphore(MAX_UPLOADS)

    async def read(request: Request, path: str) -> Request:
        request.state.key = key = _verifier_key(request, keys)
        length = request.headers.get("content-length", "0")
        is_large = "transfer-encoding" in request.headers or int(length) > MAX_BODY_BYTES
        if not (is_large and path in uploads):
            return _ParsedRequest(request, await read_bytes(request))
        if not key.startswith(m.TICKET_PREFIX):
            await sales.ask(m.CheckKey(key), m.KeyHolds)
        elif (found := await sales.ask(m.FindSale(key), m.FoundSale)).result:
            raise Refused(Reason.TICKET_SPENT)
        elif not (found.sale and found.sale.own_ink):
            return _ParsedRequest(request, await read_bytes(request))
        async with turns:
            body = await read_bytes(request, MAX_UPLOAD_BYTES, MAX_UPLOAD_S)
            return await asyncio.to_thread(_ParsedRequest, request, body)

    class TillRoute(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handler = super().get_route_handler()

            async def handle(request: Request) -> Response:
                try:
                    return await handler(await read(request, self.path))
                except RequestValidationError as error:
                    raise Problem(400, "bad-request", _describe(error)) from None
                except Refused as refusal:
                    status = STATUSES.get(refusal.reason, 400)
                    raise Problem(status, refusal.reason, str(refusal)) from None

            return handle

    return TillRoute


def _verifier_key(request: Request, keys: AccessKeys) -> str:
    """The verifier judges a till's key or ticket. The token is the terminal's own affair."""
    shown = shown_key(request)
    if hmac.compare_digest(shown.encode(), keys.api.encode()):
        return keys.sales
    if shown.startswith((m.TILL_KEY_PREFIX, m.TICKET_PREFIX)) and len(shown) <= m.MAX_KEY_LENGTH:
        return shown
    raise unauthorized()


def _describe(error: RequestValidationError) -> str:
    first = error.errors()[0]
    cause = first["msg"].removeprefix("Value error, ")
    if len(first["loc"]) > 1:
        return f"`{first['loc'][1]}`: {cause}"
    return cause if first["type"] == "value_error" else "the body must be a JSON object"
