"""A pen signature as evenly timed arrays, whatever the pad's rate."""

import struct
from typing import NamedTuple

import numpy as np

from paraph.errors import InputError
from paraph.scan import Specimen
from paraph.signature import Signature
from paraph_verifier.matching.arrays import Flags, Floats
from paraph_verifier.matching.compiled import exact_kernel

RATE_HZ = 100
LONGEST_LIFT_S = 0.3
LEAST_POINTS = 8
LONGEST_S = 130
SAME_MOMENT_S = 1e-6
LEAST_PRESSURE_LEVELS = 5
MOST_SHARE_AT_ONE_LEVEL = 0.5
MOST_SHARE_AT_THE_TOP = 0.2


class DownSamples(NamedTuple):
    """The pen-down samples."""

    time_s: Floats
    x: Floats
    y: Floats
    pressure: Floats | None
    after_lift: Flags  # true for the first sample of each stroke but the first


class Trajectory(NamedTuple):
    """Points at `RATE_HZ`. A lift is bridged by a straight line without pressure."""

    x: Floats
    y: Floats
    pressure: Floats | None
    down: Flags
    samples: int  # that the pad gave


def ink_of(signature: Specimen) -> DownSamples:
    if not isinstance(signature, Signature):
        raise InputError("this method needs a pen signature, not a scan")
    if signature.time_s is None:
        raise InputError("the signature has no times, so it can be shown but not verified")
    columns = [signature.time_s, signature.x, signature.y, *filter(None, [signature.pressure])]
    # By far the quickest way from tuples to an array.
    packing = struct.Struct(f"{len(signature.down)}d")
    packed = np.frombuffer(b"".join([packing.pack(*column) for column in columns]))
    down = np.frombuffer(bytes(signature.down), bool)
    table, after_lift, has_moved = _pen_down(packed.reshape(len(columns), -1), down)
    if not has_moved:
        raise InputError("the pen never moved, so this is a dot and not a signature")
    return DownSamples(
        table[0], table[1], table[2], table[3] if signature.pressure else None, after_lift
    )


@exact_kernel
def _pen_down(table: Floats, down: Flags) -> tuple[Floats, Flags, bool]:
    count = 0
    for is_down in down:
        count += is_down
    kept, after_lift = np.empty((len(table), count)), np.empty(count, np.bool_)
    at, has_moved = 0, False
    for i in range(len(down)):
        if down[i]:
            for row in range(len(table)):
                kept[row, at] = table[row, i]
            after_lift[at] = at > 0 and not down[i - 1]
            has_moved |= kept[1, at] != kept[1, 0] or kept[2, at] != kept[2, 0]
            at += 1
    return kept, after_lift, has_moved


def telling_pressure(ink: DownSamples) -> Floats | None:
    """None for a pressure that anyone would match, as from a mouse or a sensor at its limit."""
    return None if ink.pressure is None or _is_flat(np.sort(ink.pressure)) else ink.pressure


@exact_kernel
def _is_flat(ascending: Floats) -> bool:
    levels = run = longest = 1
    for i in range(1, len(ascending)):
        run = run + 1 if ascending[i] == ascending[i - 1] else 1
        levels, longest = levels + (run == 1), max(longest, run)
    return (
        longest / len(ascending) > MOST_SHARE_AT_ONE_LEVEL
        or run / len(ascending) > MOST_SHARE_AT_THE_TOP
        or levels < LEAST_PRESSURE_LEVELS
    )


def trajectory_of(signature: Specimen, longest_lift_s: float = LONGEST_LIFT_S) -> Trajectory:
    ink = ink_of(signature)
    time_s = _on_ticks(ink.time_s, ink.after_lift, float(longest_lift_s))
    duration_s = float(time_s[-1])
    if duration_s > LONGEST_S:
        raise InputError(
            f"the signature takes {duration_s:.0f} s to write; the limit is {LONGEST_S} s. "
            "Check the unit of its times"
        )
    ticks_s = np.arange(float(int(duration_s * RATE_HZ + 1e-6) + 1)) / RATE_HZ
    if len(ticks_s) < LEAST_POINTS:
        raise InputError(f"the signature takes only {duration_s:.2f} s, too short to verify")
    down = _down_at(ticks_s, time_s, ink.after_lift)
    if (pressure := telling_pressure(ink)) is not None:
        pressure = interpolated(ticks_s, time_s, pressure) * down
    x, y = interpolated(ticks_s, time_s, ink.x), interpolated(ticks_s, time_s, ink.y)
    return Trajectory(x, y, pressure, down, len(ink.x))


@exact_kernel
def _on_ticks(time_s: Floats, after_lift: Flags, longest_lift_s: float) -> Floats:
    """Give each stroke and lift whole ticks, so that a millisecond on the clock changes nothing."""
    count = len(time_s)
    elapsed_s, ends_s, ticks_s = np.zeros(count), np.zeros(count), np.zeros(count)
    ends, ticks = 1, 0.0
    for i in range(1, count):
        step_s = time_s[i] - time_s[i - 1]
        if after_lift[i]:
            step_s = min(max(step_s, 1 / RATE_HZ), longest_lift_s)
        elapsed_s[i] = elapsed_s[i - 1] + step_s
        if i == count - 1 or after_lift[i] or after_lift[i + 1]:
            # A 200 Hz pad gives exact halves, which rounding errors must not tip either way.
            ticks += np.floor((elapsed_s[i] - ends_s[ends - 1]) * RATE_HZ + 0.501)
            ends_s[ends], ticks_s[ends] = elapsed_s[i], ticks / RATE_HZ
            ends += 1
    return interpolated(elapsed_s, ends_s[:ends], ticks_s[:ends])


@exact_kernel
def _down_at(ticks_s: Floats, time_s: Floats, after_lift: Flags) -> Flags:
    down, following = np.empty(len(ticks_s), np.bool_), 0
    for i, tick_s in enumerate(ticks_s):
        while following < len(time_s) - 1 and time_s[following] < tick_s - SAME_MOMENT_S:
            following += 1
        down[i] = not after_lift[following] or time_s[following] < tick_s + SAME_MOMENT_S
    return down


@exact_kernel
def interpolated(places: Floats, knots: Floats, values: Floats) -> Floats:
    """`np.interp` for ascending `places`. numba's own takes seconds to compile."""
    found, j, last = np.empty(len(places)), 0, len(knots) - 1
    for i, place in enumerate(places):
        while j < last and knots[j + 1] <= place:
            j += 1
        found[i] = values[j]
        if j < last and place > knots[j]:
            found[i] += (values[j + 1] - values[j]) / (knots[j + 1] - knots[j]) * (place - knots[j])
    return found
