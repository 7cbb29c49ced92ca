"""Changes to a track that imitate another writer, another day, a forger or another pad."""

import cmath
import math

import numpy as np
from numpy.random import Generator

from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.motion.channels import DOWN, X, Y, slope, smoothed
from paraph_verifier.matching.trajectory import LEAST_POINTS

TILT_RADIANS = 0.07
SLIP_SHARE = 0.15


@kernel
def restyled(track: Floats, slant: Floats, ripples: Floats) -> Floats:
    """Another writer: the page rippled, and then mapped by the 2 x 2 matrix `slant`."""
    result = track.copy()
    for i in range(track.shape[1]):
        x, y = track[X, i], track[Y, i]
        u = x + ripples[0, 0] * math.sin(ripples[0, 1] * x + ripples[0, 2] * y + ripples[0, 3])
        v = y + ripples[1, 0] * math.sin(ripples[1, 1] * x + ripples[1, 2] * y + ripples[1, 3])
        result[X, i] = slant[0, 0] * u + slant[0, 1] * v
        result[Y, i] = slant[1, 0] * u + slant[1, 1] * v
    return result


@kernel
def varied(track: Floats, tempo: float, random: Generator) -> Floats:
    """Another day: a little tilt, stretch and shear, and a pace that wanders around `tempo`."""
    pace, lifts = random.normal(0, 0.05), random.normal(0, 0.2)
    lasts = _wave(track.shape[1], 40, random)
    for i in range(len(lasts)):
        lasts[i] = tempo * math.exp(pace + 0.05 * lasts[i] + lifts * (1 - track[DOWN, i]))
    result = _retimed(track, lasts)
    tilt = random.normal(0, TILT_RADIANS)
    stretch, shear = math.exp(random.normal(0, 0.08)), random.normal(0, 0.06)
    cos, sin = math.cos(tilt), math.sin(tilt)
    for i in range(result.shape[1]):
        x, y = stretch * result[X, i] + shear * result[Y, i], result[Y, i]
        result[X, i], result[Y, i] = cos * x - sin * y, sin * x + cos * y
    return result


@kernel
def forged(track: Floats, random: Generator) -> Floats:
    """A forger: the outline kept, each stroke a little off, slower and at a more even speed."""
    count, clumsiness = track.shape[1], random.uniform(0.7, 1.4)
    vx, vy = slope(track[X]), slope(track[Y])
    speed = smoothed(np.hypot(vx, vy), 2.0)
    slowness, evenness, usual = random.normal(0.2, 0.2), random.uniform(0, 0.5), speed.mean() + 1e-9
    lasts, gains = _wave(count, 12, random), _wave(count, 14, random)
    turns, astray = _wave(count, 14, random), np.zeros((2, count))
    for i in range(count):
        drag = 0.25 * lasts[i] + slowness + evenness * math.log(speed[i] / usual + 0.2)
        lasts[i] = math.exp(clumsiness * drag)
        gain, turn = math.exp(0.22 * clumsiness * gains[i]), 0.15 * clumsiness * turns[i]
        cos, sin = gain * math.cos(turn) - 1, gain * math.sin(turn)
        astray[X, i] = astray[X, i - 1] + cos * vx[i] - sin * vy[i]
        astray[Y, i] = astray[Y, i - 1] + sin * vx[i] + cos * vy[i]
    result = track.copy()
    for row in (X, Y):
        corrected = smoothed(astray[row], 12.0)  # the eye pulls the pen back to the model
        for i in range(count):
            result[row, i] += astray[row, i] - corrected[i]
    return _retimed(result, lasts)


@kernel
def reshaped(track: Floats, amount: float, random: Generator) -> Floats:
    """Another day: strokes a little larger, smaller or turned, in the same rhythm."""
    count, result, drift = track.shape[1], track.copy(), 0j
    vx, vy = slope(track[X]), slope(track[Y])
    gains, turns = _wave(count, 25, random), _wave(count, 25, random)
    for i in range(count):
        drift += (cmath.exp(amount * complex(gains[i], turns[i] / 2)) - 1) * complex(vx[i], vy[i])
        result[X, i], result[Y, i] = track[X, i] + drift.real, track[Y, i] + drift.imag
    return result


def paced(track: Floats, points: float) -> Floats:
    """A forger who has learned how long the signature takes."""
    return _retimed(track, np.full(track.shape[1], points / track.shape[1]))


def slipped(track: Floats, random: Generator) -> Floats:
    """Now and then the pen lands late, lifts early, skips, or adds a dot."""
    late, early, skips, dots = random.random(4) < SLIP_SHARE
    if late:
        track = track[:, random.integers(min(track.shape[1] // 10, 15) + 1) :]
    if early:
        track = track[:, : track.shape[1] - random.integers(min(track.shape[1] // 8, 30) + 1)]
    track = track.copy()
    for start in random.integers(track.shape[1], size=random.integers(1, 4)) if skips else ():
        gap = track[:, start : start + random.integers(4, 11)]
        gap[:] = np.linspace(gap[:, 0], gap[:, -1], gap.shape[1], axis=1)
        gap[DOWN] = gap[DOWN].round()
        gap[DOWN, 1:-1] = 0
    if dots and random.random() < 0.5:
        end = np.append(track[:DOWN, -1], 0)
        dot = end + np.append(random.normal(0, 0.5, 2), 1)
        flight = np.linspace(end, dot * [1, 1, 0], random.integers(8, 30), axis=1)
        track = np.column_stack([track, flight, *[dot] * 4])
    return np.ascontiguousarray(track)


@kernel
def coarsened(track: Floats, grain: float, random: Generator) -> Floats:
    """A cheap pad: noise, and no report of a move under `grain` times the mean step."""
    result = track.copy()
    least = grain * np.hypot(slope(track[X]), slope(track[Y])).mean()
    for i in range(1, track.shape[1]):
        for row in (X, Y):
            if track[DOWN, i]:
                sensed = track[row, i] + 0.2 * least * random.normal(0, 1)
                moved = abs(sensed - result[row, i - 1]) >= least
                result[row, i] = sensed if moved else result[row, i - 1]
    return result


@kernel
def _wave(count: int, period: int, random: Generator) -> Floats:
    """Smooth noise of about unit size, with a new value every `period` points."""
    wave, phase = np.empty(count), random.random()
    before, after = random.normal(0, 1), random.normal(0, 1)
    for i in range(count):
        phase += 1 / period
        if phase >= 1:
            phase, before, after = phase - 1, after, random.normal(0, 1)
        wave[i] = before + (after - before) * phase**2 * (3 - 2 * phase)
    return wave


@kernel
def _retimed(track: Floats, lasts: Floats) -> Floats:
    """The track sampled evenly again, if the step after point `i` takes `lasts[i]` ticks."""
    result = np.empty((len(track), max(int(lasts[:-1].sum()) + 1, LEAST_POINTS)))
    point, reached = 0, 0.0
    for tick in range(result.shape[1]):
        while point < len(lasts) - 2 and reached + lasts[point] < tick:
            point, reached = point + 1, reached + lasts[point]
        share = min((tick - reached) / lasts[point], 1.0)
        for row in range(len(track)):
            result[row, tick] = track[row, point] * (1 - share) + track[row, point + 1] * share
        result[DOWN, tick] = result[DOWN, tick] > 0.5
    return result
