"""Synthetic ink that the shipped model and policy judge in a known way."""

import math
from functools import cache

import msgspec

from paraph.signature import Point, Signature
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.policy.weighing import Verdict, look_passes, weigh
from tests.peers import genuine, references


@cache
def _reference_set():
    return Matcher().prepare(references(), Signature)


def score_of(signature):
    pipeline = _reference_set().pipeline
    return pipeline.decide(_reference_set(), pipeline.probe_features(signature)).score


def pass_mark():
    return _reference_set().pipeline.thresholds.accept


@cache
def confident(number):
    """The owner's signature that is the `number`th, from 0, to pass a look even after failures."""
    candidates = (
        n for n in range(100, 1000) if look_passes([score_of(genuine(n))], 4, pass_mark())
    )
    return genuine([next(candidates) for _ in range(number + 1)][-1])


@cache
def near_miss(number):
    """The owner's, with the least tremor that has it asked for once more."""
    for step in range(1, 200):
        shaken = _shaken(genuine(number), step / 1000)
        if weigh([score_of(shaken) + 0.2], 0, pass_mark()) is Verdict.ONCE_MORE:
            return shaken
    raise AssertionError("no tremor gives a near miss")


def _shaken(signature, tremor):
    size = tremor * (max(signature.y) - min(signature.y))
    x = tuple(x + size * math.cos(n / 2) for n, x in enumerate(signature.x))
    y = tuple(y + size * math.sin(n / 3) for n, y in enumerate(signature.y))
    return msgspec.structs.replace(signature, x=x, y=y)


def opening(signature, share):
    """The first `share` of its samples."""
    left, strokes = int(sum(signature.down) * share), []
    for stroke in signature.strokes():
        strokes.append(stroke[:left])
        left -= len(strokes[-1])
    return Signature.from_strokes(strokes)


def with_dots(signature, count=1):
    strokes = signature.strokes()
    for _ in range(count):
        time_s, x, y, pressure = strokes[-1][-1]
        strokes.append([Point(time_s + 0.05 + n / 100, x + n, y, pressure) for n in range(3)])
    return Signature.from_strokes(strokes)


def ending(signature, share):
    """The last `share` of its samples."""
    dropped, strokes = int(sum(signature.down) * (1 - share)), []
    for stroke in signature.strokes():
        strokes.append(stroke[dropped:])
        dropped = max(dropped - len(stroke), 0)
    return Signature.from_strokes(strokes)


def with_tick(signature, before=0):
    """A short stroke, well away from the one that it comes `before`."""
    strokes, width = signature.strokes(), max(signature.x) - min(signature.x)
    time_s, x, y, pressure = strokes[before][0]
    tick = [Point(time_s + n / 100, x - width * (0.3 - n / 100), y, pressure) for n in range(4)]
    later = [[p._replace(time_s=p.time_s + 0.15) for p in stroke] for stroke in strokes[before:]]
    return Signature.from_strokes([*strokes[:before], tick, *later])
