"""Copies of a specimen, altered as someone might who wants a replay to pass for new."""

import io
from collections.abc import Callable
from functools import partial

import msgspec
import numpy as np
from numpy.random import Generator

from paraph.scan import Scan
from paraph.signature import Point, Signature
from paraph_verifier.matching.arrays import Floats

MOST_CHANGE = 0.2
MOST_TURN_RAD = np.radians(5)
JITTER_OF_WIDTH = 0.005
PAD_RATES_HZ = (100, 133, 200)
PAD_STEPS_ACROSS = 600


def _points(signature: Signature) -> Floats:
    return np.array([signature.x, signature.y], float)


def _with_points(signature: Signature, points: Floats) -> Signature:
    x, y = points.tolist()
    return msgspec.structs.replace(signature, x=tuple(x), y=tuple(y))


def _with_steps(signature: Signature, factors: Floats | float) -> Signature:
    steps_s = np.diff(np.array(signature.time_s), prepend=0) * factors
    return msgspec.structs.replace(signature, time_s=tuple(steps_s.cumsum().tolist()))


def _extreme(chance: Generator) -> float:
    return float(chance.choice([-1, 1]))


def moved(signature: Signature, chance: Generator) -> Signature:
    points = _points(signature)
    return _with_points(signature, points + np.ptp(points[0]) * chance.uniform(-1, 1, (2, 1)))


def scaled(signature: Signature, chance: Generator) -> Signature:
    """Each axis on its own."""
    factors = np.array([[1 + MOST_CHANGE * _extreme(chance)] for _ in "xy"])
    return _with_points(signature, _points(signature) * factors)


def turned(signature: Signature, chance: Generator) -> Signature:
    angle = MOST_TURN_RAD * _extreme(chance)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return _with_points(signature, turn @ _points(signature))


def jittered(signature: Signature, chance: Generator) -> Signature:
    """The stated share is the standard deviation, on each axis."""
    points = _points(signature)
    noise = chance.normal(0, JITTER_OF_WIDTH * np.ptp(points[0]), points.shape)
    return _with_points(signature, points + noise)


def retimed(signature: Signature, chance: Generator) -> Signature:
    return _with_steps(signature, 1 + MOST_CHANGE * _extreme(chance))


def retimed_unevenly(signature: Signature, chance: Generator) -> Signature:
    """Now faster and now slower, in up to three waves."""
    phase = np.linspace(0, chance.uniform(0.5, 3), len(signature.x)) + chance.random()
    return _with_steps(signature, 1 + MOST_CHANGE * np.sin(2 * np.pi * phase))


def through_a_pad(signature: Signature, chance: Generator) -> Signature:
    """Sampled anew on another clock and a coarse grid."""
    period_s = 1 / chance.choice(PAD_RATES_HZ)
    grain = np.ptp(_points(signature), axis=1).max() / PAD_STEPS_ACROSS
    strokes = []
    for stroke in signature.strokes():
        time_s, x, y = np.array([point[:3] for point in stroke]).T
        ticks_s = np.arange(np.ceil(time_s[0] / period_s), time_s[-1] / period_s + 1e-9) * period_s
        grid = [np.rint(np.interp(ticks_s, time_s, axis) / grain).tolist() for axis in (x, y)]
        strokes.append(list(map(Point, ticks_s.tolist(), *grid)))
    return Signature.from_strokes(strokes)


Disguise = Callable[[Signature, Generator], Signature]


def together(*disguises: Disguise) -> Disguise:
    def disguise(signature: Signature, chance: Generator) -> Signature:
        for each in disguises:
            signature = each(signature, chance)
        return signature

    return disguise


PEN_DISGUISES: dict[str, Disguise] = {
    "moved": moved,
    "scaled": scaled,
    "turned": turned,
    "jittered": jittered,
    "retimed": retimed,
    "retimed unevenly": retimed_unevenly,
    "through a pad": through_a_pad,
    "all five": together(moved, scaled, turned, jittered, retimed),
    "all five, through a pad": together(moved, scaled, turned, jittered, retimed, through_a_pad),
    "all five unevenly, through a pad": together(
        moved, scaled, turned, jittered, retimed_unevenly, through_a_pad
    ),
}


def rescanned(
    scan: Scan,
    chance: Generator,
    *,
    shift: bool = False,
    scale: bool = False,
    turn: bool = False,
    jpeg: bool = False,
) -> Scan:
    from PIL import Image, ImageOps

    picture = Image.frombytes("L", (scan.width, scan.height), scan.grey)
    if shift:
        left, top, right, bottom = chance.integers(1, 60, 4).tolist()
        picture = ImageOps.expand(picture, (left, top, right, bottom), fill=255)
    if scale:
        picture = ImageOps.scale(picture, 1 + MOST_CHANGE * _extreme(chance))
    if turn:
        degrees = float(np.degrees(MOST_TURN_RAD)) * _extreme(chance)
        picture = picture.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=255)
    if jpeg:
        stream = io.BytesIO()
        picture.save(stream, "JPEG", quality=60)
        picture = Image.open(stream)
    return Scan(picture.width, picture.height, picture.tobytes())


SCAN_DISGUISES: dict[str, Callable[[Scan, Generator], Scan]] = {
    "the same": rescanned,
    "shifted": partial(rescanned, shift=True),
    "JPEG 60": partial(rescanned, jpeg=True),
    "scaled": partial(rescanned, scale=True),
    "turned": partial(rescanned, turn=True),
    "all four": partial(rescanned, shift=True, scale=True, turn=True, jpeg=True),
}
