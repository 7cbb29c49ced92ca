"""What a page should show now, streamed to it as lines of JSON."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence

import msgspec
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from paraph.messages.base import InkPoint
from paraph.signature import MAX_SAMPLES
from paraph.web.exchange import Problem

MAX_STREAMS = 8
MAX_BACKLOG = 2000  # lines; a page that is further behind is dropped, and reconnects
HEARTBEAT_S = 2.0


class Feed:
    """A view and the ink drawn since. A new view wipes the ink, here and on every page."""

    def __init__(self, view: object, greeting: object = None) -> None:
        self._greeting = greeting
        self._view, self._shown_s = view, time.monotonic()
        self._ink: list[InkPoint] = []
        self._streams: set[asyncio.Queue[bytes]] = set()
        self._closed = False

    @property
    def viewers(self) -> int:
        return len(self._streams)

    @property
    def has_ink(self) -> bool:
        return bool(self._ink)

    def show(self, view: object) -> None:
        self._view, self._shown_s, self._ink = view, time.monotonic(), []
        self._send(_line(view=view))

    def draw(self, points: Sequence[InkPoint]) -> None:
        if len(self._ink) < MAX_SAMPLES:
            self._ink += points
            self._send(_line(ink=points))

    def close(self) -> None:
        self._closed = True
        for stream in self._streams:
            stream.put_nowait(_line())

    async def endpoint(self, _: Request) -> Response:
        if len(self._streams) >= MAX_STREAMS:
            raise Problem(429, "too-many-pages", f"{MAX_STREAMS} pages are open already")
        return StreamingResponse(self._follow(), media_type="application/x-ndjson")

    def _send(self, line: bytes) -> None:
        for stream in list(self._streams):
            stream.put_nowait(line)
            if stream.qsize() > MAX_BACKLOG:
                self._streams.discard(stream)

    async def _follow(self) -> AsyncIterator[bytes]:
        stream: asyncio.Queue[bytes] = asyncio.Queue()
        age_s = time.monotonic() - self._shown_s  # so that a countdown survives a reload
        stream.put_nowait(
            _line(greeting=self._greeting, view=self._view, age_s=age_s, ink=self._ink)
        )
        self._streams.add(stream)
        try:
            while stream in self._streams and not (self._closed and stream.empty()):
                try:
                    async with asyncio.timeout(HEARTBEAT_S):
                        line = await stream.get()
                except TimeoutError:
                    line = _line()
                # One write for all that has piled up, so that a slow machine catches up.
                yield line + b"".join(stream.get_nowait() for _ in range(stream.qsize()))
        finally:
            self._streams.discard(stream)


def _line(**parts: object) -> bytes:
    return msgspec.json.encode(parts) + b"\n"
