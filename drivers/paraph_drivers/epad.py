"""The ePadLink ePad USB: six-byte HID reports with no id, sent only around contact."""

import struct
from collections.abc import Sequence

from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.tip import Tip, TipThresholds

REPORT = struct.Struct("<BHHB")
TOUCH = 0x20  # the next bit looks like "in range", but a real pad never sets it
MAX_X, MAX_Y, MAX_PRESSURE = 2896, 1370, 127


def pack_report(x: int, y: int, pressure: int, touch: bool = True) -> bytes:
    return REPORT.pack(TOUCH * touch, x, y, pressure)


class EpadDecoder:
    # The pen reaches about 1098 by 569, far less than the descriptor declares.
    surface = Surface(1150, 600)

    def __init__(
        self, replies: Sequence[bytes] = (), thresholds: TipThresholds | None = None
    ) -> None:
        self._tip = Tip(thresholds)

    def feed(self, chunk: bytes, time_s: float) -> list[Sample]:
        if len(chunk) != REPORT.size:
            return []
        flags, x, y, pressure = REPORT.unpack(chunk)
        if not flags & TOUCH:
            # Its position may be left over from long ago.
            self._tip.leave()
            return [Sample(time_s, Pen.UP)]
        if x > MAX_X or y > MAX_Y:
            return []
        force = self._tip.contact(True, (pressure & MAX_PRESSURE) / MAX_PRESSURE)
        return [Sample(time_s, Pen.UP) if force is None else Sample(time_s, Pen.INK, x, y, force)]
