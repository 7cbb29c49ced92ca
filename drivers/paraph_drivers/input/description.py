"""What an input device says of itself, and what kind of pad that makes it."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from paraph_drivers.input import codes
from paraph_drivers.quirks import Quirks, format_ids, quirks_of


class PadKind(StrEnum):
    SIGNATURE_PAD = "signature pad"
    PEN_TABLET = "pen tablet"
    PEN_DISPLAY = "pen display"
    TOUCHSCREEN = "touchscreen"
    SERIAL_PORT = "serial port"


class Axis(NamedTuple):
    """The kernel's `input_absinfo`."""

    value: int = 0
    minimum: int = 0
    maximum: int = 0
    fuzz: int = 0
    flat: int = 0
    resolution: int = 0


class Description(NamedTuple):
    name: str
    bus: int
    vendor: int
    product: int
    keys: frozenset[int]
    axes: Mapping[int, Axis]
    properties: frozenset[int] = frozenset()

    @property
    def ids(self) -> str:
        return format_ids(self.vendor, self.product)

    @property
    def quirks(self) -> Quirks:
        return quirks_of(self.ids)

    @property
    def is_multitouch(self) -> bool:
        needed = (codes.ABS_MT_SLOT, codes.ABS_MT_POSITION_X, codes.ABS_MT_POSITION_Y)
        return all(code in self.axes for code in needed)

    @property
    def has_protocol_a(self) -> bool:
        """A touchscreen that tells its contacts apart, but has no slots for them."""
        has_contacts = {codes.ABS_MT_POSITION_X, codes.ABS_MT_POSITION_Y} <= self.axes.keys()
        return has_contacts and not self.is_multitouch and not self._is_pen()

    @property
    def kind(self) -> PadKind | None:
        """None for what nobody signs on: a touchpad, a tablet's buttons or its finger node."""
        is_direct = codes.INPUT_PROP_DIRECT in self.properties or self.quirks.has_screen
        has_position = codes.ABS_X in self.axes and codes.ABS_Y in self.axes
        if has_position and not self.is_multitouch and self._is_pen():
            return PadKind.PEN_DISPLAY if is_direct else PadKind.PEN_TABLET
        if codes.BTN_TOOL_FINGER in self.keys and not is_direct:
            return None
        has_contact = not self.keys.isdisjoint((codes.BTN_TOUCH, codes.BTN_LEFT))
        has_contacts = self.is_multitouch or self.has_protocol_a
        return PadKind.TOUCHSCREEN if has_contacts or (has_position and has_contact) else None

    def _is_pen(self) -> bool:
        if codes.BTN_TOOL_PEN in self.keys:
            return True
        # A resistive touchscreen has contact and pressure too, and must not be taken unasked.
        return (
            codes.BTN_TOUCH in self.keys
            and codes.ABS_PRESSURE in self.axes
            and codes.BTN_TOOL_FINGER not in self.keys
            and (codes.BTN_STYLUS in self.keys or self.quirks.is_pen)
        )


def set_bits(bitmap: int) -> frozenset[int]:
    return frozenset(bit for bit in range(bitmap.bit_length()) if bitmap >> bit & 1)
