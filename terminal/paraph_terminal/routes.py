"""The terminal's addresses, and which key opens each."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from starlette.applications import Starlette
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from paraph.messages.client import PinDigits
from paraph.messages.sales import CheckKey, KeyHolds
from paraph.web.exchange import Strict, acting, answer, done, read_body
from paraph.web.guard import needs_key, require_key
from paraph.web.server import REFUSALS, application
from paraph_terminal import metrics
from paraph_terminal.api.endpoints import BEARER, Endpoints, refusals
from paraph_terminal.api.models import Health
from paraph_terminal.api.sales import Sales
from paraph_terminal.keys import AccessKeys
from paraph_terminal.screen_pad import ScreenPad
from paraph_terminal.terminal import Terminal

HERE = Path(__file__).parent
API_PREFIX = "/v1/"  # all that the pages of allowed origins may call


def local_app(
    terminal: Terminal, api: FastAPI, keys: AccessKeys, screen: ScreenPad | None = None
) -> Starlette:
    """The signer's page, and the API behind it."""

    async def pin(request: Request) -> Response:
        terminal.type_pin((await read_body(request, Pin)).digits)
        return done()

    actions = {
        "/clear": acting(terminal.clear),
        "/done": acting(terminal.done),
        "/cancel": acting(terminal.cancel),
        "/typing": acting(terminal.begin_typing),
        "/pin": pin,
        **({"/pointer": screen.endpoint} if screen else {}),
    }
    routes: list[BaseRoute] = [
        Route("/feed", needs_key(terminal.feed.endpoint, keys.page)),
        *(
            Route(path, needs_key(act, keys.page), methods=["POST"])
            for path, act in actions.items()
        ),
        Mount("", api),
    ]
    return application(HERE / "static" / "signer.html", routes)


class Pin(Strict, frozen=True):
    digits: PinDigits


def api_app(terminal: Terminal, sales: Sales, keys: AccessKeys) -> FastAPI:
    api = FastAPI(
        title="Paraph terminal",
        version=version("paraph"),
        summary="Ask for a signature, and get an outcome with a signed receipt.",
        openapi_url=None,
        exception_handlers=REFUSALS,
        redirect_slashes=False,
    )
    tills = Endpoints(terminal, sales).router(keys)

    @tills.get("/openapi.json", include_in_schema=False)
    async def description(request: Request) -> Response:
        if request.state.key != keys.sales:
            await sales.ask(CheckKey(request.state.key), KeyHolds)
        return answer(api.openapi())

    api.include_router(tills)
    api.include_router(_monitoring(terminal, keys))
    modules = StaticFiles(directory=HERE / "api" / "js", packages=[("paraph.web", "static")])
    api.mount(f"{API_PREFIX}js", modules)
    return api


def _monitoring(terminal: Terminal, keys: AccessKeys) -> APIRouter:
    router = APIRouter(dependencies=[BEARER], responses=refusals(401, 403))
    failing: dict[int | str, dict[str, Any]] = {503: {"model": Health}}
    text: dict[int | str, dict[str, Any]] = {200: {"content": {"text/plain": {}}}}

    @router.get("/health", operation_id="health", responses=failing)
    async def health(request: Request, response: Response) -> Health:
        """Whether every part works. It takes the token or the monitor key."""
        require_key(request, keys.api, keys.monitor)
        parts = await terminal.check_parts()
        response.status_code = 200 if all(parts.values()) else 503
        return Health(ok=all(parts.values()), parts=parts)

    @router.get("/metrics", operation_id="metrics", response_class=Response, responses=text)
    async def figures(request: Request) -> Response:
        """For Prometheus. It takes the token or the monitor key."""
        require_key(request, keys.api, keys.monitor)
        parts, pages = await terminal.check_parts(), terminal.feed.viewers
        rendered = terminal.metrics.render(parts, is_signing=terminal.is_signing, pages=pages)
        return Response(rendered, media_type=metrics.CONTENT_TYPE)

    return router
