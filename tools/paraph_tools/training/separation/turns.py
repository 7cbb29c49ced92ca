"""The PyTorch twin of `matching.scans.network.read_turns`, and its training."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from paraph_tools.training.separation.examples import SIDE, Layers, scanned_type
from paraph_tools.training.separation.network import descend, layer_of
from paraph_tools.training.separation.printing import text_sheet
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.scans.lighting import Grey
from paraph_verifier.matching.scans.network import TILE_PX, TURN_STRIDES
from paraph_verifier.matching.scans.view import letter_edges

WIDTHS = (16, 32, 32, 48, 64)
LEAST_DPI, MOST_DPI = 88, 135
SCRAPS, BATCH = 6000, 12


def build() -> nn.ModuleDict:
    shapes = zip((1, *WIDTHS), WIDTHS, TURN_STRIDES, strict=False)
    layers = {
        f"turn{n}": layer_of(narrow, wide, 3, step) for n, (narrow, wide, step) in enumerate(shapes)
    }
    return nn.ModuleDict(layers | {"turns": nn.Conv2d(WIDTHS[-1], 4, 1)})


def forward(layers: nn.ModuleDict, tiles: torch.Tensor) -> torch.Tensor:
    for layer in layers.values():
        tiles = layer(tiles)
    return tiles.float().mean(dim=(2, 3))


def gather_scraps(
    sources: Layers, lines: Sequence[Grey], random: np.random.Generator
) -> list[Floats]:
    """Mostly plain type, since nothing is learned from clutter alone."""
    dpis = random.uniform(LEAST_DPI, MOST_DPI, SCRAPS * 5 // 6).tolist()
    scraps = [scanned_type(text_sheet(lines, random), dpi, random) for dpi in dpis]
    return scraps + [sources.example(random, MOST_DPI).picture[0] for _ in range(SCRAPS // 6)]


def train(
    layers: nn.ModuleDict,
    scraps: Sequence[Floats],
    rates: Iterable[float],
    random: np.random.Generator,
) -> None:
    def busy_tile() -> Floats:
        draws = random.integers([len(scraps), SIDE - TILE_PX, SIDE - TILE_PX], size=(3, 3))
        tiles = np.array([scraps[n][y : y + TILE_PX, x : x + TILE_PX] for n, y, x in draws])
        return np.asarray(tiles[letter_edges(tiles > 0.3).argmax()], np.float32)

    def next_loss() -> torch.Tensor:
        # Up is told from down by little, which is learned only from one tile shown all four ways.
        tiles = torch.from_numpy(np.stack([busy_tile() for _ in range(BATCH)]))[:, None]
        tiles = torch.cat([tiles.rot90(quarters, (2, 3)) for quarters in range(4)])
        with torch.autocast("cpu", torch.bfloat16):
            odds = forward(layers, tiles)
        return functional.cross_entropy(odds, torch.arange(4).repeat_interleave(BATCH))

    descend(layers, next_loss, rates)
