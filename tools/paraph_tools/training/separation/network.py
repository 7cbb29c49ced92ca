"""The PyTorch twin of `matching.scans.network`, and its training."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from paraph_tools.training.separation.examples import PageExample
from paraph_verifier.matching.arrays import Arrays

WIDTHS = (16, 32, 48, 64)
BATCH = 8
PEAK_RATE = 6e-3
WHOLE_SIGNATURE_DPI = 150  # above it, a scrap shows too little to tell a signature from a word


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def build() -> nn.ModuleDict:
    layers = {"down0": _layer(1, WIDTHS[0], 6, 2)}
    for level in range(1, len(WIDTHS)):
        narrow, wide = WIDTHS[level - 1 : level + 1]
        layers[f"down{level}"] = _layer(narrow, wide, stride=2)
        layers[f"across{level}"] = _layer(wide, wide)
        layers[f"narrow{level}"] = _layer(wide, narrow, 1)
        layers[f"up{level}"] = _layer(narrow, narrow)
    layers |= {"deep0": _layer(WIDTHS[-1], WIDTHS[-1]), "deep1": _layer(WIDTHS[-1], WIDTHS[-1])}
    heads = {"handwriting": nn.Conv2d(WIDTHS[0], 4, 1), "signature": nn.Conv2d(WIDTHS[2], 1, 1)}
    return nn.ModuleDict(layers | heads)


def forward(layers: nn.ModuleDict, darkness: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    levels = [layers["down0"](darkness)]
    for level in range(1, len(WIDTHS)):
        levels.append(layers[f"across{level}"](layers[f"down{level}"](levels[-1])))
    levels[-1] = levels[-1] + layers["deep1"](layers["deep0"](levels[-1]))
    for level in range(len(WIDTHS) - 1, 0, -1):
        context = functional.interpolate(layers[f"narrow{level}"](levels[level]), scale_factor=2)
        levels[level - 1] = layers[f"up{level}"](levels[level - 1] + context)
    handwriting = functional.pixel_shuffle(layers["handwriting"](levels[0]), 2)
    return handwriting.float(), layers["signature"](levels[2]).float()


def train(
    layers: nn.ModuleDict, example: Callable[[], PageExample], steps: int, rate: float
) -> None:
    layers.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=steps, pct_start=0.08
    )
    recent = []
    for step in range(1, steps + 1):
        losses = _losses(layers, [example() for _ in range(BATCH)])
        optimiser.zero_grad()
        (losses[0] + 0.25 * losses[1]).backward()
        nn.utils.clip_grad_norm_(layers.parameters(), 1)
        optimiser.step()
        schedule.step()
        recent.append([loss.item() for loss in losses])
        if step % 100 == 0:
            print(step, np.mean(recent[-100:], axis=0).round(4), flush=True)


def _losses(
    layers: nn.ModuleDict, batch: Sequence[PageExample]
) -> tuple[torch.Tensor, torch.Tensor]:
    darkness, written, signed = (
        torch.from_numpy(np.stack([each[k] for each in batch]))[:, None].float() for k in range(3)
    )
    with torch.autocast("cpu", torch.bfloat16):
        handwriting, signature = forward(layers, darkness.to(memory_format=torch.channels_last))
    # Bare paper is easy and a stroke's fringe is neither, so they count for little.
    is_stroke = (written > 0.3).float()
    weight = torch.where(written > 0.02, 0.05 + 0.95 * is_stroke, 0.03 + darkness)
    loss = functional.binary_cross_entropy_with_logits
    separating = loss(handwriting, is_stroke, weight) * 10
    is_whole = torch.tensor([1 if each.dpi < WHOLE_SIGNATURE_DPI else 0.1 for each in batch])
    ink = functional.avg_pool2d(written, 8)
    share = (functional.avg_pool2d(signed, 8) / (ink + 1e-6)).clamp(0, 1)
    weight = (ink > 0.02) * is_whole[:, None, None, None]
    return separating, loss(signature, share, weight) * 12


def exported(layers: nn.ModuleDict) -> Arrays:
    """Each layer's kernel as [row, column, input, output], with its normalisation folded in."""
    arrays = {}
    for name, layer in layers.eval().items():
        if isinstance(layer, nn.Sequential):
            layer = nn.utils.fuse_conv_bn_eval(layer[0], layer[1])
        arrays[name] = layer.weight.detach().permute(2, 3, 1, 0).numpy().astype(np.float16)
        arrays[f"{name}_bias"] = layer.bias.detach().numpy()
    return arrays
