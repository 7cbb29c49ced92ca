"""A badge reader that types each badge as a US keyboard would, and then Enter."""

import asyncio
import logging
import string
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

import evdev
from evdev import InputEvent, ecodes

MAX_BADGE_LENGTH = 128
STALE_S = 2.0  # keys this far apart are not one badge
RETRY_S = 1.0

_KEYS = ecodes.ecodes
_DIGITS = {_KEYS[f"KEY_{digit}"]: digit for digit in string.digits}
_OTHERS = {_KEYS[f"KEY_KP{digit}"]: digit for digit in string.digits} | {
    _KEYS[f"KEY_{letter}"]: letter for letter in string.ascii_uppercase
}
_SHIFTS = (ecodes.KEY_LEFTSHIFT, ecodes.KEY_RIGHTSHIFT)
_ENDS = (ecodes.KEY_ENTER, ecodes.KEY_KPENTER, ecodes.KEY_TAB)

log = logging.getLogger(__name__)


class Keystrokes:
    """Key events in, the letters and digits of each badge out."""

    def __init__(self) -> None:
        self._typed = ""
        self._shifts: set[int] = set()
        self._last_s = 0.0
        self._spoiled = False

    def feed(self, event: InputEvent) -> str | None:
        if abs(event.timestamp() - self._last_s) > STALE_S:
            self._typed, self._spoiled = "", False
            self._shifts.clear()
        self._last_s = event.timestamp()
        if (event.type, event.code) == (ecodes.EV_SYN, ecodes.SYN_DROPPED):
            self._spoiled = True  # what is left could spell another person's badge
        elif event.type == ecodes.EV_KEY and event.code in _SHIFTS:
            (self._shifts.add if event.value else self._shifts.discard)(event.code)
        elif event.type == ecodes.EV_KEY and event.value == 1:
            return self._press(event.code)
        return None

    def _press(self, key: int) -> str | None:
        if key in _ENDS:
            badge = None if self._spoiled else self._typed or None
            self._typed, self._spoiled = "", False
            return badge
        if len(self._typed) > MAX_BADGE_LENGTH:
            return None
        self._typed += _OTHERS.get(key, "") if self._shifts else (_DIGITS | _OTHERS).get(key, "")
        self._spoiled |= len(self._typed) > MAX_BADGE_LENGTH
        return None


class BadgeReader:
    def __init__(self, wanted: str) -> None:
        self._wanted = wanted
        self.is_connected = False

    async def run(self, on_badge: Callable[[str], Awaitable[None]]) -> None:
        """Hold the reader whenever it is plugged in, so that no other program sees its keys."""
        trouble = None
        while True:
            try:
                with closing(await asyncio.to_thread(self._open)) as device:
                    device.grab()
                    self.is_connected, trouble = True, None
                    log.info("reading badges from %s", device.path)
                    await _read(device, on_badge)
            except OSError as error:
                if trouble != error.strerror:
                    log.warning("no badge reader %r: %s", self._wanted, error.strerror)
                self.is_connected, trouble = False, error.strerror
            await asyncio.sleep(RETRY_S)

    def _open(self) -> "evdev.InputDevice[str]":
        if self._wanted.startswith("/"):
            return evdev.InputDevice(self._wanted)
        for path in sorted(evdev.list_devices()):
            with suppress(OSError):
                device = evdev.InputDevice(path)
                # One reader may have several nodes of one name.
                keys = device.capabilities().get(ecodes.EV_KEY, [])
                if device.name.strip() == self._wanted.strip() and ecodes.KEY_1 in keys:
                    return device
                device.close()
        raise FileNotFoundError(2, "no keyboard of that name is plugged in and open to this user")


async def _read(
    device: "evdev.InputDevice[str]", on_badge: Callable[[str], Awaitable[None]]
) -> None:
    keystrokes = Keystrokes()
    async for event in device.async_read_loop():
        if badge := keystrokes.feed(event):
            await on_badge(badge)
