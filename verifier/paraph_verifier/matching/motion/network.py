"""A small convolutional network that describes each frame in its context.

Every layer looks at three frames. The first reads the channels, and each later one adds to what
came before, looking twice as far. The output has three parts: a unit vector that DTW aligns, more
of them, the traits, that are compared along the path, and a value for how laboured the writing is.
"""

import math

import numpy as np

from paraph.errors import InputError
from paraph_verifier.matching.arrays import Arrays, Floats
from paraph_verifier.matching.compiled import inlined, kernel
from paraph_verifier.matching.lanes import LANES, aligned_buffer, load, minimum, splat, store
from paraph_verifier.matching.motion.channels import CHANNELS

WIDTH = 64
DILATIONS = (1, 2, 4, 8)
ALIGNED, TRAIT, TRAITS = 16, 8, 4  # the sizes of the vectors, and how many traits there are
EFFORT = ALIGNED + TRAIT * TRAITS
UNIT_VECTORS = ((0, ALIGNED), *((row, row + TRAIT) for row in range(ALIGNED, EFFORT, TRAIT)))
OUTPUTS = EFFORT + 4  # the last three are spare
REACH = max(DILATIONS)
MARGIN = 2 * REACH  # frames of zeros at each end
PAIRS_AT_ONCE = 16  # so that a matrix of weights is used several times while it is in the cache

# Weights are [output, tap, input].
SHAPES = {
    "first": (WIDTH, 3, 2 * CHANNELS),
    "first_bias": (WIDTH,),
    "hidden": (len(DILATIONS), WIDTH, 3, WIDTH),
    "hidden_bias": (len(DILATIONS), WIDTH),
    "last": (OUTPUTS, 1, WIDTH),
    "last_bias": (OUTPUTS,),
}

# Winograd's F(2, 3) gives a layer's outputs at two frames from four products, where the three taps
# would take six. These are the mixes of the taps that those products use.
MIXES = np.array([[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]])

# [layer, mix, input, output] and [layer, output], padded with zeros. The last layer has one mix.
Weights = tuple[Floats, Floats]


def weights_of(learned: Arrays) -> Weights:
    if {name: array.shape for name, array in learned.items()} != {**SHAPES, "units": (3,)}:
        raise InputError("the model's network has the wrong shape; `paraph train` makes a new one")
    shape = (len(DILATIONS) + 2, len(MIXES), WIDTH, WIDTH)
    matrices, biases = (
        aligned_buffer(math.prod(shape)).reshape(shape),
        np.zeros(shape[::3], np.float32),
    )
    matrices[:] = 0
    matrices[0, :, : 2 * CHANNELS] = np.einsum("mt,oti->mio", MIXES, learned["first"])
    matrices[1:-1] = np.einsum("mt,loti->lmio", MIXES, learned["hidden"])
    matrices[-1, 0, :, :OUTPUTS] = learned["last"][:, 0].T
    biases[0], biases[1:-1] = learned["first_bias"], learned["hidden_bias"]
    biases[-1, :OUTPUTS] = learned["last_bias"]
    return matrices, biases


@kernel
def embed(frames: Floats, weights: Weights) -> Floats:
    """[output, frame]"""
    (matrices, biases), (inputs, count) = weights, frames.shape
    size, width = (count + 3 * MARGIN) * WIDTH, biases.shape[1]
    state, following = aligned_buffer(size), aligned_buffer(size)  # both [frame, channel]
    for at in range(size):
        state[at] = following[at] = 0
    for row in range(inputs):
        for i in range(count):
            state[(MARGIN + i) * WIDTH + row] = frames[row, i]
    _layer(state, count, inputs, matrices[0], biases[0], DILATIONS[0], 0.0, following)
    for layer, dilation in enumerate(DILATIONS, 1):
        state, following = following, state
        _layer(state, count, width, matrices[layer], biases[layer], dilation, 1.0, following)
    _multiply(following[MARGIN * WIDTH :], count, width, matrices[-1, 0], state)
    return _outputs(state, count, biases[-1])


@kernel
def _layer(
    state: Floats,
    count: int,
    inputs: int,
    matrices: Floats,
    bias: Floats,
    dilation: int,
    kept: float,
    following: Floats,
) -> None:
    """`following` becomes `kept` times `state`, plus the positive part of its convolution.

    The two frames of a pair are `dilation` apart.
    """
    step, mix, zero = dilation * WIDTH, PAIRS_AT_ONCE * WIDTH, splat(0.0)
    mixed, products = aligned_buffer(4 * mix), aligned_buffer(4 * mix)
    all_pairs = ((count - 1) // (2 * dilation) + 1) * dilation
    for first in range(0, all_pairs, PAIRS_AT_ONCE):
        pairs = min(PAIRS_AT_ONCE, all_pairs - first)
        for pair in range(pairs + pairs % 2):
            frame = _first_frame(first + pair, dilation)
            for channel in range(0, inputs, LANES):
                at, to = (MARGIN + frame) * WIDTH + channel, pair * WIDTH + channel
                a, b = load(state, at - step), load(state, at)
                c, d = load(state, at + step), load(state, at + 2 * step)
                for index, values in enumerate((a - c, b + c, c - b, b - d)):
                    store(mixed, index * mix + to, values)
        for index in range(4):
            _multiply(mixed[index * mix :], pairs, inputs, matrices[index], products[index * mix :])
        for pair in range(pairs):
            frame = _first_frame(first + pair, dilation)
            for channel in range(0, WIDTH, LANES):
                at, to = pair * WIDTH + channel, (MARGIN + frame) * WIDTH + channel
                a, b = load(products, at), load(products, at + mix) + load(bias, channel)
                c, d = load(products, at + 2 * mix), load(products, at + 3 * mix)
                for place, sums in ((to, a + b + c), (to + step, b - c - d)):
                    positive = zero - minimum(zero - sums, zero)
                    store(following, place, splat(kept) * load(state, place) + positive)
    following[(MARGIN + count) * WIDTH :] = 0


@inlined
def _first_frame(pair: int, dilation: int) -> int:
    return 2 * pair - (pair & dilation - 1)  # a dilation is a power of two


@kernel
def _multiply(rows: Floats, count: int, inputs: int, matrix: Floats, products: Floats) -> None:
    """Four vectors of outputs for two rows at a time: eight sums keep the multipliers busy."""
    for row in range(0, count * WIDTH, 2 * WIDTH):
        for out in range(0, WIDTH, 4 * LANES):
            a0 = b0 = c0 = d0 = a1 = b1 = c1 = d1 = splat(0.0)
            for k in range(inputs):
                upper, lower = (
                    splat(rows[np.uint64(row + k)]),
                    splat(rows[np.uint64(row + WIDTH + k)]),
                )
                at = k * WIDTH + out
                a, b = load(matrix, at), load(matrix, at + LANES)
                c, d = load(matrix, at + 2 * LANES), load(matrix, at + 3 * LANES)
                a0, b0, c0, d0 = a0 + upper * a, b0 + upper * b, c0 + upper * c, d0 + upper * d
                a1, b1, c1, d1 = a1 + lower * a, b1 + lower * b, c1 + lower * c, d1 + lower * d
            for index, (upper, lower) in enumerate(((a0, a1), (b0, b1), (c0, c1), (d0, d1))):
                store(products, row + out + index * LANES, upper)
                store(products, row + WIDTH + out + index * LANES, lower)


@kernel
def _outputs(sums: Floats, count: int, bias: Floats) -> Floats:
    outputs = np.empty((EFFORT + 1, count), np.float32)
    for row in range(EFFORT + 1):
        for i in range(count):
            outputs[row, i] = sums[np.uint64(i * WIDTH + row)] + bias[row]
    for start, stop in UNIT_VECTORS:
        scales = np.full(count, 1e-12, np.float32)
        for row in range(start, stop):
            for i in range(count):
                scales[i] += outputs[row, i] * outputs[row, i]
        for i in range(count):
            scales[i] = 1 / math.sqrt(scales[i])
        for row in range(start, stop):
            for i in range(count):
                outputs[row, i] *= scales[i]
    return outputs
