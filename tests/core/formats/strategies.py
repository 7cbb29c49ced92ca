"""Signatures for property tests, and ways to compare them."""

import pytest
from hypothesis import strategies as st

from paraph.signature import Point, Signature

_SAMPLE = st.tuples(
    st.integers(2, 30), st.integers(-9000, 9000), st.integers(-9000, 9000), st.integers(1, 1023)
)


@st.composite
def signatures(draw):
    """Any pad's: whole or fractional units, near the origin or far, with or without pressure."""
    rows = draw(st.lists(st.lists(_SAMPLE, min_size=1, max_size=12), min_size=1, max_size=4))
    unit = draw(st.sampled_from([1, 1, 0.013, 37]))
    left = draw(st.sampled_from([0, 1_000_000]))
    pressed = draw(st.booleans()) and len({row[3] for stroke in rows for row in stroke}) > 1
    strokes, time_ms = [], 0
    for stroke in rows:
        time_ms += draw(st.integers(0, 9000))
        strokes.append([])
        for step_ms, x, y, force in stroke:
            time_ms += step_ms
            pressure = force / 1023 if pressed else None
            strokes[-1].append(Point(time_ms / 1000, left + x * unit, y * unit, pressure))
    pad = draw(st.sampled_from([None, "door <1> & 'é'"]))
    return Signature.from_strokes(strokes, pad, draw(st.sampled_from([None, 1, 11.811, 200])))


@st.composite
def damaged(draw, content):
    """`content` with a few bytes cut, repeated or replaced."""
    spice = st.sampled_from(
        [
            b"nan",
            b"1e999",
            b"1e308",
            b"-1e308",
            b"9" * 400,
            b'"',
            b"-",
            b"\n",
            b",",
            b"0",
            b" ",
            b"",
        ]
    )
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        stop = start + draw(st.sampled_from([0, 1, 1, 2, 7, 10_000]))
        content = content[:start] + draw(spice | st.binary(max_size=3)) + content[stop:]
    return content


def lengths(signature):
    return [len(stroke) for stroke in signature.strokes()]


def ink(signature, channel):
    return [getattr(point, channel) for stroke in signature.strokes() for point in stroke]


def assert_same_ink(after, before, precision=1e-8, step=0.0):
    """But for where on the pad it lies. `precision` is a share of the size, and of a second."""
    assert lengths(after) == lengths(before)
    size = max(max(before.x) - min(before.x), max(before.y) - min(before.y), 1)
    for axis in "xy":
        moved, source = ([v - ink(s, axis)[0] for v in ink(s, axis)] for s in (after, before))
        assert moved == pytest.approx(source, abs=max(precision * size, step))
    for channel in ("time_s", "pressure"):
        assert ink(after, channel) == pytest.approx(ink(before, channel), abs=precision)
