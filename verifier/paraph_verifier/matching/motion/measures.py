"""How two signatures differ along their alignment."""

import math
from typing import NamedTuple

import numpy as np

from paraph_verifier.matching.arrays import Floats, Indices
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.motion.channels import ACROSS, AX, AY, CHANNELS, PLACE_Y
from paraph_verifier.matching.motion.network import ALIGNED, EFFORT, TRAIT, TRAITS

# A frame's row holds the network's outputs, then the plain channels, then pressure.
PLAIN = EFFORT
PRESSURE = PLAIN + CHANNELS
ROW = 64

MEASURES = ("distance", "traits", "cost", "acceleration", "bend", "height", "pressure")
FLOOR = 0.002  # keeps the logarithm of a perfect match finite

# Where there is no pressure to compare, it is taken to differ this many times as much as
# acceleration does. If only the probe lacks it, that is set at what forgers show, so that hiding
# pressure gains nothing.
UNMEASURED_PRESSURE = 1.05
WITHHELD_PRESSURE = 1.3


class Features(NamedTuple):
    aligned: Floats  # [channel, frame], as DTW takes it
    rows: Floats  # [frame, ROW]
    has_pressure: bool
    pace: Floats  # the log of the duration, and the mean effort


def features_of(frames: Floats, outputs: Floats, pressure: Floats | None) -> Features:
    rows, pace = _rows(frames, outputs)
    if pressure is not None:
        rows[:, PRESSURE] = pressure
    return Features(outputs[:ALIGNED], rows, pressure is not None, pace)


@kernel
def _rows(frames: Floats, outputs: Floats) -> tuple[Floats, Floats]:
    count = frames.shape[1]
    rows = np.zeros((count, ROW), np.float32)
    for i in range(count):
        for output in range(EFFORT):
            rows[i, output] = outputs[output, i]
        for channel in range(CHANNELS):
            rows[i, PLAIN + channel] = (frames[channel, i] + frames[CHANNELS + channel, i]) / 2
    return rows, np.array([math.log(count), outputs[EFFORT].mean()])


def measures_between(probe: Features, reference: Features, total: float, path: Indices) -> Floats:
    """One value for each of `MEASURES`."""
    stand_in = 0.0
    if not reference.has_pressure:
        stand_in = UNMEASURED_PRESSURE
    elif not probe.has_pressure:
        stand_in = WITHHELD_PRESSURE
    return _measures(probe.rows, reference.rows, total, path, stand_in)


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
    probe: Floats, reference: Floats, total: float, path: Indices, stand_in: float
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
            gaps[PLAIN + PLACE_Y] + FLOOR,
            stand_in * acceleration if stand_in else gaps[PRESSURE] + FLOOR,
        ]
    )
