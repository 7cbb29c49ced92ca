"""The real terminal and desk, under one address with the demo's own page."""

import asyncio
import math
import socket
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route

from paraph.places import Places
from paraph.settings.terminal import BadgeSettings, TerminalSettings, Texts
from paraph.web.exchange import Strict, answer, done, read_body
from paraph.web.guard import needs_key
from paraph.web.server import address, application, serving, until_stopped
from paraph_desk.corpus import Corpus
from paraph_desk.desk import Desk
from paraph_desk.routes import desk_app
from paraph_desk.session import DeskAccess
from paraph_terminal.api.sales import Sales
from paraph_terminal.badges import Badges
from paraph_terminal.keys import AccessKeys, load_keys
from paraph_terminal.routes import api_app, local_app
from paraph_terminal.terminal import Terminal
from paraph_tools.demos.web.cast import enroll_cast, queue_a_scan
from paraph_tools.demos.web.stage import Stage, badge_of
from paraph_tools.simulated.sandbox import Sandbox

PAGE = Path(__file__).parent / "static" / "demo.html"
SETTINGS = TerminalSettings(
    timeout_s=60, badge=BadgeSettings("the page"), texts=Texts(place="North entrance")
)


class Badge(Strict, frozen=True):
    badge: str


async def serve(sandbox: Sandbox, listener: socket.socket) -> None:
    keys = load_keys(Places.find(sandbox.home))
    desk = Desk(DeskAccess(idle_s=math.inf), home=sandbox.home)
    await asyncio.to_thread(enroll_cast, sandbox.admin())
    stage = Stage(sandbox, desk)
    terminal = Terminal(SETTINGS, sandbox.home)
    terminal.on_notice.append(stage.open_door)
    sales = Sales(terminal, sandbox.home)
    routes = [
        Mount("/terminal", local_app(terminal, api_app(terminal, sales, keys), keys)),
        Mount("/desk", desk_app(desk, Corpus(sandbox.home / "study"))),
        *_stage_routes(stage, Badges(terminal, sandbox.home / "badges.csv"), terminal, desk, keys),
    ]
    async with serving(application(PAGE, routes), listener), sales, terminal, desk:
        scans = asyncio.create_task(asyncio.to_thread(queue_a_scan, sandbox.admin()))
        link = f"{address(listener.getsockname()[1])}#{keys.api}"
        print(
            f"\nOpen this link, and press Ctrl-C here when you are done:\n\n  {link}\n", flush=True
        )
        await until_stopped(terminal.watch(), sales.forget_old(), stage.pen.run())
        stage.feed.close()
        await asyncio.gather(scans, return_exceptions=True)


def _stage_routes(
    stage: Stage, badges: Badges, terminal: Terminal, desk: Desk, keys: AccessKeys
) -> list[BaseRoute]:
    async def frames(_: Request) -> Response:
        ticket = desk.session.issue_ticket()
        return answer({"terminal": f"terminal/#{keys.page}", "desk": f"desk/#{ticket}"})

    async def present(request: Request) -> Response:
        await badges.present((await read_body(request, Badge)).badge)
        return done()

    async def play(request: Request) -> Response:
        if not (terminal.attempt or desk.is_pad_taken):
            await badges.present(badge_of("Ada"))
        # The pad keeps no ink before it is armed.
        while terminal.attempt and not terminal.is_signing:
            await asyncio.sleep(0.02)
        return await stage.play(request) if terminal.attempt or desk.is_pad_taken else done()

    actions = {
        "/frames": frames,
        "/badges": stage.badges,
        "/present": present,
        "/draw": stage.draw,
        "/play": play,
        "/plug": stage.plug,
    }
    return [
        Route("/feed", needs_key(stage.feed.endpoint, keys.api)),
        *(Route(path, needs_key(act, keys.api), methods=["POST"]) for path, act in actions.items()),
    ]
