"""Our serial decoders against the kernel's, on the same bytes.

The packets are random bits under each protocol's header, so no encoder of ours stands between them.
"""

import os
import random
import select
import subprocess
import threading
import tty
from contextlib import contextmanager

import evdev
import pytest
from evdev import ecodes as e

from paraph_drivers.protocols import DECODERS
from paraph_drivers.samples import Pen
from tests.system.machine import until

PACKETS = 300
ISDV4_REPLIES = {b"*": bytes.fromhex("c0 7f 7f 7f 7f 7f 7f 00 00 07 60")}
FULL_SIZE = {b"~R\r": b"~RE203C000,000,02,1270,1270\r", b"~C\r": b"~C65535,65535\r"}


def seven_bit(chance, count):
    return [chance.randrange(128) for _ in range(count)]


def isdv4_packets(chance):
    """The pen or the eraser comes into range, touches or hovers, and leaves."""
    for _ in range(PACKETS // 10):
        tool = chance.choice([0, 0, 4])
        for _ in range(9):
            yield bytes([0xA0 | tool | chance.choice([0, 1, 1, 3]), *seven_bit(chance, 8)])
        yield bytes([0x80, *seven_bit(chance, 8)])


def wacom4_packets(chance, largest):
    """Mostly a stylus in range, with every mix of its buttons; sometimes a puck, or nothing."""
    while True:
        packet = bytes([0x80 | chance.choice([0x60] * 6 + [0x40, 0x20]) | chance.randrange(16)])
        packet += bytes(seven_bit(chance, 6))
        if largest:  # clear the top bits of x and y
            packet = bytes(b & m for b, m in zip(packet, largest, strict=True))
        yield packet


@contextmanager
def attached(mode, replies):
    """A tablet on a pty, which `inputattach` hands to the kernel's driver."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    before, done = set(evdev.list_devices()), threading.Event()

    def answer():
        heard = b""
        while not done.is_set():
            if select.select([ours], [], [], 0.2)[0]:
                heard += os.read(ours, 1)
                for query in filter(heard.endswith, replies):
                    os.write(ours, replies[query])

    tablet = threading.Thread(target=answer)
    tablet.start()
    helper = subprocess.Popen(["inputattach", mode, os.ttyname(theirs)])
    try:
        node = evdev.InputDevice(until(lambda: set(evdev.list_devices()) - before).pop())
        yield ours, node
        node.close()
    finally:
        helper.terminate()
        helper.wait()
        done.set()
        tablet.join()
        os.close(ours)
        os.close(theirs)


def kernels_ink(port, node, packet):
    os.write(port, packet)
    assert select.select([node], [], [], 60)[0], f"the kernel ignored {packet.hex()}"
    list(node.read())
    if not {e.BTN_TOOL_PEN, e.BTN_TOUCH} <= set(node.active_keys()):
        return None
    x, y, pressure = (node.absinfo(code) for code in (e.ABS_X, e.ABS_Y, e.ABS_PRESSURE))
    return x.value, y.value, pytest.approx(pressure.value / pressure.max)


def our_ink(decoder, packet):
    (sample,) = decoder.feed(packet, 0.0)
    return (sample.x, sample.y, sample.pressure) if sample.pen is Pen.INK else None


def compare(mode, protocol, replies, packets):
    decoder, inked = DECODERS[protocol](list(replies.values()), None), 0
    with attached(mode, replies) as (port, node):
        for _, packet in zip(range(PACKETS), packets, strict=False):
            expected = kernels_ink(port, node, packet)
            assert our_ink(decoder, packet) == expected, packet.hex()
            inked += expected is not None
    assert PACKETS / 10 < inked < PACKETS


def test_isdv4_agrees_with_wacom_w8001():
    compare("--w8001", "isdv4", ISDV4_REPLIES, isdv4_packets(random.Random(4)))


@pytest.mark.parametrize(
    ("model", "largest"),
    [
        (b"UD-1212-R00 V1.5-4", None),
        (b"UD-0608-R00 V1.2-0", None),
        (b"CT-0405-R00 V1.3-5", None),
        (b"ET-0405-R00 V1.1-0", bytes.fromhex("fc 1f 7f 7c 0f 7f 7f")),
    ],
    ids=["Digitizer II", "its old ROM", "PenPartner", "Graphire"],
)
def test_protocol_iv_agrees_with_wacom_serial4(model, largest):
    replies = {b"~#": b"~#" + model + b"\r", **FULL_SIZE}
    compare("--wacom_iv", "wacom4", replies, wacom4_packets(random.Random(4), largest))
