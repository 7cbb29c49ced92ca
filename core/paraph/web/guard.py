"""Keeps other web pages, other host names and callers without a key out."""

import hmac
import re

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paraph.web.exchange import Endpoint, Problem

# Any other name could be pointed at this machine by whoever owns it. A tunnel may change the port.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE)
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        b"img-src 'self' data:; frame-src 'self'; frame-ancestors 'self'; base-uri 'none'; "
        b"form-action 'none'; require-trusted-types-for 'script'",
    ),
    (b"cache-control", b"no-store"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


def guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        problem = _find_stranger(Headers(scope=scope))
        await (problem.response() if problem else app)(scope, receive, send_with_headers)

    return guard


def _find_stranger(headers: Headers) -> Problem | None:
    host = headers.get("host", "")
    if not _OWN_HOST.fullmatch(host):
        return Problem(403, "wrong-host", "address this server as 127.0.0.1")
    # A link may lead here, since a page holds nothing until it has shown its key.
    from_elsewhere = (
        headers.get("sec-fetch-site") in ("cross-site", "same-site")
        and headers.get("sec-fetch-dest") != "document"
    )
    if from_elsewhere or headers.get("origin", f"http://{host}") != f"http://{host}":
        return Problem(403, "wrong-origin", "other web pages may not call this server")
    return None


def require_key(request: Request, *keys: str) -> None:
    """Keys travel in a header. A cookie would reach every other port of this host too."""
    scheme, _, shown = request.headers.get("authorization", "").partition(" ")
    fits = any(hmac.compare_digest(shown.strip().encode(), key.encode()) for key in keys)
    if scheme.lower() != "bearer" or not fits:
        raise Problem(401, "unauthorized", "send the header `Authorization: Bearer TOKEN`")


def needs_key(endpoint: Endpoint, *keys: str) -> Endpoint:
    async def checked(request: Request) -> Response:
        require_key(request, *keys)
        return await endpoint(request)

    return checked
