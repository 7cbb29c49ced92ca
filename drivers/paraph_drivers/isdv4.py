"""Wacom ISDV4 (W8001), the serial protocol of tablet PCs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from paraph.errors import InputError
from paraph_drivers.framing import OVERSCAN, PacketDecoder
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.tip import Tip, TipThresholds

BAUD_RATES = (38400, 19200)
STOP, START, QUERY = b"0", b"1", b"*"
UNITS_PER_MM = 100

HEADER, REPLY, IN_RANGE, ERASER, TIP = 0x80, 0xC0, 0x20, 0x04, 0x01

_REPLY = re.compile(rb"\xc0[\x00-\x7f]{10}")


class PenRanges(NamedTuple):
    x: int
    y: int
    pressure: int


def unpack(packet: bytes) -> tuple[int, int, int]:
    """x, y and pressure. A query reply packs their maxima in the same way."""
    low = packet[6]
    return (
        packet[1] << 9 | packet[2] << 2 | low >> 5 & 3,
        packet[3] << 9 | packet[4] << 2 | low >> 3 & 3,
        (low & 7) << 7 | packet[5],
    )


def find_limits(received: bytes) -> PenRanges | None:
    """From a query reply. At the wrong baud rate one may parse and still be nonsense."""
    for reply in _REPLY.findall(received):
        limits = PenRanges(*unpack(reply))
        shorter, longer = sorted(limits[:2])
        if shorter >= 10 * UNITS_PER_MM and longer <= 5 * shorter and limits.pressure >= 63:
            return limits
    return None


class Isdv4Decoder(PacketDecoder):
    packet = re.compile(rb"[\x80-\x8f\xa0-\xaf][\x00-\x7f]{8}")
    foreign = re.compile(rb"[\x90-\x9f\xb0-\xbf][\x00-\x7f]{4,12}")  # fingers

    def __init__(self, replies: Sequence[bytes], thresholds: TipThresholds | None = None) -> None:
        super().__init__()
        if (limits := find_limits(b"".join(replies))) is None:
            raise InputError("no ISDV4 tablet answers at 38400 or 19200 baud")
        self.surface = Surface(limits.x, limits.y, UNITS_PER_MM)
        self._limits = limits
        self._tip = Tip(thresholds)
        self._in_range = False
        self._erasing = False

    def decode(self, packet: bytes, time_s: float) -> Sample | None:
        flags, limits = packet[0], self._limits
        x, y, pressure = unpack(packet)
        if flags & IN_RANGE and (x > limits.x * OVERSCAN or y > limits.y * OVERSCAN):
            return None
        # One bit means the eraser if it is set on entering range, else the second button.
        self._erasing = bool(flags & ERASER) and (self._erasing or not self._in_range)
        self._in_range = bool(flags & IN_RANGE)
        if self._erasing or not self._in_range:
            self._tip.leave()
            return Sample(time_s, Pen.UP)
        force = self._tip.contact(bool(flags & TIP), pressure / limits.pressure)
        return Sample(time_s, Pen.UP) if force is None else Sample(time_s, Pen.INK, x, y, force)
