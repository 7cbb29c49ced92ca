"""One DTW over channels that describe how the pen moves."""

from collections.abc import Sequence

import numpy as np

from paraph.scan import Specimen
from paraph_verifier.matching import dtw
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.method import Comparison, Method
from paraph_verifier.matching.statistics import ReferenceStatistics
from paraph_verifier.matching.trajectory import trajectory_of

STEP_PENALTY = 1.5
POSITION_WEIGHT = 0.5
# A windowed sinc that passes up to 15 Hz.
LOW_PASS = np.sinc(0.3 * np.arange(-6, 7)) * np.hamming(13)
LOW_PASS /= LOW_PASS.sum()


def smoothed(values: Floats) -> Floats:
    return np.convolve(np.pad(values, len(LOW_PASS) // 2, mode="edge"), LOW_PASS, mode="valid")


class Motion(Method[Floats, dtw.Bank]):
    family = "motion"

    def features(self, specimen: Specimen) -> Floats:
        path = trajectory_of(specimen)
        size = np.hypot(path.x.std(), path.y.std()) + 1e-12
        x, y = smoothed(path.x / size), smoothed(path.y / size)
        vx, vy = np.gradient(x), np.gradient(y)
        speed = np.hypot(vx, vy) + 1e-4
        turn = np.gradient(np.unwrap(np.arctan2(vy, vx)))
        along, across = np.gradient(speed), speed * turn
        pressure = smoothed(path.down * 1.0 if path.pressure is None else path.pressure)
        motion = [vx, vy, speed, vx / speed, vy / speed, np.log(speed / (abs(turn) + 1e-3))]
        motion += [np.gradient(vx), np.gradient(vy), along, across, np.hypot(along, across), turn]
        channels = np.array([*motion, pressure, x, y])
        channels -= channels.mean(axis=1, keepdims=True)
        channels /= channels.std(axis=1, keepdims=True) + 1e-9
        channels = np.tanh(channels)
        channels[-2:] *= POSITION_WEIGHT
        return channels.astype(np.float32)

    def gather(self, references: Sequence[Floats]) -> dtw.Bank:
        return dtw.Bank(references)

    def compare(self, gathered: dtw.Bank, probe: Floats) -> Comparison:
        totals = dtw.distances(probe, gathered, STEP_PENALTY)
        return Comparison((totals / (gathered.lengths + probe.shape[1]))[:, None])

    def evidence(self, comparison: Comparison, statistics: ReferenceStatistics) -> Floats:
        distances = comparison.measures[:, 0]
        return np.array([distances.min(), distances.mean()]) / np.sqrt(statistics.spread[0])
