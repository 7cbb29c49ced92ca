"""A small convolutional network that describes each frame in its context.

Every layer looks at three frames. The first reads the channels, and each later one adds to what
came before, looking twice as far. The output has three parts: a unit vector that DTW aligns, more
of them, the traits, that are compared along the path, and a value for how laboured the writing is.
"""

import math

import numpy as np

from paraph.errors import InputError
from paraph_verifier.matching.arrays import Arrays, Floats
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.lanes import LANES, load, splat, store
from paraph_verifier.matching.motion.channels import CHANNELS

WIDTH = 64
DILATIONS = (1, 2, 4, 8)
ALIGNED, TRAIT, TRAITS = 16, 8, 4  # the sizes of the vectors, and how many traits there are
EFFORT = ALIGNED + TRAIT * TRAITS
UNIT_VECTORS = ((0, ALIGNED), *((row, row + TRAIT) for row in range(ALIGNED, EFFORT, TRAIT)))
OUTPUTS = EFFORT + 4  # the kernel computes four at a time
REACH = max(DILATIONS)

# Weights are [output, tap, input].
SHAPES = {
    "first": (WIDTH, 3, 2 * CHANNELS),
    "first_bias": (WIDTH,),
    "hidden": (len(DILATIONS), WIDTH, 3, WIDTH),
    "hidden_bias": (len(DILATIONS), WIDTH),
    "last": (OUTPUTS, 1, WIDTH),
    "last_bias": (OUTPUTS,),
}

Weights = tuple[Floats, ...]


def weights_of(learned: Arrays) -> Weights:
    if {name: array.shape for name, array in learned.items()} != {**SHAPES, "units": (3,)}:
        raise InputError("the model's network has the wrong shape; `paraph train` makes a new one")
    return tuple(np.ascontiguousarray(learned[name], np.float32) for name in SHAPES)


@kernel
def embed(frames: Floats, weights: Weights) -> Floats:
    """[output, frame]"""
    first, first_bias, hidden, hidden_bias, last, last_bias = weights
    count = frames.shape[1]
    # An odd number of cache lines, so that the rows do not evict each other.
    columns = ((count + 2 * REACH) // LANES + 3 | 1) * LANES
    state = np.zeros((WIDTH, columns), np.float32)
    sums = np.zeros((WIDTH, columns), np.float32)
    for row in range(len(frames)):
        for i in range(count):
            state[row, REACH + i] = frames[row, i]
    _convolve(state, count, first, first_bias, 1, sums)
    state[:] = 0
    _add_positive(sums, count, state)
    for layer, dilation in enumerate(DILATIONS):
        _convolve(state, count, hidden[layer], hidden_bias[layer], dilation, sums)
        _add_positive(sums, count, state)
    _convolve(state, count, last, last_bias, 0, sums)
    return _outputs(sums, count)


@kernel
def _convolve(
    source: Floats, count: int, weights: Floats, bias: Floats, dilation: int, sums: Floats
) -> None:
    """Four outputs of two runs of frames at a time: eight sums keep the multipliers busy."""
    outputs, taps, inputs = weights.shape
    columns = source.shape[1]
    for start in range(0, count, 2 * LANES):
        for out in range(0, outputs, 4):
            a0, b0 = a1, b1 = splat(bias[out]), splat(bias[out + 1])
            c0, d0 = c1, d1 = splat(bias[out + 2]), splat(bias[out + 3])
            for tap in range(taps):
                column = REACH + start + (tap - 1) * dilation
                for row in range(inputs):
                    at = row * columns + column
                    early, late = load(source, at), load(source, at + LANES)
                    a, b = splat(weights[out, tap, row]), splat(weights[out + 1, tap, row])
                    c, d = splat(weights[out + 2, tap, row]), splat(weights[out + 3, tap, row])
                    a0, b0, c0, d0 = a0 + early * a, b0 + early * b, c0 + early * c, d0 + early * d
                    a1, b1, c1, d1 = a1 + late * a, b1 + late * b, c1 + late * c, d1 + late * d
            at = out * columns + start
            for early, late in ((a0, a1), (b0, b1), (c0, c1), (d0, d1)):
                store(sums, at, early)
                store(sums, at + LANES, late)
                at += columns


@kernel
def _add_positive(sums: Floats, count: int, state: Floats) -> None:
    for row in range(WIDTH):
        source, target = sums[row], state[row, REACH:]
        for i in range(count):
            target[i] += max(source[i], np.float32(0))


@kernel
def _outputs(sums: Floats, count: int) -> Floats:
    outputs = np.empty((EFFORT + 1, count), np.float32)
    for start, stop in UNIT_VECTORS:
        scales = np.full(count, 1e-12, np.float32)
        for row in range(start, stop):
            for i in range(count):
                scales[i] += sums[row, i] * sums[row, i]
        for i in range(count):
            scales[i] = 1 / math.sqrt(scales[i])
        for row in range(start, stop):
            for i in range(count):
                outputs[row, i] = sums[row, i] * scales[i]
    for i in range(count):
        outputs[EFFORT, i] = sums[EFFORT, i]
    return outputs
