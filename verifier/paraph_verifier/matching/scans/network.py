"""Two small networks: a U-Net that finds handwriting, and one that says which way print stands."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from paraph_verifier.matching.arrays import Arrays, Floats, Indices

WEIGHTS = Path(__file__).with_name("handwriting.npz")
LEVELS = 5
STRIDE = 2**LEVELS
SIGNATURE_CELL_PX = 8
TILE_PX, TURN_STRIDES = 64, (2, 2, 1, 2, 2)
BAND_PIXELS = 1500  # multiplied at once, so that their windows stay in the processor's cache


class Reading(NamedTuple):
    """The network's log odds."""

    handwriting: Floats  # that each pixel lies on a pen's stroke
    signature: Floats  # that the strokes in each cell belong to a signature

    def signature_at(self, rows: Indices, columns: Indices) -> Floats:
        return self.signature[rows // SIGNATURE_CELL_PX, columns // SIGNATURE_CELL_PX]


def probability(log_odds: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def read_picture(picture: Floats) -> Reading:
    """Of [row, column, darkness and the two tints]."""
    height, width, _ = picture.shape
    padded = np.pad(picture, ((0, -height % STRIDE), (0, -width % STRIDE), (0, 0)))
    levels = [_layer("down0", padded, stride=2)]
    for level in range(1, LEVELS):
        levels.append(_layer(f"down{level}", levels[-1], stride=2))
        levels[-1] += _layer(f"across{level}", levels[-1])
    levels[-1] += _layer("deep", levels[-1])
    for level in range(LEVELS - 1, 0, -1):
        context, finer = _layer(f"narrow{level}", levels[level]), levels[level - 1]
        finer.reshape(len(context), 2, -1, finer.shape[2])[...] += context.repeat(2, 1)[:, None]
        levels[level - 1] = _layer(f"up{level}", finer)
    quarters = _layer("handwriting", levels[0], least=-np.inf)
    handwriting = quarters.reshape(len(quarters), -1, 2, 2).swapaxes(1, 2).reshape(padded.shape[:2])
    signature = _layer("signature", levels[2], least=-np.inf)[..., 0]
    return Reading(handwriting[:height, :width], signature)


def read_turns(tile: Floats) -> Floats:
    """The log odds that a tile of darkness was turned against the clock by 0 to 3 quarters."""
    features = tile[..., None]
    for number, stride in enumerate(TURN_STRIDES):
        features = _layer(f"turn{number}", features, stride)
    return np.asarray(_layer("turns", features, least=-np.inf).mean(axis=(0, 1)))


def _layer(name: str, inputs: Floats, stride: int = 1, least: float = 0) -> Floats:
    """A convolution of [row, column, channel], as products of matrices."""
    kernel, bias = _weights()[name], _weights()[f"{name}_bias"]
    if border := (len(kernel) - 1) // 2:
        inputs = np.pad(inputs, ((border, border), (border, border), (0, 0)))
    windows = sliding_window_view(inputs, kernel.shape[:3])[::stride, ::stride, 0]
    matrix = kernel.reshape(-1, len(bias))
    outputs = np.empty((*windows.shape[:2], len(bias)), np.float32)
    rows = max(1, BAND_PIXELS // windows.shape[1])
    for top in range(0, len(windows), rows):
        band = outputs[top : top + rows].reshape(-1, len(bias))
        np.matmul(windows[top : top + rows].reshape(len(band), -1), matrix, out=band)
        band += bias
        np.maximum(band, least, out=band)
    return outputs


@cache
def _weights() -> Arrays:
    with np.load(WEIGHTS) as stored:
        return {name: np.ascontiguousarray(stored[name], np.float32) for name in stored}
