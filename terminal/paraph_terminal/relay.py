"""The door relay.

The kernel promises nothing about a line whose holder has died, and many chips keep the last level.
So a small child process, the keeper, holds the line and times each pulse. It locks when its parent
dies or hangs; the parent locks when the keeper dies; and `lock` mends the death of both.
"""

import os
import select
import signal
import struct
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import gpiod
import msgspec
from gpiod.line import Direction, Value

from paraph.errors import Fault
from paraph.settings.terminal import RelaySettings

READY = b"ready\n"
STALE_ORDER_S = 1.0
_ORDER = struct.Struct("d")


@contextmanager
def _held(settings: RelaySettings) -> Iterator[Callable[[Value], None]]:
    """The line, locked from the moment it is taken and again before it is let go."""
    locked = gpiod.LineSettings(
        direction=Direction.OUTPUT, active_low=settings.active_low, output_value=Value.INACTIVE
    )
    try:
        with gpiod.request_lines(settings.chip, {settings.line: locked}, "paraph") as request:
            try:
                yield lambda value: request.set_value(settings.line, value)
            finally:
                request.set_value(settings.line, Value.INACTIVE)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Fault(
            f"cannot drive line {settings.line} of {settings.chip}: {cause}; "
            "compare [terminal.relay] with what `gpioinfo` lists"
        ) from None


def lock(settings: RelaySettings) -> None:
    with _held(settings):
        pass


def keeper_command(settings: RelaySettings) -> list[str]:
    """The keeper prints `READY` or its trouble, then pulses at each `order`."""
    return [sys.executable, "-P", "-m", __name__, msgspec.json.encode(settings).decode()]


def order() -> bytes:
    """It bears its time, so that a keeper that wakes from a stall opens nothing."""
    return _ORDER.pack(time.clock_gettime(time.CLOCK_BOOTTIME))


def _is_fresh(given: bytes) -> bool:
    return bool(_ORDER.unpack(order())[0] - _ORDER.unpack(given)[0] < STALE_ORDER_S)


def _keep(settings: RelaySettings) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # the parent decides when to stop
    with _held(settings) as drive:
        os.write(1, READY)
        while given := os.read(0, _ORDER.size):
            drive(Value.ACTIVE if _is_fresh(given) else Value.INACTIVE)
            if not select.select([0], [], [], settings.pulse_s)[0]:
                drive(Value.INACTIVE)


if __name__ == "__main__":
    try:
        _keep(msgspec.json.decode(sys.argv[1], type=RelaySettings))
    except Fault as fault:
        print(fault)
