"""What the pen does at each moment, free of the pad's origin, resolution and pressure sensor."""

import math

import numpy as np

from paraph_verifier.matching.arrays import Flags, Floats
from paraph_verifier.matching.compiled import brief_kernel, inlined
from paraph_verifier.matching.trajectory import Trajectory

# The rows of a track.
X, Y, DOWN = range(3)

# The channels. `ALONG` and `ACROSS` are the acceleration along and across the heading.
VX, VY, SPEED, COS, SIN, AX, AY, ALONG, ACROSS, TURN, LOG_SPEED, PLACE_X, PLACE_Y, INK = range(14)
CHANNELS = 14
STANDARDISED = (VX, VY, SPEED, AX, AY, ALONG, ACROSS, PLACE_X, PLACE_Y)

SMOOTHING_POINTS = 1.1  # a Gaussian's deviation; at 100 Hz it passes about 12 Hz
PRESSURE_SMOOTHING_POINTS = 2.0
CRAWL = 0.1  # of the mean speed; a slower pen has no heading worth the name
LIMIT = 4.0  # deviations, so that one wild sample cannot decide
# A pad is coarse beyond this much jitter, as a share of the pen's step in a tick.
CLEAN_JITTER = 0.45


def coarseness_of(trajectory: Trajectory) -> float:
    """How much the pad blurs: 0 for one that is clean, and gives 100 samples a second or more."""
    return _coarseness(trajectory.x, trajectory.y, trajectory.down, trajectory.samples)


@brief_kernel
def _coarseness(x: Floats, y: Floats, down: Flags, samples: int) -> float:
    jitter = travel = 0.0
    run, inside, steps = int(down[0]), 0, 0
    for i in range(1, len(down)):
        run = run + 1 if down[i] else 0
        if run:
            travel += math.sqrt((x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2)
            steps += 1
        if run >= 5:
            jitter += math.sqrt(_fourth_difference(x, i) ** 2 + _fourth_difference(y, i) ** 2)
            inside += 1
    noise = jitter / max(inside, 1) / (travel / steps + 1e-30) / CLEAN_JITTER
    return math.log(max(noise, 1.0)) + math.log(max((steps + down[0]) / samples, 1.0))


@inlined
def _fourth_difference(values: Floats, i: int) -> float:
    return float(
        values[i] + values[i - 4] - 4 * (values[i - 1] + values[i - 3]) + 6 * values[i - 2]
    )


def track_of(trajectory: Trajectory) -> Floats:
    """Rows `X`, `Y` and `DOWN` at 100 Hz, centred and of unit size."""
    return _centred(np.array([trajectory.x, trajectory.y, trajectory.down]))


@brief_kernel
def _centred(track: Floats) -> Floats:
    size = math.hypot(track[X].std(), track[Y].std()) + 1e-30
    for row in (X, Y):
        middle = track[row].mean()
        for i in range(track.shape[1]):
            track[row, i] = (track[row, i] - middle) / size
    return track


@brief_kernel
def smoothed(values: Floats, deviation: float) -> Floats:
    count, reach = len(values), int(3 * deviation + 0.5)
    padded, result, total = np.empty(count + 2 * reach), np.zeros(count), 0.0
    for i in range(len(padded)):
        padded[i] = values[min(max(i - reach, 0), count - 1)]
    for offset in range(-reach, reach + 1):
        weight = math.exp(-0.5 * (offset / deviation) ** 2)
        total, shifted = total + weight, padded[reach + offset :]
        for i in range(count):
            result[i] += weight * shifted[i]
    for i in range(count):
        result[i] /= total
    return result


@brief_kernel
def slope(values: Floats) -> Floats:
    result = np.empty(len(values))
    for i in range(1, len(values) - 1):
        result[i] = (values[i + 1] - values[i - 1]) / 2
    result[0], result[-1] = values[1] - values[0], values[-1] - values[-2]
    return result


@brief_kernel
def frames_of(track: Floats) -> Floats:
    """Two points make a frame: the channels of the first, then those of the second."""
    channels = _channels(track)
    frames = np.empty((2 * CHANNELS, track.shape[1] // 2), np.float32)
    for channel in range(CHANNELS):
        values = standardised(channels[channel]) if channel in STANDARDISED else channels[channel]
        for i in range(2 * frames.shape[1]):
            frames[i % 2 * CHANNELS + channel, i // 2] = min(max(values[i], -LIMIT), LIMIT)
    return frames


@brief_kernel
def _channels(track: Floats) -> Floats:
    count = track.shape[1]
    x, y = smoothed(track[X], SMOOTHING_POINTS), smoothed(track[Y], SMOOTHING_POINTS)
    _even_out(x, y, track[DOWN])
    vx, vy, speed, inked = slope(x), slope(y), np.empty(count), 1e-9
    for i in range(count):
        speed[i] = math.sqrt(vx[i] ** 2 + vy[i] ** 2)
        inked += speed[i] * track[DOWN, i]
    unit = track[DOWN].sum() / inked
    for i in range(count):
        vx[i], vy[i], speed[i] = vx[i] * unit, vy[i] * unit, speed[i] * unit
    ax, ay, along = slope(vx), slope(vy), slope(speed)
    out = np.empty((CHANNELS, count))
    for i in range(count):
        pace = speed[i] + CRAWL
        across = (vx[i] * ay[i] - vy[i] * ax[i]) / pace
        out[VX, i], out[VY, i], out[SPEED, i] = vx[i], vy[i], speed[i]
        out[AX, i], out[AY, i], out[ALONG, i], out[ACROSS, i] = ax[i], ay[i], along[i], across
        out[PLACE_X, i], out[PLACE_Y, i] = x[i], y[i]
        # The factors give these about the spread of the standardised channels.
        out[COS, i], out[SIN, i] = 1.4 * vx[i] / pace, 1.4 * vy[i] / pace
        out[TURN, i] = 0.8 * math.asinh(8 * across / pace)
        out[LOG_SPEED, i] = 1.5 * math.log(pace)
        out[INK, i] = 2 * track[DOWN, i] - 1.5
    return out


@brief_kernel
def _even_out(x: Floats, y: Floats, down: Floats) -> None:
    """Stretch the page halfway towards equal movement in all directions, in place.

    Slant and proportions change from day to day, yet they also say something of the writer.
    """
    vx, vy, xx, xy, yy = slope(x), slope(y), 0.0, 0.0, 0.0
    for i in range(len(x)):
        xx += vx[i] * vx[i] * down[i]
        xy += vx[i] * vy[i] * down[i]
        yy += vy[i] * vy[i] * down[i]
    least = 0.02 * (xx + yy) + 1e-30
    xx, yy = xx + least, yy + least
    # Up to scale, this takes the square root of the covariance. Twice gives the fourth root.
    for _ in range(2):
        root = math.sqrt(xx * yy - xy * xy)
        xx, yy = xx + root, yy + root
    for i in range(len(x)):
        x[i], y[i] = (yy * x[i] - xy * y[i]) / (xx + yy), (xx * y[i] - xy * x[i]) / (xx + yy)


@brief_kernel
def standardised(values: Floats) -> Floats:
    middle, scale, result = values.mean(), 1 / (values.std() + 1e-3), np.empty(len(values))
    for i in range(len(values)):
        result[i] = min(max((values[i] - middle) * scale, -LIMIT), LIMIT)
    return result


@brief_kernel
def pressure_of(pressure: Floats, down: Floats) -> Floats:
    """The rise and fall of pressure at each frame. Its level and range say more of the pad."""
    on_paper = pressure[down > 0]
    middle, deviation, course = on_paper.mean(), on_paper.std() + 1e-9, np.empty(len(down))
    for i in range(len(down)):
        course[i] = min(max((pressure[i] - middle) / deviation, -LIMIT), LIMIT) * down[i]
    return smoothed(course, PRESSURE_SMOOTHING_POINTS)[1::2].copy()
