"""The terminal's addresses, and which key opens each."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from paraph.web.exchange import acting, answer
from paraph.web.guard import needs_key
from paraph.web.server import application
from paraph_terminal import metrics, openapi
from paraph_terminal.api import Api
from paraph_terminal.keys import AccessKeys
from paraph_terminal.terminal import CheckDevices, Terminal


def terminal_app(
    terminal: Terminal, api: Api, keys: AccessKeys, check_devices: CheckDevices | None = None
) -> Starlette:
    routes = [
        *_page_routes(terminal, keys),
        *_api_routes(api, keys),
        *_monitor_routes(terminal, keys, check_devices),
    ]
    return application(Path(__file__).parent / "static" / "signer.html", routes)


def _page_routes(terminal: Terminal, keys: AccessKeys) -> list[Route]:
    return [
        Route("/feed", needs_key(terminal.feed.endpoint, keys.page)),
        Route("/clear", needs_key(acting(terminal.clear), keys.page), methods=["POST"]),
        Route("/done", needs_key(acting(terminal.done), keys.page), methods=["POST"]),
        Route("/cancel", needs_key(acting(terminal.cancel), keys.page), methods=["POST"]),
    ]


def _api_routes(api: Api, keys: AccessKeys) -> list[Route]:
    async def description(_: Request) -> Response:
        return answer(openapi.describe())

    one = "/v1/attempts/{reference:path}"
    return [
        Route("/v1/attempts", needs_key(api.start, keys.api), methods=["POST"]),
        Route(one, needs_key(api.show, keys.api)),
        Route(one, needs_key(api.cancel, keys.api), methods=["DELETE"]),
        Route("/v1/receipt-key", needs_key(api.receipt_key, keys.api)),
        Route("/openapi.json", needs_key(description, keys.api)),
    ]


def _monitor_routes(
    terminal: Terminal, keys: AccessKeys, check_devices: CheckDevices | None
) -> list[Route]:
    async def check() -> dict[str, bool]:
        devices = await check_devices() if check_devices else {}
        return {"verifier": terminal.status is not None, "pad": terminal.has_pad, **devices}

    async def health(_: Request) -> Response:
        parts = await check()
        ok = all(parts.values())
        return answer({"ok": ok, "parts": parts}, 200 if ok else 503)

    async def figures(_: Request) -> Response:
        text = terminal.metrics.render(
            await check(), is_signing=terminal.is_signing, pages=terminal.feed.viewers
        )
        return Response(text, media_type=metrics.CONTENT_TYPE)

    return [
        Route("/health", needs_key(health, keys.api, keys.monitor)),
        Route("/metrics", needs_key(figures, keys.api, keys.monitor)),
    ]
