"""What the network learns from: real writers, disguised so that none is ever met twice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from paraph_tools.training.motion.distortions import (
    coarsened,
    forged,
    paced,
    reshaped,
    restyled,
    slipped,
    varied,
)
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.motion.channels import frames_of

# A lesson is this many references, genuine probes and forgeries, in that order.
REFERENCES, GENUINE, FORGED = 4, 3, 5
LESSON = REFERENCES + GENUINE + FORGED

REVERSED_SHARE = 0.25
COARSE_SHARE = 0.4
PACED_SHARE = 0.25
MOST_RESHAPING = 0.2


class WriterTracks(NamedTuple):
    """One writer's tracks."""

    sessions: Sequence[Sequence[Floats]]
    forgeries: Sequence[Floats]


def lesson(writer: WriterTracks, random: Generator) -> list[Floats]:
    """The frames of each signature. All get the same disguise, so real variation survives it."""
    genuine = _genuine(writer, random)
    real = _some(writer.forgeries, min(FORGED - 1, len(writer.forgeries)), random)
    imitated = [forged(track, random) for track in _some(genuine, FORGED - len(real), random)]
    usual = float(np.mean([track.shape[1] for track in genuine]))
    fakes = [paced(t, usual) if random.random() < PACED_SHARE else t for t in (*real, *imitated)]
    tracks = [reshaped(t, random.uniform(0, MOST_RESHAPING), random) for t in (*genuine, *fakes)]
    if random.random() < REVERSED_SHARE:
        tracks = [track[:, ::-1].copy() for track in tracks]
    slant, ripples = _slant(random), random.normal(size=(2, 4)) * [0.12, 1.5, 1.5, 3]
    tempo = np.exp(random.normal(-0.05, 0.2))
    grain = random.uniform(0, 0.8) if random.random() < COARSE_SHARE else 0
    tracks = [varied(restyled(track, slant, ripples), tempo, random) for track in tracks]
    tracks = [slipped(track, random) for track in tracks]
    # Not every signature of a lesson is coarse, as when a writer moves to another pad.
    tracks = [coarsened(t, grain, random) if grain and random.random() < 0.8 else t for t in tracks]
    return [frames_of(track) for track in tracks]


def _genuine(writer: WriterTracks, random: Generator) -> list[Floats]:
    """References from one sitting, and probes mostly from another, as a terminal meets them."""
    first, *later = random.permutation(len(writer.sessions))
    same = _some(writer.sessions[first], REFERENCES + GENUINE, random)
    if not later:
        return same
    others = _some(writer.sessions[later[0]], GENUINE - int(random.integers(2)), random)
    return same[: len(same) - len(others)] + others


def _some(tracks: Sequence[Floats], count: int, random: Generator) -> list[Floats]:
    """Different ones, as far as they go."""
    return [tracks[index] for index in np.resize(random.permutation(len(tracks)), count).tolist()]


def _slant(random: Generator) -> Floats:
    angle = random.normal(0, 0.3) if random.random() < 0.7 else random.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    stretch = np.array([[np.exp(random.normal(0, 0.3)), random.normal(0, 0.3)], [0, 1]])
    return np.asarray(turn @ stretch * np.where(random.random(2) < 0.25, -1, 1))
