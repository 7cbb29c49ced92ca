"""Synthetic signatures from Plamondon's sigma-lognormal model. They support no accuracy claim.

The pen aims at a chain of targets. Each move is a circular arc whose speed is a lognormal pulse,
and the pulses overlap, which rounds the corners as a hand does.
"""

import math
import random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paraph.signature import Point, Signature

RATE_HZ = 100
UNITS_PER_MM = 100
PRESSURE_LEVELS = 1023

Target = tuple[float, float, float]  # x and y in letter heights; the arc's turn to the left, in rad

# A capital's first target is where the pen lands.
CAPITALS: tuple[tuple[Target, ...], ...] = (
    ((0, -0.2, 0), (1.5, 3.6, 0.3), (2.0, -0.4, -0.1), (0.4, 1.3, 1.0), (2.5, 0.6, -0.4)),
    ((1.6, 2.2, 0), (1.5, 3.5, 1.8), (-0.3, 1.0, 1.4), (1.6, -0.1, 1.8)),
    ((0.2, 1.9, 0), (2.0, 3.4, 1.5), (0.9, 0.0, 1.2), (-0.5, 0.3, -2.0), (2.2, -0.2, -0.5)),
    ((0, 0, 0), (0.6, 3.3, 0.1), (1.2, 0.5, 0.2), (2.1, 3.4, -0.2), (2.4, -0.2, 0.3)),
    ((0.5, 3, 0), (0.3, -0.4, 0), (1.2, 3.5, -0.9), (0.3, 1.2, -3.0), (2.0, -0.1, 0.3)),
    ((-0.3, 0, 0), (1.9, 3.5, 0.7), (0.7, 2.2, 2.0), (1.5, 0, -1.3), (-0.1, 0.5, -1.4)),
    ((1.2, 0.2, 0), (1.4, 3.6, -2.0), (0.9, -2.2, -0.4), (1.6, 0.5, -2.0)),
    ((0.2, 3.2, 0), (0.9, -0.4, 0.4), (2.3, 3.5, 0.2)),
)
LETTERS: tuple[tuple[Target, ...], ...] = (
    ((0.9, 1.2, 1.5), (0.7, -0.1, 2.2)),  # e
    ((1.0, 3.0, 1.1), (0.8, -0.2, 1.1)),  # l
    ((0.7, 1.2, 0.7), (0.8, -0.1, 0.6)),  # i
    ((0.8, 1.2, -1.0), (0.9, -0.1, -0.7)),  # n
    ((1.3, 1.1, -0.8), (0.3, -0.1, 2.0), (1.3, 1.1, 1.2), (1.4, -0.1, 0.5)),  # a
    ((1.3, 1.1, -0.8), (0.3, -0.1, 2.0), (1.4, 2.8, 0.8), (1.4, -0.2, 0.3)),  # d
    ((0.9, 1.2, 0.6), (0.5, -2.3, -0.7), (1.0, 0.2, -1.8)),  # j
    ((0.7, 1.4, 0.4), (1.3, 0.8, 0.7), (1.3, -0.1, 0.8)),  # r
    ((0.9, 2.9, 1.0), (0.6, -0.3, 0.8), (1.4, 1.2, -0.9), (1.5, -0.1, -0.3)),  # h
)


class Move(NamedTuple):
    x: float
    y: float
    turn: float
    beat_s: float  # from this move's start to the next one's
    sigma: float  # the skew of its speed pulse
    press: float


class Scatter(NamedTuple):
    """Standard deviations of how one signing departs from the plan."""

    aim: float  # letter heights
    turn: float  # radians
    beat: float  # a share of each beat
    press: float


OWNER = Scatter(aim=0.15, turn=0.13, beat=0.075, press=0.04)
FORGER = Scatter(aim=0.26, turn=0.3, beat=0.3, press=0.08)

Plan = list[list[Move]]  # strokes; the first move of each only places the pen


class Writer:
    """An imaginary person. The same seed and number always give the same signature."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        chance = random.Random(f"writer {seed}")
        self._plan = _invent(chance)
        self._letter_mm = chance.uniform(3.5, 5.0)
        self._lift_s = chance.uniform(0.1, 0.18)

    def genuine(self, number: int = 0) -> Signature:
        chance = random.Random(f"genuine {self.seed} {number}")
        plan = _vary(self._plan, OWNER, chance, slowness=chance.gauss(1, 0.025))
        return _sign(plan, self._letter_mm, self._lift_s, chance)

    def forgery(self, number: int = 0) -> Signature:
        """The same shape as someone else copies it: slowly, in short moves, with even pressure."""
        chance = random.Random(f"forgery {self.seed} {number}")
        press = chance.uniform(0.4, 0.8)
        copied = [[move._replace(press=press) for move in _halve(s)] for s in self._plan]
        plan = _vary(copied, FORGER, chance, slowness=chance.uniform(1.7, 2.1))
        return _sign(plan, self._letter_mm * chance.uniform(0.9, 1.15), 2 * self._lift_s, chance)


def _invent(chance: random.Random) -> Plan:
    strokes = _spell(chance)
    slant, width, firmness = chance.uniform(0, 0.5), chance.uniform(0.9, 1.35), chance.random()
    plan = []
    for targets in strokes:
        moves: list[Move] = []
        for (x0, y0, _), (x, y, turn) in zip([targets[0], *targets], targets, strict=False):
            x, y = x + chance.gauss(0, 0.1), y * chance.gauss(1, 0.12)
            beat = math.hypot(x - x0, y - y0) ** 0.3 * chance.uniform(0.8, 1.25) if moves else 0
            # Downstrokes press harder.
            press = 0.35 + 0.2 * firmness + 0.18 * (y < y0) + chance.uniform(-0.1, 0.1)
            sigma = chance.uniform(0.2, 0.28)
            moves.append(Move(width * x + slant * y, y, turn, beat, sigma, press))
        plan.append(moves)
    ink_s = chance.uniform(1.7, 2.2) - 0.2 * (len(plan) - 1)
    second = ink_s / sum(move.beat_s for moves in plan for move in moves)
    return [[move._replace(beat_s=move.beat_s * second) for move in moves] for moves in plan]


def _spell(chance: random.Random) -> list[list[Target]]:
    """A capital, a few joined letters and a flourish, with the pen lifted between some of them."""
    strokes = [list(chance.choice(CAPITALS))]
    left = max(x for x, _, _ in strokes[0]) - 0.2
    if chance.random() < 0.5:
        left += 0.5
        strokes.append([(left, 0.2, 0)])
    moves = chance.randint(13, 16)
    for letter in chance.sample(LETTERS, len(LETTERS)):
        if sum(map(len, strokes)) >= moves:
            break
        strokes[-1] += [(left + x, y, turn) for x, y, turn in letter]
        left += letter[-1][0] + 0.15
    under = chance.uniform(-1.3, -0.7)
    tail: Target = (left + chance.uniform(1, 2), chance.uniform(0.3, 1.3), 0.6)
    strokes[-1].append(tail)
    flourish = chance.randrange(3)
    if flourish == 1:
        strokes[-1] += [(chance.uniform(0, 2), under, -0.3), (left, under - 0.2, -0.15)]
    elif flourish == 2:
        strokes.append([(chance.uniform(0, 2), under, 0), (left + 1, under + 0.3, -0.25)])
    return strokes


def _halve(stroke: list[Move]) -> list[Move]:
    """Each long move as two, through the middle of its arc."""
    halves = stroke[:1]
    for move in stroke[1:]:
        start = halves[-1]
        dx, dy, bulge = move.x - start.x, move.y - start.y, math.tan(move.turn / 4) / 2
        if math.hypot(dx, dy) > 1.8:
            move = move._replace(turn=move.turn / 2, beat_s=move.beat_s * 0.55)
            x, y = start.x + dx / 2 + bulge * dy, start.y + dy / 2 - bulge * dx
            halves.append(move._replace(x=x, y=y))
        halves.append(move)
    return halves


def _vary(plan: Plan, scatter: Scatter, chance: random.Random, slowness: float) -> Plan:
    return [
        [
            move._replace(
                x=chance.gauss(move.x, scatter.aim),
                y=chance.gauss(move.y, scatter.aim),
                turn=chance.gauss(move.turn, scatter.turn),
                beat_s=move.beat_s * slowness * chance.lognormvariate(0, scatter.beat),
                press=chance.gauss(move.press, scatter.press),
            )
            for move in stroke
        ]
        for stroke in plan
    ]


def _sign(plan: Plan, letter_mm: float, lift_s: float, chance: random.Random) -> Signature:
    pose = letter_mm * UNITS_PER_MM * np.exp(complex(chance.gauss(0, 0.04), chance.gauss(0, 0.025)))
    origin = complex(chance.uniform(15, 25), chance.uniform(25, 35)) * UNITS_PER_MM
    strokes, tick = [], 0
    for moves in plan:
        track, pressure = _trace(moves)
        track = np.round(origin + pose * track)
        pressure = np.round(pressure * PRESSURE_LEVELS) / PRESSURE_LEVELS
        times = (tick + np.arange(len(track))) / RATE_HZ
        channels = (channel.tolist() for channel in (times, track.real, track.imag, pressure))
        strokes.append(list(map(Point, *channels)))
        tick += len(track) + round(lift_s * chance.uniform(0.85, 1.15) * RATE_HZ)
    return Signature.from_strokes(strokes, pad="synthetic", units_per_mm=UNITS_PER_MM)


def _trace(moves: list[Move]) -> tuple[NDArray[np.complex128], NDArray[np.float64]]:
    """One stroke's positions, as x + iy, and its pressures."""
    x, y, turn, beat_s, sigma, press = np.array(moves).T
    targets, turn, sigma, beat_s = x + 1j * y, turn[1:], sigma[1:], beat_s[1:]
    ends_s = np.cumsum(beat_s)
    times = np.arange(-0.02, ends_s[-1] + 0.03, 1 / RATE_HZ)[:, None]
    # Each pulse has its median in the middle of its beat, and spills into its neighbours'.
    median_s = 1.5 * beat_s
    since_s = np.maximum(times - (ends_s - beat_s / 2 - median_s), 1e-9)
    done = 0.5 + 0.5 * np.vectorize(math.erf)(np.log(since_s / median_s) / (sigma * math.sqrt(2)))
    along_arc = np.expm1(1j * turn * done) / np.expm1(1j * turn)
    track = targets[0] + along_arc @ np.diff(targets)
    pressure = press[0] + done @ np.diff(press)
    from_an_end_s = np.minimum(times - times[0], 1.5 * (times[-1] - times))[:, 0]
    return track, np.clip(pressure * (1 - 0.7 * np.exp(-from_an_end_s / 0.04)), 0.05, 1)
