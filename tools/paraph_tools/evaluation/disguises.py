"""Copies of a specimen, altered as someone might who wants a replay to pass for new."""

import io
from collections.abc import Callable
from functools import partial

import msgspec
import numpy as np
from numpy.random import Generator

from paraph.scan import Scan
from paraph.signature import Signature
from paraph_tools.evaluation.pads import coarser, points_of, resampled, rotated, with_points
from paraph_verifier.matching.arrays import Floats

MOST_CHANGE = 0.2
MOST_TURN_DEGREES = 5
JITTER_OF_WIDTH = 0.005
PAD_RATES_HZ = (100, 133, 200)
PAD_STEPS_ACROSS = 600


def _with_steps(signature: Signature, factors: Floats | float) -> Signature:
    steps_s = np.diff(np.array(signature.time_s), prepend=0) * factors
    return msgspec.structs.replace(signature, time_s=tuple(steps_s.cumsum().tolist()))


def _extreme(chance: Generator) -> float:
    return float(chance.choice([-1, 1]))


def moved(signature: Signature, chance: Generator) -> Signature:
    points = points_of(signature)
    return with_points(signature, points + np.ptp(points[0]) * chance.uniform(-1, 1, (2, 1)))


def scaled(signature: Signature, chance: Generator) -> Signature:
    """Each axis on its own."""
    factors = np.array([[1 + MOST_CHANGE * _extreme(chance)] for _ in "xy"])
    return with_points(signature, points_of(signature) * factors)


def turned(signature: Signature, chance: Generator) -> Signature:
    return rotated(signature, MOST_TURN_DEGREES * _extreme(chance))


def jittered(signature: Signature, chance: Generator) -> Signature:
    """The stated share is the standard deviation, on each axis."""
    points = points_of(signature)
    noise = chance.normal(0, JITTER_OF_WIDTH * np.ptp(points[0]), points.shape)
    return with_points(signature, points + noise)


def retimed(signature: Signature, chance: Generator) -> Signature:
    return _with_steps(signature, 1 + MOST_CHANGE * _extreme(chance))


def retimed_unevenly(signature: Signature, chance: Generator) -> Signature:
    """Now faster and now slower, in up to three waves."""
    phase = np.linspace(0, chance.uniform(0.5, 3), len(signature.x)) + chance.random()
    return _with_steps(signature, 1 + MOST_CHANGE * np.sin(2 * np.pi * phase))


def through_a_pad(signature: Signature, chance: Generator) -> Signature:
    """Sampled anew on another clock and a coarse grid."""
    return coarser(resampled(signature, chance.choice(PAD_RATES_HZ)), PAD_STEPS_ACROSS)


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
        degrees = MOST_TURN_DEGREES * _extreme(chance)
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
