"""A pen signature as evenly timed arrays, whatever the pad's rate."""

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


class Ink(NamedTuple):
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


def ink_of(signature: Specimen) -> Ink:
    if not isinstance(signature, Signature):
        raise InputError("this method needs a pen signature, not a scan")
    if signature.time_s is None:
        raise InputError("the signature has no times, so it can be shown but not verified")
    kept = np.flatnonzero(np.frombuffer(bytes(signature.down), dtype=bool))

    def column(values: tuple[float, ...]) -> Floats:
        return np.fromiter(values, float, len(values))[kept]

    after_lift = np.zeros(len(kept), dtype=bool)
    after_lift[1:] = kept[1:] - kept[:-1] > 1
    pressure = None if signature.pressure is None else column(signature.pressure)
    x, y = column(signature.x), column(signature.y)
    if x.min() == x.max() and y.min() == y.max():
        raise InputError("the pen never moved, so this is a dot and not a signature")
    return Ink(column(signature.time_s), x, y, pressure, after_lift)


def trajectory_of(signature: Specimen, longest_lift_s: float = LONGEST_LIFT_S) -> Trajectory:
    ink = ink_of(signature)
    steps_s = np.diff(ink.time_s, prepend=ink.time_s[0])
    steps_s[ink.after_lift] = steps_s[ink.after_lift].clip(1 / RATE_HZ, longest_lift_s)
    time_s = steps_s.cumsum()
    if time_s[-1] > LONGEST_S:
        raise InputError(
            f"the signature takes {time_s[-1]:.0f} s to write; the limit is {LONGEST_S} s. "
            "Check the unit of its times"
        )
    ticks_s = np.arange(int(time_s[-1] * RATE_HZ + 1e-6) + 1) / RATE_HZ
    if len(ticks_s) < LEAST_POINTS:
        raise InputError(f"the signature takes only {time_s[-1]:.2f} s, too short to verify")
    following = np.searchsorted(time_s, ticks_s - 1e-6).clip(max=len(time_s) - 1)
    down = ~ink.after_lift[following] | (time_s[following] - ticks_s < 1e-6)
    pressure = None if ink.pressure is None else np.interp(ticks_s, time_s, ink.pressure) * down
    x, y = np.interp(ticks_s, time_s, ink.x), np.interp(ticks_s, time_s, ink.y)
    return Trajectory(x, y, pressure, down)
