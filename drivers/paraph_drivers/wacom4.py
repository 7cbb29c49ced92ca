"""Wacom's serial protocol IV: Digitizer II, Graphire, PenPartner and early Cintiqs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from paraph.errors import InputError
from paraph_drivers.framing import OVERSCAN, PacketDecoder
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.tip import Tip, TipThresholds

BAUD_RATES = (38400, 19200, 9600)  # it is reset at each, and then speaks at the last
RESET_BAUD, RESET, STOP, START = b"\r$", b"\r#", b"SP\r", b"ST\r"
ASK_MODEL, ASK_RESOLUTION, ASK_SIZE = b"~#", b"~R\r", b"~C\r"
FULL_SET_UP = b"MU1\rOC1\r~M0\r~M1\rIT0\rIN0\rSR\rZF1\r"

HEADER, IN_RANGE, STYLUS, BUTTON_DOWN = 0x80, 0x40, 0x20, 0x08
TIP_BUTTON = 1
MM_PER_INCH = 25.4


class TabletModel(NamedTuple):
    """What is None must be asked."""

    lines_per_inch: int | None
    pressure_bits: int
    set_up: bytes = FULL_SET_UP
    size: tuple[int, int] | None = None
    eraser_button: int = 4


_CINTIQ_SET_UP = b"OC1\rIT0\rSR\r"

# The first pattern that fits the reply to `ASK_MODEL` wins.
MODELS = {
    rb"UD.*V1\.[0-2](?!\d)[^V]*$": TabletModel(None, 7),
    rb"UD": TabletModel(None, 8),
    rb"ET": TabletModel(1016, 9, size=(5103, 3711), eraser_button=8),
    rb"CT": TabletModel(1000, 8, b"PH1\r"),
    rb"PL-71": TabletModel(2540, 9, _CINTIQ_SET_UP),
    rb"PL-(55|80)": TabletModel(508, 9, _CINTIQ_SET_UP),
    rb"PL": TabletModel(508, 8, _CINTIQ_SET_UP),
    rb"DT.71": TabletModel(2540, 9),
    rb"DT.(55|80)": TabletModel(508, 9),
    rb"DT": TabletModel(508, 8),
}


def find_model(reply: bytes) -> TabletModel:
    for pattern, model in MODELS.items():
        if re.search(b"~#" + pattern, reply):
            return model
    if named := re.search(rb"~#([\w-]{2,20})", reply):
        raise InputError(f"the Wacom model {named[1].decode()} is not supported")
    raise InputError("no Wacom protocol IV tablet answers at 9600 baud")


def _find_pair(pattern: bytes, replies: Sequence[bytes], what: str) -> tuple[int, int]:
    found = re.search(pattern + rb"(\d{1,5}),(\d{1,5})", b"\r".join(replies))
    if not found or not int(found[1]) or not int(found[2]):
        raise InputError(f"the tablet did not tell its {what}")
    return int(found[1]), int(found[2])


class Wacom4Decoder(PacketDecoder):
    packet = re.compile(rb"[\x80-\xff][\x00-\x7f]{6}")

    def __init__(self, replies: Sequence[bytes], thresholds: TipThresholds | None = None) -> None:
        super().__init__()
        self.model = model = find_model(replies[0] if replies else b"")
        self._size = width, height = model.size or _find_pair(rb"~C", replies, "size")
        if model.lines_per_inch:
            across = down = model.lines_per_inch
        else:
            across, down = _find_pair(rb"~R\w+,\d+,\d+,", replies, "resolution")
        self._stretch = across / down
        self.surface = Surface(width, height * self._stretch, across / MM_PER_INCH)
        self._tip = Tip(thresholds)

    def decode(self, packet: bytes, time_s: float) -> Sample | None:
        flags, buttons = packet[0], packet[3] >> 3 & 15
        if not flags & IN_RANGE or not flags & STYLUS or buttons & self.model.eraser_button:
            self._tip.leave()
            return Sample(time_s, Pen.UP)
        x = (flags & 3) << 14 | packet[1] << 7 | packet[2]
        y = (packet[3] & 3) << 14 | packet[4] << 7 | packet[5]
        if x > self._size[0] * OVERSCAN or y > self._size[1] * OVERSCAN:
            return None
        # Nine bits, of which a model uses the top ones. It is signed: flip the first.
        bits = self.model.pressure_bits
        pressure = ((packet[6] ^ 0x40) << 2 | packet[3] >> 1 & 2 | flags >> 2 & 1) >> 9 - bits
        force = self._tip.contact(bool(buttons & TIP_BUTTON), pressure / (2**bits - 1))
        if force is None:
            return Sample(time_s, Pen.UP)
        return Sample(time_s, Pen.INK, x, y * self._stretch, force)
