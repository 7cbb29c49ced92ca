"""Wacom STU signature pads: vendor HID reports, each led by its id."""

import struct
from collections.abc import Sequence

from paraph.errors import InputError
from paraph_drivers.framing import BRIDGED_PACKETS, OVERSCAN
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.tip import DEFAULT_THRESHOLDS, Tip, TipThresholds

PEN_DATA, PEN_DATA_OPTION, PEN_DATA_SEQUENCE = 0x01, 0x30, 0x34
PEN_REPORT_SIZES = {PEN_DATA: 7, PEN_DATA_OPTION: 9, PEN_DATA_SEQUENCE: 11}
CAPABILITY, CAPABILITY_SIZE = 0x09, 17
INK_THRESHOLD, INK_THRESHOLD_SIZE = 0x22, 5
CLEAR_SCREEN, INK_ON, INK_OFF = b"\x20\x00", b"\x21\x01", b"\x21\x00"

READY, PRESSURE = 0x8000, 0x0FFF
THREE_WORDS = struct.Struct(">xHHH")


class StuDecoder:
    """Which switch bit is the tip is not public, so pressure decides contact.

    `replies` are the capability report and, if the pad gave it, the ink threshold report.
    """

    def __init__(self, replies: Sequence[bytes], thresholds: TipThresholds | None = None) -> None:
        reports = {reply[0]: reply for reply in replies if reply}
        capability = reports.get(CAPABILITY, b"").ljust(THREE_WORDS.size, b"\0")
        width, height, self._max_pressure = THREE_WORDS.unpack_from(capability)
        if not (width and height and 0 < self._max_pressure <= PRESSURE):
            raise InputError("the pad's capability report makes no sense")
        self.surface = Surface(width, height)
        self._tip = Tip(thresholds or self._own_thresholds(reports.get(INK_THRESHOLD, b"")))
        self._sequence: int | None = None

    def feed(self, chunk: bytes, time_s: float) -> list[Sample]:
        if not chunk or chunk[0] not in PEN_REPORT_SIZES or len(chunk) < PEN_REPORT_SIZES[chunk[0]]:
            return []
        state, x, y = THREE_WORDS.unpack_from(chunk)
        if not state & READY:
            self._tip.leave()
            self._sequence = None
            return [Sample(time_s, Pen.UP)]
        if x > self.surface.width * OVERSCAN or y > self.surface.height * OVERSCAN:
            return []
        force = self._tip.contact(False, (state & PRESSURE) / self._max_pressure)
        previous, self._sequence = self._sequence, None
        if force is None:
            return [Sample(time_s, Pen.UP)]
        samples = [Sample(time_s, Pen.INK, x, y, force)]
        if chunk[0] == PEN_DATA_SEQUENCE:
            self._sequence = int.from_bytes(chunk[9:11])
            if previous is not None and (self._sequence - previous) % 2**16 > 1 + BRIDGED_PACKETS:
                samples.insert(0, Sample(time_s, Pen.LOST))
        return samples

    def _own_thresholds(self, report: bytes) -> TipThresholds:
        """Those at which the pad's own screen inks, so that both show the same strokes."""
        if len(report) >= INK_THRESHOLD_SIZE:
            release, press = sorted(struct.unpack_from("<xHH", report))
            if 0 < press < self._max_pressure / 2:
                return TipThresholds(press / self._max_pressure, release / self._max_pressure)
        return DEFAULT_THRESHOLDS
