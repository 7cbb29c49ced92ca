"""Any input leaves each decoder alive, and back in step at the next good packet."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import InputError
from paraph_drivers.input import codes as c
from paraph_drivers.input.decoder import InputDecoder
from paraph_drivers.protocols import DECODERS
from paraph_drivers.samples import Pen
from paraph_drivers.strokes import to_strokes
from paraph_tools.simulated import encoders
from tests.drivers.pens import ISDV4_REPLY, SCREEN, TABLET, WACOM4_REPLIES, events

PADS = {
    "isdv4": ([ISDV4_REPLY], encoders.isdv4_packet),
    "wacom4": (WACOM4_REPLIES, encoders.wacom4_packet),
    "epad": ([], encoders.epad_report),
    "stu": ([encoders.stu_capability(9600, 6000, 255)], encoders.stu_report),
}
each_driver = pytest.mark.parametrize("driver", PADS)
places = st.tuples(st.integers(0, 1000), st.integers(0, 500))


@st.composite
def rubbish(draw, driver):
    """Random bytes alone seldom come near a packet, so damaged packets are mixed in."""
    packet = bytearray(PADS[driver][1](*draw(places), 100))
    packet[draw(st.integers(0, len(packet) - 1))] = draw(st.integers(0, 255))
    damaged = bytes(packet[draw(st.integers(0, 2)) : draw(st.integers(3, 12))])
    return draw(st.sampled_from([damaged, draw(st.binary(max_size=40))]))


@each_driver
@given(data=st.data(), place=places)
def test_the_next_good_packet_is_decoded_after_any_bytes(driver, data, place):
    replies, encode = PADS[driver]
    decoder = DECODERS[driver](replies, None)
    for chunk in data.draw(st.lists(rubbish(driver), max_size=12)):
        assert all(0 <= sample.pressure <= 1 for sample in decoder.feed(chunk, 0))
    assert decoder.feed(encode(*place, 100), 1)[-1][:4] == (1, Pen.INK, *place)


@pytest.mark.parametrize("driver", ["isdv4", "wacom4"])
@given(data=st.data(), size=st.integers(1, 20))
def test_how_a_serial_stream_is_cut_changes_no_ink(driver, data, size):
    stream = b"".join(data.draw(st.lists(rubbish(driver), max_size=20)))
    whole, piecemeal = (DECODERS[driver](PADS[driver][0], None) for _ in range(2))
    pieces = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert [s for piece in pieces for s in piecemeal.feed(piece, 0)] == whole.feed(stream, 0)


@each_driver
@given(replies=st.lists(st.binary(max_size=30), max_size=3))
def test_any_replies_give_a_surface_or_a_clear_refusal(driver, replies):
    try:
        surface = DECODERS[driver](replies, None).surface
    except InputError:
        return
    assert min(surface.width, surface.height) > 0


any_events = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.sampled_from([c.EV_SYN, c.EV_KEY, c.EV_ABS, 4, 99]),
        st.sampled_from([0, 1, 3, 24, 25, 47, *c.SLOT_AXES, 320, 321, 330, 9999]),
        st.integers(-1, 3) | st.integers(-(2**31), 2**31 - 1),
    ),
    max_size=80,
)


@given(any_events)
def test_the_next_pen_stroke_is_decoded_after_any_events(noise):
    decoder = InputDecoder(TABLET)
    to_strokes(decoder.feed(noise), decoder.surface)
    stroke = {"eraser": 0, "pen": 1, "touch": 1, "x": 70, "y": 80, "pressure": 900}
    assert decoder.feed(events(stroke))[-1][1:4] == (Pen.INK, 70, 80)


@given(any_events)
def test_the_next_touch_is_decoded_after_any_events(noise):
    decoder = InputDecoder(SCREEN)
    to_strokes(decoder.feed(noise), decoder.surface)
    lifts = [{"slot": slot, "id": -1} for slot in range(256)]
    touch = {"slot": 0, "id": 5, "tool": 0, "mx": 70, "my": 80}
    assert decoder.feed(events(*lifts, touch))[-1][1:4] == (Pen.INK, 70, 80)
