"""All bytes here are synthetic: no capture of either serial protocol is public."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import InputError
from paraph_drivers import isdv4, wacom4
from paraph_drivers.isdv4 import ERASER, IN_RANGE, TIP, Isdv4Decoder
from paraph_drivers.samples import Pen
from paraph_drivers.wacom4 import Wacom4Decoder
from paraph_tools.simulated.encoders import isdv4_packet, wacom4_packet
from tests.drivers.pens import ISDV4_REPLY, WACOM4_REPLIES, ink


def pens(*packets):
    return [sample.pen for sample in Isdv4Decoder([ISDV4_REPLY]).feed(b"".join(packets), 0)]


def test_isdv4_reply_and_packet_worked_out_by_hand():
    reply = bytes.fromhex("c0 33 32 20 22 7f 01 00 00 07 60")
    assert isdv4.find_limits(b"\x21\x05" + reply) == (26312, 16520, 255)
    [sample] = Isdv4Decoder([reply]).feed(bytes.fromhex("a1 14 22 10 21 48 71 00 00"), 7)
    assert sample == (7, Pen.INK, 10379, 8326, 200 / 255)


@given(st.integers(0, 26312), st.integers(0, 16520), st.integers(0, 255))
def test_isdv4_keeps_every_bit(x, y, pressure):
    [sample] = Isdv4Decoder([ISDV4_REPLY]).feed(isdv4_packet(x, y, pressure), 0)
    assert sample[2:] == (x, y, pressure / 255)


def test_isdv4_tells_the_eraser_from_the_second_button():
    hover, pressed = isdv4_packet(9, 9, 0, IN_RANGE), isdv4_packet(9, 9, 99, IN_RANGE | TIP)
    flagged = isdv4_packet(9, 9, 99, IN_RANGE | TIP | ERASER)
    assert pens(flagged, flagged) == [Pen.UP, Pen.UP]
    assert pens(hover, flagged) == [Pen.UP, Pen.INK]
    assert pens(flagged, pressed) == [Pen.UP, Pen.INK]


@pytest.mark.parametrize("length", [5, 7, 13])
def test_isdv4_fingers_leave_no_ink_and_are_no_loss(length):
    finger = b"\x91" + b"\x05" * (length - 1)
    assert pens(isdv4_packet(9, 9, 9), finger * 20, isdv4_packet(9, 9, 9)) == [Pen.INK, Pen.INK]


def test_one_broken_packet_is_bridged_and_several_are_a_loss():
    good = isdv4_packet(9, 9, 9)
    assert pens(good, good[:6], good) == [Pen.INK, Pen.INK]
    assert pens(good, good[:6] * 4, good) == [Pen.INK, Pen.LOST, Pen.INK]


def test_a_position_far_off_the_tablet_is_noise():
    assert pens(isdv4_packet(60000, 9, 9)) == []


def test_wacom4_packet_worked_out_by_hand():
    decoder = Wacom4Decoder(WACOM4_REPLIES)
    [sample] = decoder.feed(bytes.fromhex("e8 4e 10 08 27 08 24"), 0)
    assert sample[1:] == (Pen.INK, 10000, 5000, 200 / 255)
    assert decoder.surface[:3] == (15240, 15240, 50)


@pytest.mark.parametrize(
    ("model", "bits", "lines_per_inch"),
    [
        (b"UD-1212-R00 V1.2-1", 7, 1270),
        (b"UD-1212-R00 V1.5-4", 8, 1270),
        (b"ET-0405-R00 V1.1-0", 9, 1016),
        (b"CT-0405-R00 V1.3-5", 8, 1000),
        (b"PL-400 V1.0", 8, 508),
        (b"PL-550 V1.0", 9, 508),
        (b"PL-710 V1.0", 9, 2540),
    ],
)
def test_wacom4_models_differ_in_pressure_and_resolution(model, bits, lines_per_inch):
    decoder = Wacom4Decoder([b"~#" + model, *WACOM4_REPLIES[1:]])
    levels = range(2**bits)
    stream = b"".join(wacom4_packet(13, 17, level, pressure_bits=bits) for level in levels)
    samples = decoder.feed(stream, 0)
    assert [round(sample.pressure * levels[-1]) for sample in samples] == list(levels)
    assert set(ink(samples)) == {(13, 17)}  # CR and XON are data
    assert decoder.surface.units_per_mm == pytest.approx(lines_per_inch / 25.4)


def test_wacom4_eraser_puck_and_hover_leave_no_ink():
    puck = bytearray(wacom4_packet(5, 5, 99))
    puck[0] &= ~wacom4.STYLUS
    stream = wacom4_packet(5, 5, 99, buttons=5) + puck + wacom4_packet(5, 5, 3, buttons=0)
    assert [each.pen for each in Wacom4Decoder(WACOM4_REPLIES).feed(stream, 0)] == [Pen.UP] * 3


def test_a_graphires_second_button_is_not_its_eraser():
    stream = wacom4_packet(1, 1, 99, buttons=5) + wacom4_packet(2, 2, 99, buttons=9)
    assert ink(Wacom4Decoder([b"~#ET-0405-R00 V1.1"]).feed(stream, 0)) == [(1, 1)]


@pytest.mark.parametrize(
    ("replies", "complaint"),
    [
        ([b""], "no Wacom protocol IV tablet answers"),
        ([b"~#KT-0405-R00 V1.3-2"], "KT-0405-R00 is not supported"),
        (WACOM4_REPLIES[:2], "did not tell its size"),
        (WACOM4_REPLIES[::2], "did not tell its resolution"),
    ],
)
def test_wacom4_names_what_is_wrong_with_the_replies(replies, complaint):
    with pytest.raises(InputError, match=complaint):
        Wacom4Decoder(replies)
