"""JSON requests, answers and refusals."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

MAX_BODY_BYTES = 16_384
MAX_BODY_S = 10

Body = TypeVar("Body")
Endpoint = Callable[[Request], Awaitable[Response]]


class Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A request's body. An unknown field is an error."""


class Problem(Exception):
    """A refusal. `reason` is a short, stable code."""

    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason

    def response(self) -> Response:
        response = answer({"error": self.reason, "message": str(self)}, self.status)
        if self.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response


def answer(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def done() -> Response:
    return Response(status_code=204)


def acting(action: Callable[[], object]) -> Endpoint:
    """An endpoint that needs nothing from its request and has nothing to say."""

    async def act(_: Request) -> Response:
        action()
        return done()

    return act


async def read_bytes(
    request: Request, most_bytes: int = MAX_BODY_BYTES, most_s: float = MAX_BODY_S
) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(most_s):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most_bytes:
                    raise Problem(413, "too-large", f"the limit is {most_bytes} bytes")
    except (TimeoutError, ClientDisconnect):
        raise Problem(408, "too-slow", f"the body did not arrive in {most_s} s") from None
    return bytes(body)


async def read_body(request: Request, kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(await read_bytes(request), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Problem(400, "bad-request", str(error).replace("`$.", "`")) from None
