"""The signer's page as the pad: its pointer events go on to the capture daemon."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from math import inf
from typing import Annotated, Literal

from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response

from paraph.errors import Fault
from paraph.messages.base import Share
from paraph.messages.screen import POINTER_SAMPLE, PointerState
from paraph.places import Places
from paraph.web.exchange import Strict, done, read_body

SILENCE_S = 3.0  # a page whose pointer is down reports several times a second
MAX_BACKLOG_BYTES = 2**20

Milliseconds = Annotated[float, Meta(ge=0, le=1e12)]
Pressure = Annotated[float, Meta(ge=0, le=1)]


class PointerBatch(Strict, frozen=True):
    """Times are on the page's clock. Each page counts its batches, so that a lost one shows."""

    page: Annotated[str, Meta(max_length=64)]
    number: int
    sent_ms: Milliseconds
    samples: list[tuple[Milliseconds, Share, Share, Pressure, Literal[0, 1, 2]]]


class ScreenPad:
    def __init__(self) -> None:
        self._daemon: asyncio.StreamWriter | None = None
        self._expected = ("", 0)
        self._heard_s = -inf
        self._offset_s = 0.0
        self._is_down = False
        self._silence: asyncio.TimerHandle | None = None

    async def endpoint(self, request: Request) -> Response:
        self._take(await read_body(request, PointerBatch))
        return done()

    async def connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.hang_up()
        self._daemon = writer

    def hang_up(self) -> None:
        if self._daemon:
            self._daemon.close()
        self._daemon = None

    def _take(self, batch: PointerBatch) -> None:
        now_s, (page, number) = time.monotonic(), self._expected
        is_same_page = batch.page == page
        if (is_same_page and batch.number != number) or (self._is_down and not is_same_page):
            self._lose()
        # One offset for a whole signature, so that delays on the way do not bend its timing.
        if not is_same_page or now_s - self._heard_s > SILENCE_S:
            self._offset_s = now_s - batch.sent_ms / 1000
        self._expected, self._heard_s = (batch.page, batch.number + 1), now_s
        for time_ms, x, y, pressure, state in batch.samples:
            self._send(self._offset_s + time_ms / 1000, PointerState(state), x, y, pressure)
        if self._silence:
            self._silence.cancel()
        if self._is_down:
            self._silence = asyncio.get_running_loop().call_later(SILENCE_S, self._lose)

    def _lose(self) -> None:
        for state in (PointerState.LOST, PointerState.UP):
            self._send(time.monotonic(), state, 0, 0, 0)

    def _send(
        self, time_s: float, state: PointerState, x: float, y: float, pressure: float
    ) -> None:
        self._is_down = state is PointerState.DOWN
        if self._daemon and self._daemon.transport.get_write_buffer_size() > MAX_BACKLOG_BYTES:
            self._daemon.transport.abort()
        if self._daemon and not self._daemon.is_closing():
            self._daemon.write(POINTER_SAMPLE.pack(time_s, x, y, pressure, state))


@asynccontextmanager
async def open_screen_pad(places: Places) -> AsyncIterator[ScreenPad]:
    pad, path = ScreenPad(), places.screen_socket
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        server = await asyncio.start_unix_server(pad.connect, places.short_enough(path))
        path.chmod(0o660)
    except OSError as error:
        raise Fault(f"cannot listen on {path}: {error.strerror}") from None
    try:
        yield pad
    finally:
        server.close()
        pad.hang_up()
