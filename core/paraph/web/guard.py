"""Keeps other web pages, other host names and callers without a key out."""

import hmac
import re
from collections.abc import Sequence
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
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


class OtherOrigins(NamedTuple):
    """Web pages elsewhere that may call the paths under `prefix`."""

    origins: Sequence[str] = ()
    prefix: str = "/"

    def as_browsers_spell_them(self) -> set[str]:
        spelled = (origin.lower().removesuffix("/") for origin in self.origins)
        return {re.sub(r"^(https:.*):443$|^(http:.*):80$", r"\1\2", each) for each in spelled}


def guarded(app: ASGIApp, others: OtherOrigins) -> ASGIApp:
    allowed = others.as_browsers_spell_them()
    shared = CORSMiddleware(
        app,
        allow_origins=list(allowed),
        allow_methods=("GET", "POST", "DELETE"),
        allow_headers=("Authorization",),
        expose_headers=("Location",),
    )

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        headers, answering = Headers(scope=scope), app
        # Over TLS the certificate has proved the name.
        if scope["scheme"] != "https" and not _OWN_HOST.fullmatch(headers.get("host", "")):
            answering = Problem(403, "wrong-host", "address this server as 127.0.0.1").response()
        elif headers.get("origin") in allowed and scope["path"].startswith(others.prefix):
            answering = shared
        elif _is_from_another_page(headers, scope["scheme"]):
            answering = Problem(403, "wrong-origin", "that page may not call this").response()
        await answering(scope, receive, send_with_headers)

    return guard


def _is_from_another_page(headers: Headers, scheme: str) -> bool:
    own = f"{scheme}://{headers.get('host')}"
    # A link may lead here, since a page holds nothing until it has shown its key.
    from_elsewhere = (
        headers.get("sec-fetch-site") in ("cross-site", "same-site")
        and headers.get("sec-fetch-dest") != "document"
    )
    return from_elsewhere or headers.get("origin", own) != own


def shown_key(request: Request) -> str:
    """Keys travel in a header. A cookie would reach every other port of this host too."""
    scheme, _, shown = request.headers.get("authorization", "").partition(" ")
    return shown.strip() if scheme.lower() == "bearer" else ""


def unauthorized() -> Problem:
    return Problem(401, "unauthorized", "send the header `Authorization: Bearer TOKEN`")


def require_key(request: Request, *keys: str) -> None:
    shown = shown_key(request).encode()
    if not shown or not any(hmac.compare_digest(shown, key.encode()) for key in keys):
        raise unauthorized()


def needs_key(endpoint: Endpoint, *keys: str) -> Endpoint:
    async def checked(request: Request) -> Response:
        require_key(request, *keys)
        return await endpoint(request)

    return checked
