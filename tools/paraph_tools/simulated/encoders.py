"""The bytes that each kind of pad sends."""

import struct

from paraph_drivers import epad, isdv4, stu, wacom4

epad_report = epad.pack_report


def isdv4_packet(x: int, y: int, pressure: int, flags: int = isdv4.IN_RANGE | isdv4.TIP) -> bytes:
    low = (x & 3) << 5 | (y & 3) << 3 | pressure >> 7
    body = [x >> 9, x >> 2 & 0x7F, y >> 9, y >> 2 & 0x7F, pressure & 0x7F, low, 0, 0]
    return bytes([isdv4.HEADER | flags, *body])


def isdv4_reply(limits: isdv4.PenRanges) -> bytes:
    return isdv4_packet(*limits, flags=isdv4.REPLY) + bytes([1, 0])


def wacom4_packet(
    x: int, y: int, pressure: int, buttons: int = wacom4.TIP_BUTTON, pressure_bits: int = 8
) -> bytes:
    """From a stylus in range."""
    nine_bits = pressure << 9 - pressure_bits
    flags = wacom4.HEADER | wacom4.IN_RANGE | wacom4.STYLUS | wacom4.BUTTON_DOWN * bool(buttons)
    first = flags | (nine_bits & 1) << 2 | x >> 14
    fourth = buttons << 3 | (nine_bits & 2) << 1 | y >> 14
    last = nine_bits >> 2 ^ 0x40
    return bytes([first, x >> 7 & 0x7F, x & 0x7F, fourth, y >> 7 & 0x7F, y & 0x7F, last])


def stu_report(x: int, y: int, pressure: int, ready: bool = True) -> bytes:
    return struct.pack(">BHHH", stu.PEN_DATA, stu.READY * ready | pressure, x, y)


def stu_capability(width: int, height: int, pressure: int) -> bytes:
    report = struct.pack(">BHHH", stu.CAPABILITY, width, height, pressure)
    return report.ljust(stu.CAPABILITY_SIZE, b"\0")
