import math

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import InputError
from paraph.signature import MAX_SAMPLES, Point, Signature

GOOD = {"time_s": (0.0, 0.01), "x": (1.0, 2.0), "y": (3.0, 4.0), "down": (True, True)}
coordinates = st.floats(-1e6, 1e6)
points = st.builds(Point, st.none(), coordinates, coordinates, st.floats(0, 1))


@given(st.lists(st.lists(points, min_size=1), min_size=1))
def test_strokes_survive_joining_and_the_wire(strokes):
    wire = msgspec.msgpack.encode(Signature.from_strokes(strokes))
    assert msgspec.msgpack.decode(wire, type=Signature).strokes() == strokes


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"x": (1.0, math.nan)}, "NaN"),
        ({"y": (math.inf, -math.inf)}, "NaN"),
        ({"x": (1.0,)}, "2 samples but 1 x"),
        ({"time_s": (1.0, 0.0)}, "backwards"),
        ({"pressure": (0.5, 1.5)}, "between 0 and 1"),
        ({"down": (False, False)}, "no pen-down"),
        ({"down": (True,) * (MAX_SAMPLES + 1)}, "limit"),
        ({"units_per_mm": 0.0}, "positive"),
    ],
)
def test_an_unsound_signature_can_be_neither_made_nor_received(change, cause):
    with pytest.raises(InputError, match=cause):
        Signature(**GOOD | change)
    with pytest.raises(msgspec.ValidationError, match=cause):
        msgspec.msgpack.decode(msgspec.msgpack.encode(GOOD | change), type=Signature)


def test_a_signature_shows_no_pen_data_in_a_log():
    assert f"{Signature(**GOOD)}" == "<Signature of 2 samples>"
