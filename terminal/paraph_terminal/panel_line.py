"""The serial line to an access panel. libosdp calls it from a thread of its own."""

import logging
import math
import termios
import time
from collections import deque
from contextlib import suppress

import osdp
import serial

RETRY_S = 1.0
WRITE_S = 0.2  # OSDP gives a reader no longer to reply

log = logging.getLogger(__name__)


def now_s() -> float:
    """Unlike the monotonic clock, this one runs on while the machine sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class PanelLine(osdp.Channel):
    """Reopens a port that was unplugged, and lets no card read out after its deadline.

    While a read waits, `read_deadline_s` is set, and any frame may be the one that carries it.
    A panel that missed a frame asks for it again, so those frames are remembered.
    """

    def __init__(self, path: str, baud: int) -> None:
        self._path, self._baud = path, baud
        self._port: serial.Serial | None = None
        self._retry_s = -math.inf
        self._has_complained = False
        self._carriers: deque[tuple[bytes, float]] = deque(maxlen=8)
        self.read_deadline_s: float | None = None

    @property
    def is_open(self) -> bool:
        return self._port is not None

    def read(self, max_bytes: int) -> bytes:
        try:
            if self._port is None and now_s() >= self._retry_s:
                self._port = serial.Serial(
                    self._path, self._baud, timeout=0, write_timeout=WRITE_S, exclusive=True
                )
                self._has_complained = False
            return self._port.read(max_bytes) if self._port else b""
        except (OSError, termios.error) as error:
            self._lose(error)
            return b""

    def write(self, buf: bytes) -> int:
        """A frame that is not sent counts as lost on the wire, or libosdp would offer it later."""
        deadline_s = next((at_s for frame, at_s in self._carriers if frame == buf), None)
        if deadline_s is None and (deadline_s := self.read_deadline_s) is not None:
            self._carriers.append((bytes(buf), deadline_s))
        if self._port and (deadline_s is None or now_s() <= deadline_s):
            try:
                self._port.write(buf)
            except OSError as error:
                self._lose(error)
        return len(buf)

    def flush(self) -> None:
        self.read(4096)

    def close(self) -> None:
        port, self._port = self._port, None
        if port:
            with suppress(termios.error):
                port.reset_output_buffer()  # closing would wait to send it
            port.close()

    def _lose(self, error: Exception) -> None:
        if not self._has_complained:
            log.error("cannot use the panel's port %s: %s", self._path, error)
        self._has_complained, self._retry_s = True, now_s() + RETRY_S
        self.close()
