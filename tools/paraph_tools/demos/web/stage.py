"""What stands in for hardware in the demo: badges, a door, and hands that hold the pen."""

import asyncio
import itertools
import zlib
from typing import Literal

from starlette.requests import Request
from starlette.responses import Response

from paraph.messages.admin import DEFAULT_REFERENCES
from paraph.web.exchange import Strict, answer, done, read_body
from paraph.web.feed import Feed
from paraph_desk.desk import Desk
from paraph_terminal.notices import AttemptNotice, Notice
from paraph_tools.demos.web.cast import CAST
from paraph_tools.demos.web.pen import Frames, VisitorPen
from paraph_tools.simulated.sandbox import Sandbox

DOOR_OPEN_S = 3.0


class Signer(Strict, frozen=True):
    hand: Literal["genuine", "forgery"]


class Cable(Strict, frozen=True):
    plugged: bool


def badge_of(user: str) -> str:
    return f"{zlib.crc32(user.encode()):010}"


class Stage:
    def __init__(self, sandbox: Sandbox, desk: Desk) -> None:
        self.pen = VisitorPen(sandbox.pad)
        self._state = {"open": False, "plugged": True}
        self.feed = Feed(self._state)
        self._pad = sandbox.pad
        self._desk = desk
        self._turns = itertools.count(DEFAULT_REFERENCES)

    def open_door(self, notice: Notice) -> None:
        is_badge = isinstance(notice, AttemptNotice) and notice.source == "badge"
        if is_badge and notice.event == "accept":
            self._change("open", True)
            asyncio.get_running_loop().call_later(DOOR_OPEN_S, self._change, "open", False)

    async def badges(self, _: Request) -> Response:
        """Hand a badge to everyone who is enrolled and has never had one."""
        people = await self._desk.admin.users()
        for person in people:
            if not (person.details.badges or person.details.withdrawn_badges):
                badges = (badge_of(person.user),)
                await self._desk.admin.change_person(person.user, add_badges=badges)
        return answer([{"badge": badge_of(person.user), "id": person.user} for person in people])

    async def draw(self, request: Request) -> Response:
        self.pen.add(await read_body(request, Frames))
        return done()

    async def play(self, request: Request) -> Response:
        hand = (await read_body(request, Signer)).hand
        write = CAST["Ada"].genuine if hand == "genuine" else CAST["Ada"].forgery
        self._pad.stop()
        await asyncio.to_thread(self._pad.play, write(next(self._turns)))
        return done()

    async def plug(self, request: Request) -> Response:
        plugged = (await read_body(request, Cable)).plugged
        await asyncio.to_thread(self._pad.plug if plugged else self._pad.unplug)
        self._change("plugged", plugged)
        return done()

    def _change(self, part: str, value: bool) -> None:
        self._state[part] = value
        self.feed.show(self._state)
