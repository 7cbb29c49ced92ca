"""A pen signature as evenly timed arrays, whatever the pad's rate."""

import struct
from typing import NamedTuple

import numpy as np

from paraph.errors import InputError
from paraph.scan import Specimen
from paraph.signature import Signature
from paraph_verifier.matching.arrays import Flags, Floats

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
    table = np.frombuffer(b"".join([packing.pack(*column) for column in columns]))
    (kept,) = np.frombuffer(bytes(signature.down), bool).nonzero()
    table = table.reshape(len(columns), -1).take(kept, axis=1)
    if not np.count_nonzero(table[1:3] != table[1:3, :1]):
        raise InputError("the pen never moved, so this is a dot and not a signature")
    after_lift = np.zeros(len(kept), bool)
    after_lift[1:] = kept[1:] > kept[:-1] + 1
    return DownSamples(
        table[0], table[1], table[2], table[3] if signature.pressure else None, after_lift
    )


def telling_pressure(ink: DownSamples) -> Floats | None:
    """None for a pressure that anyone would match, as from a mouse or a sensor at its limit."""
    if ink.pressure is None:
        return None
    _, counts = np.unique(ink.pressure, return_counts=True)
    shares = counts / len(ink.pressure)
    is_flat = shares.max() > MOST_SHARE_AT_ONE_LEVEL or shares[-1] > MOST_SHARE_AT_THE_TOP
    return None if is_flat or len(counts) < LEAST_PRESSURE_LEVELS else ink.pressure


def trajectory_of(signature: Specimen, longest_lift_s: float = LONGEST_LIFT_S) -> Trajectory:
    ink = ink_of(signature)
    steps_s = np.zeros(len(ink.x))
    steps_s[1:] = ink.time_s[1:] - ink.time_s[:-1]
    lifts_s = steps_s[ink.after_lift]
    steps_s[ink.after_lift] = np.minimum(np.maximum(lifts_s, 1 / RATE_HZ), longest_lift_s)
    time_s = _on_ticks(steps_s.cumsum(), ink.after_lift)
    duration_s = float(time_s[-1])
    if duration_s > LONGEST_S:
        raise InputError(
            f"the signature takes {duration_s:.0f} s to write; the limit is {LONGEST_S} s. "
            "Check the unit of its times"
        )
    ticks_s = np.arange(float(int(duration_s * RATE_HZ + 1e-6) + 1)) / RATE_HZ
    if len(ticks_s) < LEAST_POINTS:
        raise InputError(f"the signature takes only {duration_s:.2f} s, too short to verify")
    following = time_s[:-1].searchsorted(ticks_s - SAME_MOMENT_S)
    down = ~ink.after_lift[following] | (time_s[following] < ticks_s + SAME_MOMENT_S)
    if (pressure := telling_pressure(ink)) is not None:
        pressure = np.interp(ticks_s, time_s, pressure) * down
    x, y = np.interp(ticks_s, time_s, ink.x), np.interp(ticks_s, time_s, ink.y)
    return Trajectory(x, y, pressure, down, len(ink.x))


def _on_ticks(time_s: Floats, after_lift: Flags) -> Floats:
    """Give each stroke and lift whole ticks, so that a millisecond on the clock changes nothing."""
    is_end = after_lift.copy()
    is_end[:-1] |= after_lift[1:]
    is_end[0] = is_end[-1] = True
    ends_s = time_s[is_end]
    ticks = np.zeros(len(ends_s))
    # A 200 Hz pad gives exact halves, which rounding errors must not tip either way.
    ticks[1:] = np.floor((ends_s[1:] - ends_s[:-1]) * RATE_HZ + 0.501)
    return np.asarray(np.interp(time_s, ends_s, ticks.cumsum() / RATE_HZ))
