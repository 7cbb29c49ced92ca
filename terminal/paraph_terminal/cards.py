"""A badge as the bits that a card reader would send to a panel."""

import re
from typing import NamedTuple

from paraph.badges import canonical
from paraph.settings.panel import CARD_FIELDS, PanelSettings

# Of the 35 bits of Corporate 1000, those under its even and its inner odd parity bit.
_CORPORATE_EVEN = 0x1_B6DB_6DB6
_CORPORATE_ODD = 0x3_6DB6_DB6C


class Card(NamedTuple):
    value: int
    bits: int

    @property
    def data(self) -> bytes:
        """OSDP starts with the first bit, and pads the last byte."""
        return (self.value << -self.bits % 8).to_bytes((self.bits + 7) // 8)


def card_of(badge: str, settings: PanelSettings) -> Card | None:
    """None if it does not fit. Cut short, it could be another person's card."""
    pattern, base = ("[0-9]+", 10) if settings.digits == "decimal" else ("[0-9A-F]+", 16)
    if not re.fullmatch(pattern, digits := canonical(badge)):
        return None
    facility_bits, number_bits = CARD_FIELDS[settings.format]
    value, bits = int(digits, base), facility_bits + number_bits
    if value >> (bits if settings.facility is None else number_bits):
        return None
    value |= (settings.facility or 0) << number_bits
    if settings.format.startswith("raw"):
        return Card(value, bits)
    return _corporate(value) if settings.format == "corporate-1000" else _wiegand(value, bits)


def _wiegand(value: int, bits: int) -> Card:
    """Even parity over the first half goes before, and odd parity over the second half after."""
    half = (bits + 1) // 2
    even, odd = _parity(value >> bits - half), 1 - _parity(value % 2**half)
    return Card(even << bits + 1 | value << 1 | odd, bits + 2)


def _corporate(value: int) -> Card:
    value <<= 1
    value |= _parity(value & _CORPORATE_EVEN) << 33
    value |= 1 - _parity(value & _CORPORATE_ODD)
    return Card(value | 1 - _parity(value) << 34, 35)


def _parity(value: int) -> int:
    return value.bit_count() % 2
