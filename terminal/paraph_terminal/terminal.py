"""The terminal proper: one attempt at a time, what the page shows, and what an accept sets off."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from paraph.errors import Fault, InputError
from paraph.messages.base import PadInfo
from paraph.messages.client import Claim, Event, Ink, Result, Status
from paraph.messages.sales import StartSale
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.settings.terminal import TerminalSettings
from paraph.web.feed import Feed
from paraph_terminal.client import TerminalClient
from paraph_terminal.metrics import Metrics
from paraph_terminal.notices import Notice, Outages, notice_of_attempt
from paraph_terminal.screens import TROUBLES, Screen, after_panel, screen_for, signing_screen
from paraph_terminal.signing_request import SigningRequest
from paraph_terminal.texts import translated

if TYPE_CHECKING:
    from paraph_terminal.panel import Panel

STATUS_INTERVAL_S = 1.0
STATUS_LIMIT_S = 5.0
RELOAD_S = 3.0

log = logging.getLogger(__name__)


class Terminal:
    """`on_notice` hears of accepts, lockouts and outages. Each of `checks` tries one part."""

    def __init__(
        self, settings: TerminalSettings, home: Path | None = None, screen_pad: str | None = None
    ) -> None:
        self.settings = settings
        self.pad = settings.pad or screen_pad
        self.on_notice: list[Callable[[Notice], None]] = []
        self.checks: dict[str, Callable[[], Awaitable[bool]]] = {}
        self.panel: Panel | None = None
        self.status: Status | None = None
        self.attempt: SigningRequest | None = None
        self.metrics = Metrics()
        self.texts = translated(settings.texts)
        self._door = self.pad
        self._parts: dict[str, bool] = {}
        self._screen = self._idle_screen()
        greeting = {"texts": self.texts, "badge": settings.badge is not None}
        self.feed = Feed(self._screen, greeting)
        self._signer, self._watcher = TerminalClient(home), TerminalClient(home)
        self._task: asyncio.Task[None] | None = None
        self._back_to_idle: asyncio.TimerHandle | None = None
        self._closing = False
        self._consent_seen_s = 0.0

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
    def is_signing(self) -> bool:
        return self._screen.state == "signing"

    def begin(self, attempt: SigningRequest, request: Claim | StartSale) -> bool:
        """False while another attempt is open."""
        if self.attempt or self._closing:
            return False
        self.attempt = attempt
        self._task = asyncio.create_task(self._run(attempt, request))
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

    def begin_typing(self) -> None:
        if self.attempt:
            self.attempt.is_typing = True

    def type_pin(self, digits: str) -> None:
        if self.attempt:
            self._signer.type_pin(digits)

    def announce(self, screen: Screen) -> None:
        """Show `screen` for a while, then the idle one."""
        self._show(screen)
        loop = asyncio.get_running_loop()
        self._back_to_idle = loop.call_later(self.settings.outcome_s, self._rest)

    async def check_parts(self) -> dict[str, bool]:
        """Whether each works."""
        parts = {"verifier": self.status is not None, "pad": len(self._fitting_pads()) == 1}
        parts |= {name: await check() for name, check in self.checks.items()}
        return parts | ({"panel": self.panel.is_online} if self.panel else {})

    async def watch(self) -> None:
        """Keep the idle screen and the health report true."""
        logged, outages = None, Outages()
        while True:
            shown = self._screen
            trouble = await self._refresh_status()
            if trouble and trouble != logged:
                log.warning("%s", trouble)
            logged, self._parts = trouble, await self.check_parts()
            for notice in outages.follow(self._parts, self._door, time.monotonic()):
                self._tell(notice)
            self._guard_consent()
            # An outcome stays for its time, unless it names a trouble that has passed since.
            may_change = shown.state in TROUBLES or not (self.attempt or self._back_to_idle)
            if may_change and shown is self._screen and shown != self._idle_screen():
                self._rest()
            await asyncio.sleep(STATUS_INTERVAL_S)

    def _guard_consent(self) -> None:
        """An enrollment outlives a reload of the page, but not its loss."""
        sale = self.attempt.sale if self.attempt else None
        if self.feed.viewers or not (sale and sale.consent):
            self._consent_seen_s = time.monotonic()
        elif time.monotonic() - self._consent_seen_s > RELOAD_S:
            self.cancel()

    async def _refresh_status(self) -> str | None:
        """Returns what keeps people from signing, if anything does."""
        try:
            self.status = await asyncio.wait_for(self._watcher.status(), STATUS_LIMIT_S)
        except (Fault, InputError, TimeoutError) as error:
            self.status = None
            return str(error) or "the verifier does not answer"
        if len(pads := self._fitting_pads()) == 1:
            self._door = pads[0].name
            return None
        names = ", ".join(pad.name for pad in self.status.pads[:10]) or "none"
        return f"no pad to sign on; plug it in, or set terminal.pad to one of those seen: {names}"

    def _fitting_pads(self) -> list[PadInfo]:
        pads = self.status.pads if self.status else ()
        return [pad for pad in pads if self.pad in (None, pad.name)]

    def _idle_screen(self) -> Screen:
        if self.status is None:
            return Screen("offline")
        if len(pads := self._fitting_pads()) != 1:
            return Screen("error" if pads else "no_pad")
        if not self._parts.get("panel", True):
            return Screen("no_panel")
        has_badges = all(self._parts.get(part, True) for part in ("badge_reader", "badge_list"))
        return Screen("idle" if has_badges else "no_badges")

    def _rest(self) -> None:
        self._show(self._idle_screen())

    def _show(self, screen: Screen) -> None:
        if self._back_to_idle:
            self._back_to_idle.cancel()
        self._back_to_idle = None
        self._screen = screen
        self.feed.show(screen)

    def _tell(self, notice: Notice) -> None:
        for listener in self.on_notice:
            listener(notice)

    def _on_event(self, attempt: SigningRequest, event: Event) -> None:
        if isinstance(event, Ink):
            self.feed.draw(event.points)
            attempt.feed.draw(event.points)
        elif attempt.is_cancelled:
            self._signer.cancel()  # it came before the request had been sent
        else:
            self._show(screen := signing_screen(attempt, event))
            attempt.feed.show(screen)

    async def _run(self, attempt: SigningRequest, request: Claim | StartSale) -> None:
        started, verdict = time.monotonic(), None
        try:
            result = await self._signer.attempt(request, partial(self._on_event, attempt))
            if (
                isinstance(request, StartSale)
                and result.reason is Reason.LATE
                and not result.receipt
            ):
                # Else the store would hold an accept for a sale that the till was told had failed.
                late = await self._signer.attempt(replace(request, pad=self._door, came_late=True))
                result = late if late.receipt else result
            screen = screen_for(result, attempt.name or result.name or result.user)
            if result.accepted and attempt.badge and self.panel:
                self._show(Screen("asking_panel"))
                screen = after_panel(screen, verdict := await self.panel.present(attempt.badge))
        except Exception as error:  # whatever broke, the attempt must end and the door stay shut
            result, screen = Result.of(Reason.FAULT, str(error)), Screen("error")
        self.attempt = None
        attempt.end(result)
        if notice := notice_of_attempt(attempt, result, self._door, verdict):
            self._tell(notice)
        self.announce(screen)
        self.metrics.count_attempt(attempt.source, result.outcome, time.monotonic() - started)
        cause = f": {result.message}" if result.outcome is Outcome.ERROR else ""
        cause += f"; the panel: {verdict}" if verdict else ""
        log.info(
            "%s attempt at %s ended in %s%s", attempt.source, self._door, result.outcome, cause
        )
