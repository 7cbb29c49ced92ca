"""Who may use the desk, and for how long."""

import asyncio
import hmac
import secrets
import time

from starlette.requests import Request
from starlette.responses import Response

from paraph.web.exchange import Endpoint, Problem, Strict, answer, read_body
from paraph.web.guard import require_key


class Ticket(Strict, frozen=True):
    ticket: str


class DeskAccess:
    """A ticket in the printed link buys the key, once. So a browser's history opens nothing."""

    def __init__(self, idle_s: float) -> None:
        self.key = secrets.token_urlsafe(32)
        self._ticket: str | None = None
        self._idle_s = idle_s
        self._last_use = _now_s()
        self._ended = False

    def issue_ticket(self) -> str:
        self._ticket = secrets.token_urlsafe(32)
        return self._ticket

    async def redeem(self, request: Request) -> Response:
        shown = (await read_body(request, Ticket)).ticket
        if not (self._ticket and hmac.compare_digest(shown.encode(), self._ticket.encode())):
            raise Problem(401, "unauthorized", "this link has been used; start `paraph desk` again")
        self._ticket = None
        self.touch()
        return answer({"key": self.key})

    def admitted(self, endpoint: Endpoint) -> Endpoint:
        """`endpoint` for the holder of the key. Each call counts as use."""

        async def checked(request: Request) -> Response:
            require_key(request, self.key)
            if self._ended or self._left_s() <= 0:
                raise Problem(401, "unauthorized", "the desk has closed")
            self.touch()
            return await endpoint(request)

        return checked

    def touch(self) -> None:
        self._last_use = _now_s()

    def end(self) -> None:
        self._ended = True

    async def until_over(self) -> None:
        while not self._ended and self._left_s() > 0:
            await asyncio.sleep(0.2)

    def _left_s(self) -> float:
        return self._last_use + self._idle_s - _now_s()


def _now_s() -> float:
    """Unlike the monotonic clock, this one runs on while a laptop sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)
