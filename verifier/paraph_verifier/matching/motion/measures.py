"""How two signatures differ along their alignment."""

import math
from typing import NamedTuple

import numpy as np

from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.motion.channels import (
    ACROSS,
    AX,
    AY,
    CHANNELS,
    frames_of,
    pressure_of,
    track_of,
)
from paraph_verifier.matching.motion.network import ALIGNED, EFFORT, TRAIT, TRAITS, Weights, embed
from paraph_verifier.matching.trajectory import Trajectory

# A frame's row holds the network's outputs, then the plain channels, then pressure.
PLAIN = EFFORT
PRESSURE = PLAIN + CHANNELS
ROW = 64

MEASURES = ("distance", "traits", "cost", "acceleration", "bend", "pressure")
FLOOR = 0.002  # keeps the logarithm of a perfect match finite


class Features(NamedTuple):
    aligned: Floats  # [channel, frame], as DTW takes it
    rows: Floats  # [frame, ROW]
    has_pressure: bool
    pace: Floats  # the log of the time on paper, and the mean effort


def features_of(trajectory: Trajectory, weights: Weights) -> Features:
    frames, pressure = frames_of(track_of(trajectory)), pressure_of(trajectory)
    outputs = embed(frames, weights)
    rows, effort = _rows(frames, outputs)
    pace = np.array([math.log(np.count_nonzero(trajectory.down)), effort])
    if pressure is not None:
        rows[:, PRESSURE] = pressure
    return Features(outputs[:ALIGNED], rows, pressure is not None, pace)


@kernel
def _rows(frames: Floats, outputs: Floats) -> tuple[Floats, float]:
    count = frames.shape[1]
    rows = np.zeros((count, ROW), np.float32)
    for i in range(count):
        for output in range(EFFORT):
            rows[i, output] = outputs[output, i]
        for channel in range(CHANNELS):
            rows[i, PLAIN + channel] = (frames[channel, i] + frames[CHANNELS + channel, i]) / 2
    return rows, outputs[EFFORT].mean()


def measures_between(probe: Features, reference: Features, total: float, path: Indices) -> Floats:
    """One value for each of `MEASURES`."""
    has_pressure = probe.has_pressure and reference.has_pressure
    return _measures(probe.rows, reference.rows, total, path, has_pressure)


@kernel
def gaps_along(first: Floats, second: Floats, path: Indices) -> Floats:
    """The mean absolute difference in each column of the aligned rows."""
    gaps = np.zeros(first.shape[1], np.float32)
    for step in range(len(path)):
        ours, theirs = first[path[step, 0]], second[path[step, 1]]
        for column in range(len(gaps)):
            gaps[column] += abs(ours[column] - theirs[column])
    for column in range(len(gaps)):
        gaps[column] /= len(path)
    return gaps


@kernel
def _measures(
    probe: Floats, reference: Floats, total: float, path: Indices, has_pressure: bool
) -> Floats:
    gaps = gaps_along(probe, reference, path)
    traits = 0.0
    for start in range(ALIGNED, EFFORT, TRAIT):
        traits += math.log(gaps[start : start + TRAIT].mean() + FLOOR) / TRAITS
    acceleration = (gaps[PLAIN + AX] + gaps[PLAIN + AY]) / 2 + FLOOR
    return np.array(
        [
            gaps[:ALIGNED].mean() + FLOOR,
            math.exp(traits),
            total / (len(probe) + len(reference)) + FLOOR,
            acceleration,
            gaps[PLAIN + ACROSS] + FLOOR,
            # Where both can be measured, these two are about the same size.
            gaps[PRESSURE] + FLOOR if has_pressure else acceleration,
        ]
    )
