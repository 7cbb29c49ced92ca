"""The terminal proper: one attempt at a time, what the page shows, and what an accept sets off."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import msgspec

from paraph.client import Client, OnEvent
from paraph.errors import Fault, InputError
from paraph.messages.base import PadInfo
from paraph.messages.client import Event, Ink, Result, Status
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.settings.terminal import TerminalSettings
from paraph.web.feed import Feed
from paraph.web.worker import Worker
from paraph_terminal.attempt import Attempt
from paraph_terminal.metrics import Metrics
from paraph_terminal.screens import Screen, screen_for

STATUS_INTERVAL_S = 1.0

Output = Callable[[Attempt], None]
log = logging.getLogger(__name__)


class Terminal:
    def __init__(
        self, settings: TerminalSettings, outputs: Sequence[Output], home: Path | None = None
    ) -> None:
        self.settings = settings
        self.status: Status | None = None
        self.attempt: Attempt | None = None
        self.is_signing = False
        self.metrics = Metrics()
        greeting = {"texts": settings.texts, "badge": settings.badge is not None}
        self.feed = Feed(self._idle_screen(), greeting)
        self._outputs = outputs
        self._signer = Worker(Client(home))
        self._watcher = Worker(Client(home))
        self._task: asyncio.Task[None] | None = None
        self._back_to_idle: asyncio.TimerHandle | None = None
        self._closing = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closing = True
        self.cancel()
        if self._task:
            await self._task
        self.feed.close()
        await asyncio.gather(self._signer.close(), self._watcher.close())

    @property
    def has_pad(self) -> bool:
        return len(self._fitting_pads()) == 1

    def begin(self, attempt: Attempt) -> bool:
        """False while another attempt is open."""
        if self.attempt or self._closing:
            return False

        def verify(client: Client, on_event: OnEvent) -> Result:
            return client.verify(
                attempt.user,
                pad=self.settings.pad,
                timeout_s=attempt.timeout_s or self.settings.timeout_s,
                reference=attempt.reference,
                picture=attempt.picture,
                conceal=True,
                on_event=on_event,
            )

        self.attempt = attempt
        answer = self._signer.use_pad(verify, lambda event: self._on_event(attempt, event))
        self._task = asyncio.create_task(self._conclude(attempt, answer))
        return True

    def cancel(self) -> None:
        if self.attempt:
            self._signer.cancel()

    def clear(self) -> None:
        if self.attempt:
            self._signer.clear()

    def announce(self, screen: Screen) -> None:
        """Show `screen` for a while, then the idle one."""
        self._show(screen)
        loop = asyncio.get_running_loop()
        self._back_to_idle = loop.call_later(self.settings.outcome_s, self._rest)

    async def watch_verifier(self) -> None:
        """Keep the idle screen and the health report true."""
        logged = None
        while True:
            before = self._idle_screen()
            trouble = await self._refresh_status()
            if trouble and trouble != logged:
                log.warning("%s", trouble)
            logged = trouble
            if self._idle_screen() != before and not (self.is_signing or self._back_to_idle):
                self._rest()
            await asyncio.sleep(STATUS_INTERVAL_S)

    async def _refresh_status(self) -> str | None:
        """Returns what keeps people from signing, if anything does."""
        try:
            self.status = await self._watcher.ask(Client.status)
        except (Fault, InputError) as error:
            self.status = None
            return str(error)
        if self.has_pad:
            return None
        names = ", ".join(pad.name for pad in self.status.pads[:10]) or "none"
        return f"no pad to sign on; plug it in, or set terminal.pad to one of those seen: {names}"

    def _fitting_pads(self) -> list[PadInfo]:
        pads = self.status.pads if self.status else ()
        return [pad for pad in pads if self.settings.pad in (None, pad.name)]

    def _idle_screen(self) -> Screen:
        if self.status is None:
            return Screen("offline")
        return Screen("idle" if self.has_pad else "error" if self._fitting_pads() else "no_pad")

    def _rest(self) -> None:
        self._show(self._idle_screen())

    def _show(self, screen: Screen) -> None:
        if self._back_to_idle:
            self._back_to_idle.cancel()
        self._back_to_idle = None
        self.is_signing = screen.state == "signing"
        self.feed.show(screen)

    def _on_event(self, attempt: Attempt, event: Event) -> None:
        if isinstance(event, Ink):
            self.feed.draw(event.points)
        else:
            again = event.reason is not None
            self._show(Screen("signing", attempt.caption, attempt.detail, event.pad.aspect, again))

    async def _conclude(self, attempt: Attempt, answer: asyncio.Future[Result]) -> None:
        started = time.monotonic()
        try:
            result = await answer
        except Exception as error:  # whatever broke, the attempt must end and the door stay shut
            result = Result.of(Reason.FAULT, str(error))
        if attempt.is_unknown_badge and result.accepted:
            result = msgspec.structs.replace(result, outcome=Outcome.NOT_ENROLLED)
        self.attempt = None
        attempt.end(result)
        self.announce(screen_for(result, attempt.name))
        self.metrics.count_attempt(attempt.source, result.outcome, time.monotonic() - started)
        if result.accepted:
            for output in self._outputs:
                output(attempt)
        cause = f": {result.message}" if result.outcome is Outcome.ERROR else ""
        log.info("%s attempt ended in %s%s", attempt.source, result.outcome, cause)
