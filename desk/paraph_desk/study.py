"""Collecting skilled forgeries as in section 2.9.1 of Kholmatov's thesis: watch, trace, forge.

Only signatures given for the study are replayed. Nothing here reads the store.
"""

import asyncio
from itertools import starmap
from typing import Literal

from starlette.requests import Request
from starlette.responses import Response

from paraph.admin import AsyncAdmin
from paraph.client import OnEvent
from paraph.formats.data_url import picture_url
from paraph.signature import Signature
from paraph.web.exchange import Strict, answer, done, read_body
from paraph_desk.corpus import Corpus, Label
from paraph_desk.desk import SIGNING_TIME_S, Desk

_TITLES = {"genuine": "Signing as", "practice": "Tracing", "forgery": "Forging"}


class Consent(Strict, frozen=True):
    consent: Literal[True]


class WriterName(Strict, frozen=True):
    writer: str


class Take(WriterName, frozen=True):
    label: Label | Literal["practice"]


class Drop(WriterName, frozen=True):
    file: str


class Watch(WriterName, frozen=True):
    turn: int = 0


class ForgeryStudy:
    def __init__(self, desk: Desk, corpus: Corpus) -> None:
        self._desk = desk
        self._corpus = corpus

    async def writers(self, _: Request) -> Response:
        return answer(await asyncio.to_thread(self._corpus.writers))

    async def add_writer(self, request: Request) -> Response:
        await read_body(request, Consent)
        return answer({"writer": self._corpus.add_writer()})

    async def erase_writer(self, request: Request) -> Response:
        self._corpus.erase_writer((await read_body(request, WriterName)).writer)
        return done()

    async def take(self, request: Request) -> Response:
        asked = await read_body(request, Take)
        if asked.label == "genuine":
            self._corpus.folder_of(asked.writer)
        else:
            self._corpus.model(asked.writer, 0)

        async def capture(admin: AsyncAdmin, on_event: OnEvent) -> Signature:
            return await admin.capture(
                pad=self._desk.pad, timeout_s=SIGNING_TIME_S, on_event=on_event
            )

        title = f"{_TITLES[asked.label]} {asked.writer}"
        signature = await self._desk.use_pad(request, title, capture)
        file = None
        if asked.label != "practice":
            file = self._corpus.save(asked.writer, asked.label, signature)
        return answer(_shown(file, signature))

    async def signatures(self, request: Request) -> Response:
        saved = self._corpus.signatures((await read_body(request, WriterName)).writer)
        return answer(await asyncio.to_thread(list, starmap(_shown, saved)))

    async def drop(self, request: Request) -> Response:
        asked = await read_body(request, Drop)
        self._corpus.drop(asked.writer, asked.file)
        return done()

    async def watch(self, request: Request) -> Response:
        asked = await read_body(request, Watch)
        return answer(_animation(self._corpus.model(asked.writer, asked.turn)))


def _shown(file: str | None, signature: Signature) -> object:
    return {"file": file, "picture": picture_url(signature), "duration_s": signature.duration_s}


def _animation(signature: Signature) -> object:
    """Points as [seconds, x, y, starts a stroke]: centred, y down, and 1 across the longer side."""
    points = [(p, index == 0) for stroke in signature.strokes() for index, p in enumerate(stroke)]
    x, y = [p.x for p, _ in points], [p.y for p, _ in points]
    size = max(max(x) - min(x), max(y) - min(y)) or 1.0
    middle_x, middle_y = (max(x) + min(x)) / 2, (max(y) + min(y)) / 2
    start_s = points[0][0].time_s or 0.0
    return {
        "points": [
            ((p.time_s or 0.0) - start_s, (p.x - middle_x) / size, (middle_y - p.y) / size, starts)
            for p, starts in points
        ],
        "size_mm": signature.units_per_mm and size / signature.units_per_mm,
        "duration_s": signature.duration_s,
    }
