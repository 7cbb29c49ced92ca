"""A signature as another pad would have recorded it."""

import cmath
import math
from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from paraph.signature import Point, Signature


def resampled(signature: Signature, rate_hz: float) -> Signature:
    """Each stroke starts on time, and loses whatever follows its last whole tick."""
    strokes = []
    for stroke in signature.strokes():
        times_s, *channels = (c for c in zip(*stroke, strict=True) if c[0] is not None)
        ticks_s = np.arange(times_s[0], times_s[-1] + 1e-6, 1 / rate_hz)
        columns = [np.interp(ticks_s, times_s, channel).tolist() for channel in channels]
        strokes.append(list(map(Point, ticks_s.tolist(), *columns)))
    return Signature.from_strokes(strokes)


def coarser(signature: Signature, steps_across: int) -> Signature:
    """Whole units from another origin, with this many along the signature's longer side."""
    points = np.array([signature.x, signature.y])
    x, y = np.round(points * steps_across / np.ptp(points, axis=1).max() + 5000).tolist()
    return replace(signature, x=tuple(x), y=tuple(y), units_per_mm=None)


def rotated(signature: Signature, degrees: float) -> Signature:
    turn = cmath.rect(1, math.radians(degrees))
    points = (np.array(signature.x) + 1j * np.array(signature.y)) * turn
    return replace(signature, x=tuple(points.real.tolist()), y=tuple(points.imag.tolist()))


def pressed(signature: Signature, power: float) -> Signature:
    if signature.pressure is None:
        return signature
    return replace(signature, pressure=tuple(0.8 * p**power for p in signature.pressure))


def without_pressure(signature: Signature) -> Signature:
    return replace(signature, pressure=None)


def all_at_once(signature: Signature) -> Signature:
    return coarser(rotated(pressed(resampled(signature, 133), 0.6), -4), 600)


CHANGES: dict[str, Callable[[Signature], Signature]] = {
    "60 Hz": partial(resampled, rate_hz=60),
    "240 Hz": partial(resampled, rate_hz=240),
    "300 units across, other origin": partial(coarser, steps_across=300),
    "Pressure squared": partial(pressed, power=2),
    "No pressure": without_pressure,
    "Turned by 5°": partial(rotated, degrees=5),
    "133 Hz, 600 units, pressure to the power 0.6, turned by -4°": all_at_once,
}
