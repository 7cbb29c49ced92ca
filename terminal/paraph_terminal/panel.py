"""Being a card reader on an access panel's OSDP bus. The panel decides, and opens the door."""

import asyncio
import logging
import os
import stat
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Self

import osdp
from osdp import Capability, CompletionStatus, LEDColor, StatusReportType, commands, events

from paraph.errors import Fault
from paraph.settings.panel import PanelSettings
from paraph_terminal.cards import card_of
from paraph_terminal.panel_line import PanelLine, now_s

DELIVERY_S = 1.0  # a panel polls several times a second; a read that waits longer is dropped
KEY_BYTES = 16
_PUBLISHED_KEY = bytes(range(0x30, 0x40))  # the standard's default, SCBK-D
_CAPABILITIES = (Capability.CardDataFormat, Capability.LEDControl, Capability.AudibleControl)

log = logging.getLogger(__name__)


class PanelVerdict(StrEnum):
    GRANTED = "granted"
    DENIED = "denied"
    NO_ANSWER = "no-answer"  # the read was sent, so the door may have opened
    OFFLINE = "offline"  # the read was not sent, and never will be
    BAD_BADGE = "bad-badge"  # it does not fit the card format, and was not sent


def read_panel_key(path: Path) -> bytes:
    advice = "write the reader's secure channel key into it, as 32 hexadecimal digits"
    try:
        mode, key = stat.S_IMODE(path.stat().st_mode), bytes.fromhex(path.read_text("utf-8-sig"))
    except OSError as error:
        raise Fault(f"cannot read {path}: {error.strerror}; {advice}") from None
    except ValueError:
        key = b""
    if len(key) != KEY_BYTES:
        raise Fault(f"{path} is not a panel key; {advice}")
    if key == _PUBLISHED_KEY or len(set(key)) == 1:
        raise Fault(f"anyone could guess the key in {path}; make one with `openssl rand -hex 16`")
    # systemd grants a credential by an ACL, which shows as group bits.
    if mode & 0o077 and str(path.parent) != os.environ.get("CREDENTIALS_DIRECTORY"):
        raise Fault(f"others can use the key {path} (mode {mode:o}); run: chmod 600 {path}")
    return key


class Panel:
    """Answers the panel from entry to exit, and only over the secure channel."""

    def __init__(self, settings: PanelSettings, key_file: Path) -> None:
        self._settings = settings
        self._line = PanelLine(settings.port, settings.baud)
        self._turn = asyncio.Lock()
        self._sent = asyncio.Event()
        self._verdict: asyncio.Future[PanelVerdict] | None = None
        self._resting_colour: LEDColor | None = None
        info = osdp.PDInfo(
            settings.address,
            self._line,
            read_panel_key(key_file),
            flags=[osdp.LibFlag.EnforceSecure, osdp.LibFlag.EnableNotification],
            baud_rate=settings.baud,
        )
        capabilities = osdp.PDCapabilities([osdp.PDCapability(each) for each in _CAPABILITIES])
        self._reader = osdp.PeripheralDevice(
            info, capabilities, osdp.LogLevel.Critical, self._obey, self._on_completion
        )

    async def __aenter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        self._reader.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._reader.stop()
        self._line.close()

    @property
    def is_online(self) -> bool:
        return self._line.is_open and self._reader.is_online() and self._reader.is_sc_active()

    async def present(self, badge: str) -> PanelVerdict:
        """Pass the badge on within `DELIVERY_S` of this call, or never."""
        deadline_s = now_s() + DELIVERY_S
        if (card := card_of(badge, self._settings)) is None:
            log.error("a badge does not fit the card format %s", self._settings.format)
            return PanelVerdict.BAD_BADGE
        is_raw = self._settings.format.startswith("raw")
        kind = osdp.CardFormat.Unspecified if is_raw else osdp.CardFormat.Wiegand
        read = events.CardRead(format=kind, data=card.data, bits=card.bits)
        async with self._turn:
            self._verdict = verdict = self._loop.create_future()
            if not await self._deliver(read, deadline_s):
                return PanelVerdict.OFFLINE
            await asyncio.wait([verdict], timeout=self._settings.verdict_s)
            return verdict.result() if verdict.done() else PanelVerdict.NO_ANSWER

    async def _deliver(self, read: events.CardRead, deadline_s: float) -> bool:
        self._sent.clear()
        with self._reader.lock:
            if not self.is_online or now_s() >= deadline_s or not self._reader.submit_event(read):
                return False
            self._line.read_deadline_s = deadline_s
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._sent.wait(), deadline_s - now_s())
        finally:
            with self._reader.lock:
                self._reader.flush_events()
                self._line.read_deadline_s = None
        await asyncio.sleep(0)  # it may have left in the last instant
        return self._sent.is_set()

    def _on_completion(self, _: osdp.Event, status: CompletionStatus) -> None:
        if status is CompletionStatus.Ok:
            deadline_s, self._line.read_deadline_s = self._line.read_deadline_s, None
            if deadline_s is not None and now_s() <= deadline_s:
                self._loop.call_soon_threadsafe(self._sent.set)

    def _obey(self, command: osdp.Command) -> osdp.Command | None:
        self._reader.get_command(timeout=-1)  # the library also queues each one, without limit
        match command:
            case commands.LED():
                if verdict := self._meaning(command):
                    self._loop.call_soon_threadsafe(self._hear, verdict)
            case commands.Status(type=StatusReportType.Local):
                return commands.Status(type=command.type, report=bytes(2))  # no tamper, no outage
            case commands.Notification(type=osdp.NotificationType.SecureChannelStatus):
                log.info("the secure channel to the panel is %s", ("down", "up")[command.active])
            case commands.Buzzer() | commands.Notification():
                pass
            case _:  # such as a new key or address, which a restart would forget
                raise osdp.NakError(osdp.NakCode.Record)
        return None

    def _meaning(self, led: commands.LED) -> PanelVerdict | None:
        """OSDP has no verdict, only the reader's light. Many panels keep that red at rest."""
        before, flash = self._resting_colour, led.temporary
        if led.permanent:
            self._resting_colour = led.permanent.on_color
        if flash and flash.control_code is osdp.TemporaryLEDControlCode.Set:
            if LEDColor.Red in (flash.on_color, flash.off_count and flash.off_color):
                return PanelVerdict.DENIED
            if flash.on_color is LEDColor.Green:
                return PanelVerdict.GRANTED
        has_turned_green = before is not LEDColor.Green and self._resting_colour is LEDColor.Green
        return PanelVerdict.GRANTED if has_turned_green else None

    def _hear(self, verdict: PanelVerdict) -> None:
        if self._sent.is_set() and self._verdict and not self._verdict.done():
            self._verdict.set_result(verdict)
