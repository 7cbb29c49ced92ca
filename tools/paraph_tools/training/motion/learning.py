"""Learning the network with PyTorch, through the same alignments that decide."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from paraph_tools.training.motion.lessons import GENUINE, LESSON, REFERENCES, WriterTracks, lesson
from paraph_verifier.matching import dtw
from paraph_verifier.matching.arrays import Arrays, Floats, Indices
from paraph_verifier.matching.compiled import kernel
from paraph_verifier.matching.motion.measures import FLOOR, gaps_along
from paraph_verifier.matching.motion.method import STEP_PENALTY
from paraph_verifier.matching.motion.network import (
    ALIGNED,
    DILATIONS,
    EFFORT,
    OUTPUTS,
    REACH,
    SHAPES,
    TRAITS,
    UNIT_VECTORS,
)

Tensor = Any
Parameters = dict[str, list[Tensor]]  # for each of `SHAPES`, one matrix or vector a layer

LESSONS_A_STEP = 3
WARM_UP_STEPS = 20
SHARPNESS = 16.0  # of the ranking loss, per unit of log distance
SPREAD_POWER = 0.65  # how far the references' own spread excuses a distance
ALIGNMENT_SHARE = 0.3  # of the loss; the traits and the effort carry the rest
EFFORT_WEIGHT = 0.2
BLOCK_FRAMES = 512  # batches are padded to a multiple, so that PyTorch can reuse its plans


def learn(hands: Sequence[WriterTracks], steps: Iterable[int], count: int, seed: int) -> Arrays:
    """`steps` yields `range(count)`, and may show progress meanwhile."""
    torch.set_num_threads(1)  # the matrices are small, and the result then depends on the seed only
    random = np.random.default_rng(seed)
    parameters = initial_parameters(random)
    matrices = [*parameters["first"], *parameters["hidden"]]
    others = [p for name in SHAPES if name not in ("first", "hidden") for p in parameters[name]]
    optimisers = [
        torch.optim.Muon(matrices, 0.015, weight_decay=0.05, momentum=0.9),
        torch.optim.AdamW(others, 0.004, weight_decay=0.05, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(o, lambda n: min((n + 1) / WARM_UP_STEPS, 1 - n / count))
        for o in optimisers
    ]
    for _ in steps:
        chosen = random.choice(len(hands), LESSONS_A_STEP, replace=False)
        _backpropagate(parameters, [each for n in chosen for each in lesson(hands[n], random)])
        torch.nn.utils.clip_grad_norm_(matrices + others, 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    return arrays_of(parameters)


def initial_parameters(random: np.random.Generator) -> Parameters:
    def drawn(name: str) -> list[Tensor]:
        layers = len(DILATIONS) if name.startswith("hidden") else 1
        reach = np.prod(SHAPES[name.removesuffix("_bias")][-2:]) ** -0.5
        values = random.uniform(-reach, reach, SHAPES[name]).astype(np.float32)
        if not name.endswith("_bias"):
            values = values.reshape(*values.shape[:-2], -1)
        return [torch.tensor(v, requires_grad=True) for v in (values if layers > 1 else [values])]

    return {name: drawn(name) for name in SHAPES}


def arrays_of(parameters: Parameters) -> Arrays:
    return {
        name: torch.stack(layers).detach().numpy().reshape(SHAPES[name])
        for name, layers in parameters.items()
    }


def forward(parameters: Parameters, signatures: Sequence[Floats]) -> tuple[Tensor, Indices]:
    """`network.embed` with gradients, for signatures laid end to end, and each one's span."""
    lengths = np.array([frames.shape[1] for frames in signatures])
    stops = np.cumsum(lengths + REACH) - REACH
    spans = np.c_[stops - lengths, stops]
    packed = np.zeros((-(-stops[-1] // BLOCK_FRAMES) * BLOCK_FRAMES, len(signatures[0])), "f4")
    inside = np.zeros((len(packed), 1), np.float32)
    for (start, stop), frames in zip(spans, signatures, strict=True):
        packed[start:stop], inside[start:stop] = frames.T, 1

    def layer(state: Tensor, name: str, index: int, dilation: int) -> Tensor:
        padded = functional.pad(state, (0, 0, dilation, dilation))
        taps = torch.cat([padded[: -2 * dilation], state, padded[2 * dilation :]], 1)
        sums = functional.linear(taps, parameters[name][index], parameters[f"{name}_bias"][index])
        return sums.relu() * torch.from_numpy(inside).to(sums.dtype)

    # Twice as fast where the processor has 16-bit arithmetic, and far slower where it has not.
    with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
        state = layer(torch.from_numpy(packed), "first", 0, 1)
        for index, dilation in enumerate(DILATIONS):
            state = state + layer(state, "hidden", index, dilation)
        outputs = functional.linear(state, *parameters["last"], *parameters["last_bias"]).float()
    *vectors, rest = outputs.split([*(b - a for a, b in UNIT_VECTORS), OUTPUTS - EFFORT], 1)
    return torch.cat([*map(functional.normalize, vectors), rest], 1), spans


def _backpropagate(parameters: Parameters, signatures: Sequence[Floats]) -> None:
    """The paths are held fixed, and the gradient flows through the frames that they pair."""
    outputs, spans = forward(parameters, signatures)
    rows = outputs.detach().numpy()
    # Each lesson's references meet all of its signatures, and a stranger from the next lesson.
    starts = np.arange(0, len(signatures), LESSON)
    met = np.c_[starts[:, None] + np.arange(LESSON), np.roll(starts, -1) + REFERENCES]
    paths = [path for numbers in met for path in _paths(rows, spans[numbers])]
    gaps = torch.tensor(np.array([gaps_along(rows, rows, p) for p in paths]), requires_grad=True)
    efforts = torch.tensor([rows[a:b, EFFORT].mean() for a, b in spans], requires_grad=True)
    _loss(gaps.view(len(met), REFERENCES, LESSON + 1, -1), efforts[met]).backward()
    gradient = np.zeros_like(rows)
    for path, wanted in zip(paths, gaps.grad.numpy(), strict=True):
        _spread_back(rows, path, wanted, gradient)
    for (start, stop), wanted in zip(spans, efforts.grad.numpy(), strict=True):
        gradient[start:stop, EFFORT] = wanted / (stop - start)
    outputs.backward(torch.from_numpy(gradient))


def _paths(rows: Floats, spans: Indices) -> Iterable[Indices]:
    """From each reference to each signature, in row numbers."""
    bank = dtw.Bank([rows[start:stop, :ALIGNED].T for start, stop in spans])
    for reference, origin in zip(bank.sequences, spans[:REFERENCES, 0], strict=False):
        for path, start in zip(dtw.align(reference, bank, STEP_PENALTY)[1], spans, strict=True):
            yield path + np.array([origin, start[0]])


@kernel
def _spread_back(rows: Floats, path: Indices, wanted: Floats, gradient: Floats) -> None:
    """The gradient of `gaps_along`."""
    shares, push = wanted / np.float32(len(path)), np.empty_like(wanted)
    for step in range(len(path)):
        first, second = path[step, 0], path[step, 1]
        for k in range(len(push)):
            push[k] = shares[k] if rows[first, k] > rows[second, k] else -shares[k]
        for k in range(len(push)):
            gradient[first, k] += push[k]
        for k in range(len(push)):
            gradient[second, k] -= push[k]


def _loss(gaps: Tensor, efforts: Tensor) -> Tensor:
    """`gaps` is [lesson, reference, signature, output], and `efforts` [lesson, signature]."""
    traits = gaps[..., ALIGNED:EFFORT].unflatten(-1, (TRAITS, -1)).mean(-1)
    distance = gaps[..., :ALIGNED].mean(-1) + FLOOR
    logs = torch.stack([distance.log(), (traits + FLOOR).log().mean(-1)], -1)
    spread = logs[:, :, :REFERENCES][:, ~torch.eye(REFERENCES, dtype=torch.bool)].mean(1)
    probes = logs[:, :, REFERENCES:]
    doubt = (probes.mean(1) + probes.amin(1)) / 2 - SPREAD_POWER * spread[:, None]
    effort = efforts[:, REFERENCES:] - efforts[:, :REFERENCES].mean(1, keepdim=True)
    aligning, judging = _ranking(doubt[..., 0]), _ranking(doubt[..., 1] + EFFORT_WEIGHT * effort)
    return ALIGNMENT_SHARE * aligning + (1 - ALIGNMENT_SHARE) * judging


def _ranking(doubt: Tensor) -> Tensor:
    """Forgeries should be doubted more, within a lesson and, for one threshold, across all."""
    genuine, forged = doubt[:, :GENUINE], doubt[:, GENUINE:]
    within = genuine[:, :, None] - forged[:, None]
    across = genuine.reshape(-1, 1) - forged.reshape(1, -1)
    return sum(functional.softplus(SHARPNESS * gap + 1).mean() for gap in (within, across)) / 2
