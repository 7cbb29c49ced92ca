"""Synthetic events. The real ones are in test_recordings.py."""

import pytest

from paraph_drivers.input import codes as c
from paraph_drivers.input.decoder import InputDecoder
from paraph_drivers.input.description import Axis, PadKind
from paraph_drivers.input.state import InputState
from tests.drivers.pens import FINGER_NODE, SCREEN, TABLET, events, ink, lines

RESISTIVE = TABLET._replace(vendor=0, keys=frozenset({c.BTN_TOUCH}))


@pytest.mark.parametrize(
    ("device", "kind"),
    [
        (TABLET, PadKind.PEN_TABLET),
        (TABLET._replace(properties=SCREEN.properties), PadKind.PEN_DISPLAY),
        (TABLET._replace(product=0x00FB), PadKind.PEN_DISPLAY),
        (RESISTIVE, PadKind.TOUCHSCREEN),
        (RESISTIVE._replace(vendor=0x5543), PadKind.PEN_TABLET),
        (SCREEN, PadKind.TOUCHSCREEN),
        (FINGER_NODE, None),
        (TABLET._replace(keys=frozenset({256, c.BTN_STYLUS})), None),  # a tablet's buttons
        (TABLET._replace(axes={}), None),
    ],
)
def test_capabilities_decide_the_kind(device, kind):
    assert device.kind is kind


def test_hover_eraser_and_puck_leave_no_ink():
    assert lines({"pen": 1, "x": 5, "pressure": 9}, {"x": 6}) == []
    assert lines({"eraser": 1, "touch": 1, "pressure": 500}, {"x": 6}) == []
    assert lines({"pen": 1, "eraser": 1, "touch": 1}, {"x": 6}) == []
    assert lines({"puck": 1, "touch": 1}, {"x": 6}) == []


def test_the_zeroed_position_of_a_leaving_pen_is_no_ink_even_if_contact_sticks():
    frames = {"pen": 1, "touch": 1, "x": 500}, {"x": 510}, {"pen": 0, "x": 0}, {"y": 1}
    assert lines(*frames) == [[500, 510]]


def test_a_pen_with_no_tool_bit_writes():
    frames = {"touch": 1, "x": 5}, {"touch": 0}, {"touch": 1, "x": 6}
    assert lines(*frames, device=RESISTIVE._replace(vendor=0x5543)) == [[5], [6]]


def test_a_panel_may_use_the_left_button_for_contact():
    panel = RESISTIVE._replace(keys=frozenset({c.BTN_LEFT}))
    assert lines({"x": 4}, {"left": 1, "x": 5}, {"left": 0}, device=panel) == [[5]]


def test_the_state_at_opening_counts():
    state = InputState({c.ABS_X: 70, c.ABS_Y: 80}, {c.BTN_TOOL_RUBBER})
    decoder = InputDecoder(TABLET, query=lambda: state)
    samples = decoder.feed(events({"touch": 1}, {"eraser": 0, "pen": 1}))
    assert ink(samples) == [(70, 80)]


def test_unequal_resolutions_and_minima_give_one_unit_from_the_corner():
    axes = {c.ABS_X: Axis(0, 400, 4400, 0, 0, 200), c.ABS_Y: Axis(0, 100, 4100, 0, 0, 400)}
    decoder = InputDecoder(TABLET._replace(axes=axes))
    assert decoder.surface[:3] == (4000, 2000, 200)
    assert ink(decoder.feed(events({"touch": 1, "x": 600, "y": 500}))) == [(200, 200)]


def test_quirks_mend_a_resolution_given_per_inch_and_a_pen_that_presses_in_the_air():
    axes = {**TABLET.axes, **dict.fromkeys((0, 1), Axis(maximum=15240, resolution=1270))}
    assert InputDecoder(TABLET._replace(vendor=0x3E, axes=axes)).surface.units_per_mm == 50
    frames = [{"touch": 1, "x": level, "pressure": level} for level in (60, 75, 55, 45)]
    assert lines(*frames, device=TABLET._replace(vendor=0x08CA, product=0x10)) == [[75, 55]]


def test_a_worn_nib_is_noticed_when_it_presses_far_above_the_pad():
    entering = {"pen": 1, "touch": 1, "pressure": 120, "distance": 50}
    frames = {"x": 1}, {"x": 2, "pressure": 400}, {"x": 3}, {"x": 4, "pressure": 122}
    assert lines(entering, *frames) == [[2, 3]]
    assert lines({**entering, "distance": 2}, *frames) == [[0, 1, 2, 3, 4]]


def test_a_second_finger_neither_moves_nor_continues_the_line():
    frames = [
        {"slot": 0, "id": 7, "mx": 100},
        {"slot": 1, "id": 8, "mx": 130},
        {"slot": 0, "mx": 101},
        {"id": -1},
        {"slot": 1, "mx": 131},
        {"slot": 0, "id": 9},
    ]
    assert lines(*frames, device=SCREEN) == [[100, 100, 101], [101]]


def test_a_palm_leaves_no_ink_even_if_it_first_passed_for_a_finger():
    frames = {"id": 1, "mx": 900}, {"mx": 901}, {"tool": c.MT_TOOL_PALM}, {"tool": 0}
    assert lines(*frames, {"slot": 1, "id": 2, "mx": 100}, device=SCREEN) == [[100]]


def test_a_pen_takes_over_from_a_resting_hand():
    pen = {"slot": 1, "id": 2, "tool": c.MT_TOOL_PEN, "mx": 100}
    assert lines({"id": 1, "mx": 900}, pen, {"mx": 101}, {"mx": 102}, device=SCREEN) == [[101, 102]]
