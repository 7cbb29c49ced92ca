"""A visitor's mouse, finger or stylus as the pen of the simulated pad."""

import asyncio
from collections import deque
from typing import Annotated

from msgspec import Meta

from paraph.web.exchange import Strict
from paraph_tools.simulated.pad import SimulatedPad

PERIOD_S = 0.01  # the page samples at this period too
LEAD_S = 0.06  # frames come in batches, and wait this long so that they can leave evenly
MAX_WAITING = 3000

Unit = Annotated[float, Meta(ge=0, le=1)]
Frame = tuple[Unit, Unit, Unit] | None  # x, y and pressure, or a lifted pen


class Frames(Strict, frozen=True):
    frames: tuple[Frame, ...]


class VisitorPen:
    def __init__(self, pad: SimulatedPad) -> None:
        self._pad = pad
        self._waiting: deque[Frame] = deque(maxlen=MAX_WAITING)
        self._arrived = asyncio.Event()

    def add(self, frames: Frames) -> None:
        self._waiting += frames.frames
        self._arrived.set()

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        is_down = False
        while await self._arrived.wait():
            due = loop.time() + LEAD_S
            while self._waiting:
                await asyncio.sleep(due - loop.time())
                if frame := self._waiting.popleft():
                    self._pad.touch(*frame)
                elif is_down:
                    # Only once: the page goes on reporting a lifted pen while others may sign.
                    self._pad.lift()
                is_down = frame is not None
                due += PERIOD_S
            self._arrived.clear()
