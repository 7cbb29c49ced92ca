"""The bytes that each kind of pad sends."""

from paraph_drivers import isdv4


def isdv4_packet(x: int, y: int, pressure: int, flags: int = isdv4.IN_RANGE | isdv4.TIP) -> bytes:
    low = (x & 3) << 5 | (y & 3) << 3 | pressure >> 7
    body = [x >> 9, x >> 2 & 0x7F, y >> 9, y >> 2 & 0x7F, pressure & 0x7F, low, 0, 0]
    return bytes([isdv4.HEADER | flags, *body])


def isdv4_reply(limits: isdv4.Limits) -> bytes:
    return isdv4_packet(*limits, flags=isdv4.REPLY) + bytes([1, 0])
