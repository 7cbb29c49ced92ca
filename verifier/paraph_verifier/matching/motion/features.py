"""What one signature brings to a comparison: a row for each frame, and a few overall values."""

import math
from typing import NamedTuple

import numpy as np

from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.compiled import brief_kernel
from paraph_verifier.matching.motion.channels import (
    ACROSS,
    AX,
    AY,
    CHANNELS,
    DOWN,
    VX,
    VY,
    X,
    Y,
    frames_of,
    pressure_of,
    slope,
    standardised,
    track_of,
)
from paraph_verifier.matching.motion.network import ALIGNED, EFFORT, Weights, embed
from paraph_verifier.matching.trajectory import Trajectory

# A row's columns, in groups that are each compared as one. The network gives the first two.
WIDTHS = {
    "distance": ALIGNED,
    "traits": EFFORT - ALIGNED,
    "velocity": 2,
    "jerk": 2,
    "bend": 1,
    "pressure": 1,
    "pressing": 1,  # how fast the pressure changes
}
MEASURES = tuple(WIDTHS)
EDGES = np.cumsum([0, *WIDTHS.values()])
VELOCITY, JERK, BEND, PRESSURE, PRESSING = EDGES[2:-1].tolist()
ROW = 64  # whole vectors for the processor

# The logarithms of the time on paper, the time in all, and the movement across over that upwards;
# and the network's mean effort.
OVERALL = ("time on paper", "duration", "proportions", "effort")


class Features(NamedTuple):
    aligned: Floats  # [channel, frame], as DTW takes it
    rows: Floats  # [frame, ROW]
    overall: Floats
    trajectory: Trajectory


def features_of(trajectory: Trajectory, weights: Weights, units: Floats) -> Features:
    """`units` are this network's for distance, traits and effort. They put all on one scale."""
    track, pressure = track_of(trajectory), trajectory.pressure
    frames = frames_of(track)
    outputs = embed(frames, weights)
    rows = _rows(frames, outputs, units)
    if pressure is not None:
        rows[:, PRESSURE] = course = pressure_of(pressure, track[DOWN])
        rows[:, PRESSING] = standardised(slope(course))
    overall = _overall(track, outputs, units)
    return Features(outputs[:ALIGNED], rows, overall, trajectory)


@brief_kernel
def _rows(frames: Floats, outputs: Floats, units: Floats) -> Floats:
    def channel(index: int) -> Floats:
        both: Floats = frames[index] + frames[CHANNELS + index]
        return both.astype(np.float64) / 2

    rows = np.zeros((frames.shape[1], ROW), np.float32)
    for output in range(EFFORT):
        scale = 1 / units[int(output >= ALIGNED)]
        for i in range(len(rows)):
            rows[i, output] = outputs[output, i] * scale
    jerk_x, jerk_y = standardised(slope(channel(AX))), standardised(slope(channel(AY)))
    for column, values in enumerate((channel(VX), channel(VY), jerk_x, jerk_y, channel(ACROSS))):
        for i in range(len(rows)):
            rows[i, VELOCITY + column] = values[i]
    return rows


@brief_kernel
def _overall(track: Floats, outputs: Floats, units: Floats) -> Floats:
    across = upwards = 1e-9
    for i in range(1, track.shape[1]):
        across += track[DOWN, i] * (track[X, i] - track[X, i - 1]) ** 2
        upwards += track[DOWN, i] * (track[Y, i] - track[Y, i - 1]) ** 2
    times = math.log(track[DOWN].sum()), math.log(track.shape[1])
    return np.array([*times, math.log(across / upwards) / 2, outputs[EFFORT].mean() / units[2]])
