"""The twin of `Signature` for images."""

import math

import msgspec

from paraph.errors import InputError
from paraph.signature import Signature

MAX_SCAN_PIXELS = 12_000_000


class Scan(msgspec.Struct, frozen=True, tag="scan", omit_defaults=True):
    """An upright 8-bit grey picture of one signature, row by row from the top; ink is dark."""

    width: int
    height: int
    grey: bytes
    dpi: float | None = None

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 1 or len(self.grey) != self.width * self.height:
            raise InputError("the scan's size does not match its pixels")
        if len(self.grey) > MAX_SCAN_PIXELS:
            raise InputError(f"the scan has more than {MAX_SCAN_PIXELS:,} pixels; crop it")
        if self.dpi is not None and not 0 < self.dpi < math.inf:
            raise InputError("the scan's dpi must be a positive number")

    def __repr__(self) -> str:
        return f"<Scan of {self.width} x {self.height} pixels>"


Specimen = Signature | Scan
