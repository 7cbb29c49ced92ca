"""The terminal proper: one attempt at a time, what the page shows, and what an accept sets off."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Self

import msgspec

from paraph.client import AsyncClient
from paraph.errors import Fault, InputError
from paraph.messages.base import PadInfo
from paraph.messages.client import Event, Ink, Result, Status
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.settings.terminal import TerminalSettings
from paraph.web.feed import Feed
from paraph_terminal.metrics import Metrics
from paraph_terminal.screens import TROUBLES, Screen, screen_for
from paraph_terminal.signing_request import SigningRequest
from paraph_terminal.texts import translated

STATUS_INTERVAL_S = 1.0
STATUS_LIMIT_S = 5.0

Output = Callable[[SigningRequest], None]
CheckDevices = Callable[[], Awaitable[dict[str, bool]]]
log = logging.getLogger(__name__)


class Terminal:
    def __init__(
        self, settings: TerminalSettings, outputs: Sequence[Output], home: Path | None = None
    ) -> None:
        self.settings = settings
        self.status: Status | None = None
        self.attempt: SigningRequest | None = None
        self.metrics = Metrics()
        self.texts = translated(settings.texts)
        self.devices: dict[str, bool] = {}  # whether each part of reading badges works
        self._screen = self._idle_screen()
        greeting = {"texts": self.texts, "badge": settings.badge is not None}
        self.feed = Feed(self._screen, greeting)
        self._outputs = outputs
        self._signer = AsyncClient(home)
        self._watcher = AsyncClient(home)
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
        await asyncio.gather(self._signer.aclose(), self._watcher.aclose())

    @property
    def has_pad(self) -> bool:
        return len(self._fitting_pads()) == 1

    @property
    def is_signing(self) -> bool:
        return self._screen.state == "signing"

    def begin(self, attempt: SigningRequest) -> bool:
        """False while another attempt is open."""
        if self.attempt or self._closing:
            return False
        self.attempt = attempt
        self._task = asyncio.create_task(self._run(attempt))
        return True

    def cancel(self) -> None:
        if self.attempt:
            self.attempt.is_cancelled = True
            self._signer.cancel()

    def clear(self) -> None:
        if self.attempt:
            self._signer.clear()

    def done(self) -> None:
        if self.attempt:
            self._signer.done()

    def announce(self, screen: Screen) -> None:
        """Show `screen` for a while, then the idle one."""
        self._show(screen)
        loop = asyncio.get_running_loop()
        self._back_to_idle = loop.call_later(self.settings.outcome_s, self._rest)

    async def watch(self, check_devices: CheckDevices | None = None) -> None:
        """Keep the idle screen and the health report true."""
        logged = None
        while True:
            shown = self._screen
            self.devices = await check_devices() if check_devices else {}
            trouble = await self._refresh_status()
            if trouble and trouble != logged:
                log.warning("%s", trouble)
            logged = trouble
            # An outcome stays for its time, unless it names a trouble that has passed since.
            may_change = shown.state in TROUBLES or not (self.is_signing or self._back_to_idle)
            if may_change and shown is self._screen and shown != self._idle_screen():
                self._rest()
            await asyncio.sleep(STATUS_INTERVAL_S)

    async def _refresh_status(self) -> str | None:
        """Returns what keeps people from signing, if anything does."""
        try:
            self.status = await asyncio.wait_for(self._watcher.status(), STATUS_LIMIT_S)
        except (Fault, InputError, TimeoutError) as error:
            self.status = None
            return str(error) or "the verifier does not answer"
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
        if not self.has_pad:
            return Screen("error" if self._fitting_pads() else "no_pad")
        return Screen("idle" if all(self.devices.values()) else "no_badges")

    def _rest(self) -> None:
        self._show(self._idle_screen())

    def _show(self, screen: Screen) -> None:
        if self._back_to_idle:
            self._back_to_idle.cancel()
        self._back_to_idle = None
        self._screen = screen
        self.feed.show(screen)

    def _on_event(self, attempt: SigningRequest, event: Event) -> None:
        if isinstance(event, Ink):
            self.feed.draw(event.points)
        elif attempt.is_cancelled:
            self._signer.cancel()  # it came before the request had been sent
        else:
            about = (attempt.caption, attempt.detail, event.pad.aspect)
            self._show(Screen("signing", *about, event.reason is not None, left_s=event.left_s))

    async def _run(self, attempt: SigningRequest) -> None:
        started = time.monotonic()
        try:
            result = await self._signer.verify(
                attempt.user,
                pad=self.settings.pad,
                timeout_s=attempt.timeout_s or self.settings.timeout_s,
                reference=attempt.reference,
                picture=attempt.picture,
                conceal=True,
                on_event=lambda event: self._on_event(attempt, event),
            )
        except Exception as error:  # whatever broke, the attempt must end and the door stay shut
            result = Result.of(Reason.FAULT, str(error))
        if attempt.is_unknown_badge and result.accepted:
            result = msgspec.structs.replace(result, outcome=Outcome.NOT_ENROLLED)
        self.attempt = None
        attempt.end(result)
        if result.accepted:
            for output in self._outputs:
                output(attempt)
        self.announce(screen_for(result, attempt.name))
        self.metrics.count_attempt(attempt.source, result.outcome, time.monotonic() - started)
        cause = f": {result.message}" if result.outcome is Outcome.ERROR else ""
        log.info("%s attempt ended in %s%s", attempt.source, result.outcome, cause)
