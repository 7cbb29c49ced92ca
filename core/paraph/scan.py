"""The twin of `Signature` for images."""

import math

import msgspec

from paraph.errors import InputError
from paraph.signature import Signature

MAX_SCAN_PIXELS = 12_000_000


class Place(msgspec.Struct, frozen=True):
    """A rectangle in pixels, measured from the top left corner as `--crop` is."""

    left: int
    top: int
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.left},{self.top},{self.width},{self.height}"


class Scan(msgspec.Struct, frozen=True, tag="scan", omit_defaults=True, weakref=True):
    """An 8-bit grey picture that holds a signature, row by row from the top.

    Ink is dark. `source` is the part of the file's page that it shows, if that was cropped or
    reduced. `colour` is empty, or holds JPEG's Cb and then its Cr, each of `colour_size`.
    """

    width: int
    height: int
    grey: bytes
    dpi: float | None = None
    source: Place | None = None
    colour: bytes = b""

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 1 or len(self.grey) != self.width * self.height:
            raise InputError("the scan's size does not match its pixels")
        if len(self.colour) not in (0, 2 * math.prod(self.colour_size)):
            raise InputError("the scan's size does not match its colours")
        if len(self.grey) > MAX_SCAN_PIXELS:
            raise InputError(f"the scan has more than {MAX_SCAN_PIXELS:,} pixels; crop it")
        if self.dpi is not None and not 0 < self.dpi < math.inf:
            raise InputError("the scan's dpi must be a positive number")

    def __repr__(self) -> str:
        return f"<Scan of {self.width} x {self.height} pixels>"

    @property
    def colour_size(self) -> tuple[int, int]:
        return self.width // 2, self.height // 2

    def on_page(self, place: Place) -> Place:
        """A place in this scan, in the pixels of the page that it was read from."""
        if self.source is None:
            return place
        scale = self.source.width / self.width
        left, top, width, height = (round(n * scale) for n in msgspec.structs.astuple(place))
        return Place(self.source.left + left, self.source.top + top, width, height)


Specimen = Signature | Scan
