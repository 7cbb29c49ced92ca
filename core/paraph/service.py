"""What the three services share: logging for the journal, and the systemd notify protocol."""

import logging
import os
import signal
import socket
import time
from contextlib import suppress

_SYSLOG_PRIORITY = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4}


class _JournalFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"<{_SYSLOG_PRIORITY.get(record.levelno, 3)}>{super().format(record)}"


class _RateLimit(logging.Filter):
    """Lets each kind of line through 20 times a minute, so that a flood cannot fill the disk."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0
        self._counts: dict[tuple[str, int], int] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        minute = int(time.monotonic() // 60)
        if minute != self._minute:
            self._minute, self._counts = minute, {}
        kind = (record.pathname, record.lineno)
        self._counts[kind] = self._counts.get(kind, 0) + 1
        return self._counts[kind] <= 20


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_RateLimit())
    if "JOURNAL_STREAM" in os.environ:
        handler.setFormatter(_JournalFormatter())
    else:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.getLogger("alembic").setLevel(logging.WARNING)


def stop_on_sigterm() -> None:
    """Turn SIGTERM into a clean exit, so that `finally` blocks run."""

    def stop(*_: object) -> None:
        raise SystemExit(0)

    signal.signal(signal.SIGTERM, stop)


def notify(state: str) -> None:
    """Tell systemd, for instance `READY=1`. Without systemd this does nothing."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
            sender.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)


class Watchdog:
    """Call `feed` from the main loop, no later than `due` on the monotonic clock."""

    def __init__(self) -> None:
        self._interval_s = int(os.environ.get("WATCHDOG_USEC", "0")) / 2e6
        self.due = time.monotonic() if self._interval_s else float("inf")

    def feed(self) -> None:
        if (now := time.monotonic()) >= self.due:
            notify("WATCHDOG=1")
            self.due = now + self._interval_s
