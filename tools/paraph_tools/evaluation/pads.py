"""A signature as another pad would have recorded it."""

import math
import zlib
from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from paraph.signature import Point, Signature
from paraph_verifier.matching.arrays import Floats

Change = Callable[[Signature], Signature]

BROWSER_WIDTH_PX = 400
BROWSER_LEAST_MOVE_PX = 5  # signature_pad's `minDistance`
PANEL_STEPS_ACROSS = 150
PANEL_NOISE_STEPS = 0.5


def points_of(signature: Signature) -> Floats:
    """Rows of x and y."""
    return np.array([signature.x, signature.y], float)


def with_points(signature: Signature, points: Floats) -> Signature:
    x, y = points.tolist()
    return replace(signature, x=tuple(x), y=tuple(y))


def resampled(signature: Signature, rate_hz: float) -> Signature:
    """Each stroke starts on time, and loses whatever follows its last whole tick."""
    strokes = []
    for stroke in signature.strokes():
        times_s, *channels = (c for c in zip(*stroke, strict=True) if c[0] is not None)
        ticks_s = np.arange(times_s[0], times_s[-1] + 1e-6, 1 / rate_hz)
        columns = [np.interp(ticks_s, times_s, channel).tolist() for channel in channels]
        strokes.append(list(map(Point, ticks_s.tolist(), *columns)))
    return Signature.from_strokes(strokes)


def coarser(signature: Signature, steps_across: int, noise_steps: float = 0) -> Signature:
    """Whole units from another origin, with this many along the signature's longer side."""
    points = points_of(signature)
    noise = np.random.default_rng(zlib.crc32(points.tobytes())).normal(0, noise_steps, points.shape)
    steps = np.round(points * steps_across / np.ptp(points, axis=1).max() + noise + 5000)
    return replace(with_points(signature, steps), units_per_mm=None)


def rotated(signature: Signature, degrees: float) -> Signature:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return with_points(signature, np.array([[cos, -sin], [sin, cos]]) @ points_of(signature))


def sensed(signature: Signature, curve: Callable[[Floats], Floats]) -> Signature:
    """With another pressure sensor, which reads `curve` of the pressure."""
    if signature.pressure is None:
        return signature
    return replace(signature, pressure=tuple(curve(np.array(signature.pressure)).tolist()))


def saturated(signature: Signature, share: float) -> Signature:
    """This share of the samples is at the sensor's limit."""
    return sensed(signature, lambda p: np.minimum(p, np.quantile(p, 1 - share)))


def without_pressure(signature: Signature) -> Signature:
    return replace(signature, pressure=None)


def with_mouse_pressure(signature: Signature) -> Signature:
    """What a browser says of a mouse: 0.5, and 0 as the button is let go."""
    pressure = [0.5 * goes_on for goes_on in (*signature.down[1:], False)]
    return replace(signature, pressure=tuple(pressure))


def on_resistive_panel(signature: Signature) -> Signature:
    coarse = coarser(resampled(signature, 80), PANEL_STEPS_ACROSS, PANEL_NOISE_STEPS)
    return without_pressure(coarse)


def in_browser(signature: Signature) -> Signature:
    """60 Hz, whole pixels, and no point that is near the one before."""
    strokes = []
    for first, *rest in coarser(resampled(signature, 60), BROWSER_WIDTH_PX).strokes():
        strokes.append(kept := [first])
        for point in rest:
            if math.hypot(point.x - kept[-1].x, point.y - kept[-1].y) > BROWSER_LEAST_MOVE_PX:
                kept.append(point)
    return Signature.from_strokes(strokes)


def all_at_once(signature: Signature) -> Signature:
    return coarser(rotated(sensed(resampled(signature, 133), lambda p: p**0.6), -4), 600)


CHANGES: dict[str, Change] = {
    "60 Hz": partial(resampled, rate_hz=60),
    "240 Hz": partial(resampled, rate_hz=240),
    "300 units across, other origin": partial(coarser, steps_across=300),
    "Turned by 5°": partial(rotated, degrees=5),
    "Pressure squared": partial(sensed, curve=np.square),
    "16 levels of pressure": partial(sensed, curve=lambda p: np.round(15 * p) / 15),
    "Pressure saturated 18% of the time": partial(saturated, share=0.18),
    "Pressure saturated half the time": partial(saturated, share=0.5),
    "A mouse's two values of pressure": with_mouse_pressure,
    "No pressure": without_pressure,
    "A coarse resistive panel": on_resistive_panel,
    "A browser's thinning at 60 Hz": in_browser,
    "133 Hz, 600 units, softer pressure, turned by -4°": all_at_once,
}
