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
from paraph_verifier.matching.motion.features import EDGES
from paraph_verifier.matching.motion.measures import FLOOR, PART_REACH, sum_gaps
from paraph_verifier.matching.motion.method import STEP_PENALTY
from paraph_verifier.matching.motion.network import (
    ALIGNED,
    DILATIONS,
    EFFORT,
    OUTPUTS,
    REACH,
    SHAPES,
    UNIT_VECTORS,
)

Tensor = Any
Parameters = dict[str, list[Tensor]]  # for each of `SHAPES`, one matrix or vector a layer

LESSONS_A_STEP = 3
WARM_UP_STEPS = 20
SHARPNESS = 16.0  # of the ranking loss, per unit of log distance
PARTS_SHARE = 0.6  # of a distance; the rest is to whole references, the nearest and all
SPREAD_POWER = 0.5  # how far the references' own spread excuses a distance
ALIGNMENT_SHARE = 0.3  # of the loss; the traits and the effort carry the rest
EFFORT_WEIGHT = 0.2
BLOCK_FRAMES = 512  # batches are padded to a multiple, so that PyTorch can reuse its plans


def learn(writers: Sequence[WriterTracks], steps: Iterable[int], count: int, seed: int) -> Arrays:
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
        chosen = random.choice(len(writers), LESSONS_A_STEP, replace=False)
        _backpropagate(parameters, [each for n in chosen for each in lesson(writers[n], random)])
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
    pairs = {(n, *at): pair for n, each in enumerate(met) for at, pair in _pairs(rows, spans[each])}
    steps = np.zeros((*met.shape, REFERENCES, np.ptp(spans, axis=1).max()), np.float32)
    sums = np.zeros((*steps.shape, 2), np.float32)
    for at, (probe, reference, path) in pairs.items():
        sum_gaps(rows[probe], rows[reference], path, EDGES, sums[at], steps[at])
    gaps = torch.tensor(sums, requires_grad=True)
    efforts = torch.tensor([rows[a:b, EFFORT].mean() for a, b in spans], requires_grad=True)
    _loss(log_distances(gaps, torch.from_numpy(steps)), efforts[met]).backward()
    gradient, wanted = np.zeros_like(rows), gaps.grad.contiguous().numpy()
    for at, (probe, reference, path) in pairs.items():
        _spread_back(rows, path + np.array([probe.start, reference.start]), wanted[at], gradient)
    for (start, stop), effort in zip(spans, efforts.grad.numpy(), strict=True):
        gradient[start:stop, EFFORT] = effort / (stop - start)
    outputs.backward(torch.from_numpy(gradient))


def _pairs(
    rows: Floats, spans: Indices
) -> Iterable[tuple[tuple[int, int], tuple[slice, slice, Indices]]]:
    """For each signature and each reference but itself: the rows of both, and their path."""
    parts = [slice(*span) for span in spans.tolist()]
    bank = dtw.Bank([rows[part, :ALIGNED].T for part in parts[:REFERENCES]])
    for n, part in enumerate(parts):
        _, paths = dtw.align(rows[part, :ALIGNED].T, bank, STEP_PENALTY)
        yield from (((n, k), (part, parts[k], path)) for k, path in enumerate(paths) if k != n)


@kernel
def _spread_back(rows: Floats, path: Indices, wanted: Floats, gradient: Floats) -> None:
    """The gradient of `sum_gaps`. Here `path` counts in `rows`."""
    push = np.empty(EFFORT, np.float32)
    for step in range(len(path)):
        first, second = path[step, 0], path[step, 1]
        aligning, judging = wanted[first - path[0, 0]]
        push[:ALIGNED], push[ALIGNED:] = aligning / ALIGNED, judging / (EFFORT - ALIGNED)
        for k in range(EFFORT):
            push[k] = push[k] if rows[first, k] > rows[second, k] else -push[k]
        for k in range(EFFORT):
            gradient[first, k] += push[k]
        for k in range(EFFORT):
            gradient[second, k] -= push[k]


def log_distances(sums: Tensor, steps: Tensor) -> Tensor:
    """`gaps_to` with gradients: the gap to the best parts, to the nearest reference, and to all.

    `steps` is [..., reference, frame], and zero where there is no pair. `sums` adds [measure].
    """

    def around(values: Tensor) -> Tensor:
        before = functional.pad(values, (PART_REACH + 1, PART_REACH)).cumsum(-1)
        return before[..., 2 * PART_REACH + 1 :] - before[..., : values.shape[-1]]

    sums, weights = sums.movedim(-1, 0), steps.sum(-2) / steps.sum((-2, -1))[..., None]
    is_absent, far = steps.sum(-1) == 0, 9.0
    best = (around(sums) / around(steps).clamp(min=1) + far * (steps == 0)).min(-2).values
    parts = (best.clamp(min=1e-6).sqrt() * weights).sum(-1) ** 2
    each = sums.sum(-1) / steps.sum(-1).clamp(min=1)
    nearest, mean = (each + far * is_absent).amin(-1), each.sum(-1) / (~is_absent).sum(-1)
    return (torch.stack([parts, nearest, mean]) + FLOOR).log()


def _loss(views: Tensor, efforts: Tensor) -> Tensor:
    """`views` is [view, measure, lesson, signature], and `efforts` [lesson, signature]."""
    logs = PARTS_SHARE * views[0] + (1 - PARTS_SHARE) * views[1:].mean(0)
    doubt = logs[..., REFERENCES:] - SPREAD_POWER * logs[..., :REFERENCES].mean(-1, keepdim=True)
    effort = efforts[:, REFERENCES:] - efforts[:, :REFERENCES].mean(1, keepdim=True)
    aligning, judging = _ranking(doubt[0]), _ranking(doubt[1] + EFFORT_WEIGHT * effort)
    return ALIGNMENT_SHARE * aligning + (1 - ALIGNMENT_SHARE) * judging


def _ranking(doubt: Tensor) -> Tensor:
    """Forgeries should be doubted more, within a lesson and, for one threshold, across all."""
    genuine, forged = doubt[:, :GENUINE], doubt[:, GENUINE:]
    within = genuine[:, :, None] - forged[:, None]
    across = genuine.reshape(-1, 1) - forged.reshape(1, -1)
    return sum(functional.softplus(SHARPNESS * gap + 1).mean() for gap in (within, across)) / 2
