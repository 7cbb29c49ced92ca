"""The PyTorch twin of `matching.scans.network`, and its training."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from paraph_tools.training.separation.examples import Layers, PageExample
from paraph_verifier.matching.arrays import Arrays, Floats

WIDTHS = (16, 48, 64, 80, 96)
BATCH, FRESH, REMEMBERED = 8, 3, 2000  # simulating is slow, so each example serves a few times
PEAK_RATE = 4e-3
WHOLE_SIGNATURE_DPI = 130  # above it, a scrap shows too little to tell a signature from a word
SIGNATURE_SHARE = 0.2  # of the loss


def layer_of(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def build() -> nn.ModuleDict:
    layers = {"down0": layer_of(3, WIDTHS[0], 4, 2)}
    for level in range(1, len(WIDTHS)):
        narrow, wide = WIDTHS[level - 1 : level + 1]
        layers[f"down{level}"] = layer_of(narrow, wide, stride=2)
        layers[f"across{level}"] = layer_of(wide, wide)
        layers[f"narrow{level}"] = layer_of(wide, narrow, 1)
        layers[f"up{level}"] = layer_of(narrow, narrow)
    layers["deep"] = layer_of(WIDTHS[-1], WIDTHS[-1])
    heads = {
        "handwriting": nn.Conv2d(WIDTHS[0], 4, 1),
        "signature": nn.Conv2d(WIDTHS[2], 1, 1),
    }
    return nn.ModuleDict(layers | heads)


def forward(layers: nn.ModuleDict, picture: torch.Tensor) -> list[torch.Tensor]:
    levels = [layers["down0"](picture)]
    for level in range(1, len(WIDTHS)):
        finer = layers[f"down{level}"](levels[-1])
        levels.append(finer + layers[f"across{level}"](finer))
    levels[-1] = levels[-1] + layers["deep"](levels[-1])
    for level in range(len(WIDTHS) - 1, 0, -1):
        context = functional.interpolate(layers[f"narrow{level}"](levels[level]), scale_factor=2)
        levels[level - 1] = layers[f"up{level}"](levels[level - 1] + context)
    handwriting = functional.pixel_shuffle(layers["handwriting"](levels[0]), 2)
    return [handwriting.float(), layers["signature"](levels[2]).float()]


def schedule(steps: int) -> Floats:
    """The learning rate of each step."""
    return PEAK_RATE * np.interp(np.arange(steps) / steps, [0, 0.005, 0.3, 1], [0.1, 1, 1, 0.01])


def train(
    layers: nn.ModuleDict, sources: Layers, rates: Iterable[float], random: np.random.Generator
) -> None:
    examples = deque((sources.example(random) for _ in range(20 * BATCH)), REMEMBERED)

    def next_loss() -> torch.Tensor:
        examples.extend(sources.example(random) for _ in range(FRESH))
        return _loss(layers, [examples[n] for n in random.integers(len(examples), size=BATCH)])

    descend(layers, next_loss, rates)


def descend(
    layers: nn.ModuleDict, next_loss: Callable[[], torch.Tensor], rates: Iterable[float]
) -> None:
    """Muon moves the inner kernels, which it takes as matrices, and AdamW all else."""
    layers.train().to(memory_format=torch.channels_last)
    kernels = [each for each in layers.parameters() if each.dim() == 4 and len(each) > 4]
    matrices = [_matrix(kernel.data) for kernel in kernels]
    others = [each for each in layers.parameters() if each.dim() < 4 or len(each) <= 4]
    optimisers = (
        torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0, fused=True),
    )
    losses = []
    for step, rate in enumerate(rates, 1):
        loss = next_loss()
        layers.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(layers.parameters(), 1)
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = _matrix(kernel.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = float(rate)
            optimiser.step()
        losses.append(loss.item())
        if step % 500 == 0:
            print(step, round(np.mean(losses[-500:]), 4), flush=True)


def _matrix(kernel: torch.Tensor) -> torch.Tensor:
    """A view of the same memory."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _loss(layers: nn.ModuleDict, batch: Sequence[PageExample]) -> torch.Tensor:
    picture, written, signed, dpi = (
        torch.from_numpy(np.stack(each)) for each in zip(*batch, strict=True)
    )
    darkness, written, signed = picture[:, :1], written[:, None], signed[:, None]
    with torch.autocast("cpu", torch.bfloat16):
        odds = forward(layers, picture.to(memory_format=torch.channels_last))
    # Bare paper is easy and a stroke's fringe is neither, so they count for little.
    is_stroke = (written > 0.3).float()
    weight = torch.where(written > 0.02, 0.05 + 0.95 * is_stroke, 0.03 + darkness)
    loss = functional.binary_cross_entropy_with_logits
    separating = loss(odds[0], is_stroke, weight) * 10
    is_whole = torch.where(dpi < WHOLE_SIGNATURE_DPI, 1, 0.1)[:, None, None, None]
    ink = functional.avg_pool2d(written, 8)
    share = (functional.avg_pool2d(signed, 8) / (ink + 1e-6)).clamp(0, 1)
    choosing = loss(odds[1], share, (ink > 0.02) * is_whole) * 12
    return separating + SIGNATURE_SHARE * choosing


def exported(layers: nn.ModuleDict) -> Arrays:
    """Each layer's kernel as [row, column, input, output], with its normalisation folded in."""
    arrays = {}
    for name, layer in layers.eval().items():
        if isinstance(layer, nn.Sequential):
            layer = nn.utils.fuse_conv_bn_eval(layer[0], layer[1])
        arrays[name] = layer.weight.detach().permute(2, 3, 1, 0).numpy().astype(np.float16)
        arrays[f"{name}_bias"] = layer.bias.detach().numpy()
    return arrays
