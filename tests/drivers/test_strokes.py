"""Rebuilding times, and dropping outliers."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.signature import Point
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.strokes import to_signature, without_outliers
from paraph_drivers.timing import spread_bursts


def delivered(taken_s, naps_s, seed=0):
    """When a reader that sleeps for one of `naps_s` after each read would see each sample."""
    chance, read_s, arrivals_s = random.Random(seed), -1, []
    for time_s in taken_s:
        if time_s > read_s:
            read_s = max(time_s, read_s + chance.choice(naps_s)) + chance.uniform(0, 0.001)
        arrivals_s.append(read_s)
    return arrivals_s


@pytest.mark.parametrize("period_s", [0.005, 0.0075, 0.01, 1 / 89])
@pytest.mark.parametrize("naps_s", [[0], [0.016], [0.016] * 8 + [0.06, 0.25]])
@pytest.mark.parametrize("seed", range(3))
def test_even_times_come_back_through_bursts_and_stalls(period_s, naps_s, seed):
    taken_s = [tick * period_s for tick in range(400)]
    rebuilt_s = spread_bursts(delivered(taken_s, naps_s, seed))
    assert rebuilt_s == pytest.approx(taken_s, abs=0.004)


def test_a_true_silence_is_kept():
    taken_s = [tick * 0.011 + 0.3 * (tick // 25) for tick in range(100)]
    assert spread_bursts(delivered(taken_s, [0.016])) == pytest.approx(taken_s, abs=0.02)


@given(st.lists(st.floats(0, 100), max_size=40).map(sorted))
def test_rebuilt_times_rise_whatever_the_arrivals(arrivals_s):
    rebuilt_s = spread_bursts(arrivals_s)
    assert rebuilt_s == sorted(set(rebuilt_s))
    assert len(rebuilt_s) == len(arrivals_s)


def stamped(times_s, pressure=lambda index: 0.5):
    samples = [Sample(t, Pen.INK, index, 30, pressure(index)) for index, t in enumerate(times_s)]
    return to_signature(samples, Surface(1000, 100, 10, stamped=True), "desk")


def test_the_kernels_stamps_are_kept_unless_bluetooth_batched_them():
    assert stamped([0, 0.005, 0.02, 0.025]).time_s == (0, 0.005, 0.02, 0.025)
    batched = stamped([0.015 * (tick // 3) for tick in range(60)])
    assert batched.time_s == pytest.approx([0.005 * tick for tick in range(60)])


def test_y_grows_upwards_and_constant_pressure_is_no_pressure():
    signature = stamped([0, 0.01])
    assert (signature.y, signature.pressure, signature.pad) == ((70, 70), None, "desk")
    assert stamped([0, 0.01], lambda index: index / 2).pressure == (0, 0.5)


@pytest.mark.parametrize("wild", [{0}, {1}, {10}, {10, 11}, {18}, {19}])
def test_outliers_go_and_nothing_else(wild):
    stroke = [Point(at, 10 * at, 5000 * (at in wild)) for at in range(20)]
    assert [p.time_s for p in without_outliers(stroke, 400)] == sorted(set(range(20)) - wild)


def test_a_fast_zigzag_is_no_outlier():
    stroke = [Point(at, 30 * at, 3000 * math.sin(at * math.pi / 4)) for at in range(30)]
    assert without_outliers(stroke, 400) == stroke
