"""Training the default pen method: the network, and a classifier that knows its mistakes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from itertools import groupby
from typing import Any

import numpy as np

from paraph.errors import InputError, missing_extra
from paraph.signature import Signature
from paraph_tools import synthetic
from paraph_tools.evaluation.corpora import CorpusFile, CorpusWriter
from paraph_tools.evaluation.protocols import split_writers
from paraph_tools.evaluation.trials import Runner, measure
from paraph_tools.training.fitting import fit, provenance_of, train_classifier, training_enrollments
from paraph_tools.training.motion.lessons import REFERENCES, WriterTracks
from paraph_verifier.matching.arrays import Arrays, Floats
from paraph_verifier.matching.method import Method
from paraph_verifier.matching.model import Model, Provenance, shipped_model
from paraph_verifier.matching.motion.channels import track_of
from paraph_verifier.matching.motion.features import OVERALL, features_of
from paraph_verifier.matching.motion.method import Motion
from paraph_verifier.matching.trajectory import Trajectory, trajectory_of

# From fewer writers, a new network would be worse than the shipped one.
LEAST_WRITERS_FOR_A_NETWORK = 60
LEAST_TEACHERS = 3
STEPS_A_WRITER = 18  # more only learn these writers by heart
MOST_STEPS = 20_000
WRITERS_FOR_UNITS = 100
SYNTHETIC_WRITERS = 60


def train_motion(
    method: Method[Any, Any], writers: Sequence[CorpusWriter], runner: Runner, seed: int
) -> Model:
    _check_forgeries(writers)
    shipped = shipped_model(method.name)
    # The shipped network has seen its own writers, so it must not be reused to judge them.
    seen = any(writer.source in shipped.provenance.sources for writer in writers)
    if len(writers) < LEAST_WRITERS_FOR_A_NETWORK and not seen:
        model = train_classifier(Motion(learned=shipped.learned), writers, runner, seed)
        return _crediting(model, shipped.provenance)
    read = runner.map(lambda writer: _tracks_of(writer, runner), writers, "Reading")
    tracks = {writer: each for writer, each in zip(writers, read, strict=True) if each.sessions}
    everyone, measured = list(tracks.values()), []
    # A network flatters the writers it has seen, and a classifier fitted to those trusts it too
    # far. So each half of the writers is measured by a network that learned from the other half.
    for half in split_writers(list(tracks), 2):
        others = [each for writer, each in tracks.items() if writer not in half]
        unseeing = network_for(others, everyone, runner, seed)
        measured += measure(unseeing, training_enrollments(unseeing, half, seed), runner)
    model = fit(network_for(everyone, everyone, runner, seed), measured)
    return replace(model, provenance=provenance_of(writers))


def train_with_synthetic_network(
    method: Method[Any, Any], writers: Sequence[CorpusWriter], runner: Runner, seed: int
) -> Model:
    """Only the classifier learns from `writers`."""
    _check_forgeries(writers)
    model = train_classifier(synthetic_network(runner, seed), writers, runner, seed)
    return _crediting(model, Provenance(f"{SYNTHETIC_WRITERS} synthetic writers"))


def synthetic_network(runner: Runner, seed: int) -> Motion:
    """Its forgers are all distortions: those of `synthetic` are too clumsy to learn from."""
    invented = [
        WriterTracks([[track_of(trajectory_of(writer.genuine(n))) for n in range(8)]], [])
        for writer in map(synthetic.Writer, range(SYNTHETIC_WRITERS))
    ]
    return network_for(invented, invented, runner, seed)


def network_for(
    teachers: Sequence[WriterTracks], everyone: Sequence[WriterTracks], runner: Runner, seed: int
) -> Motion:
    """It learns from `teachers` alone, and takes its units from `everyone`."""
    if find_spec("torch") is None:
        raise missing_extra("train", "learning the network of the method motion")
    if len(teachers) < LEAST_TEACHERS:
        raise InputError(
            f"learning a network needs at least {2 * LEAST_TEACHERS} writers who gave "
            f"{REFERENCES} signatures or more in one session; add writers"
        )
    from paraph_tools.training.motion.learning import learn

    count = min(STEPS_A_WRITER * len(teachers), MOST_STEPS)
    learned = learn(teachers, runner.progress(range(count), "Learning", count), count, seed)
    return Motion(learned={**learned, "units": _units(learned, everyone)})


def _units(learned: Arrays, writers: Sequence[WriterTracks]) -> Floats:
    """The usual gaps among references, and the spread of effort, which differ between networks.

    In these units, a classifier that was fitted behind one network suits another.
    """
    method, gaps, efforts = Motion(learned={**learned, "units": np.ones(3)}), [], []
    for writer in writers[:WRITERS_FOR_UNITS]:
        trajectories = [
            Trajectory(x, y, None, down > 0, len(x)) for x, y, down in writer.sessions[0][:5]
        ]
        first = [features_of(each, method.weights, np.ones(3)) for each in trajectories]
        gaps.append(np.asarray(method.gather(first).habits.spread)[:2])
        efforts.append(np.var([each.overall[OVERALL.index("effort")] for each in first]))
    return np.append(np.exp(np.mean(gaps, axis=0)), np.sqrt(np.mean(efforts)) + 1e-6)


def _check_forgeries(writers: Sequence[CorpusWriter]) -> None:
    if not any(writer.forgeries for writer in writers):
        raise InputError(
            "the corpus has no skilled forgeries, and a model that has met none lets forgers in; "
            "add some, or keep the shipped model"
        )


def _crediting(model: Model, network: Provenance) -> Model:
    own = model.provenance
    summary = f"{own.summary}, with a network from {network.summary}"
    return replace(model, provenance=Provenance(summary, own.sources + network.sources))


def _tracks_of(writer: CorpusWriter, runner: Runner) -> WriterTracks:
    def tracks(samples: Sequence[CorpusFile]) -> list[Floats]:
        found = []
        for sample in samples:
            with suppress(InputError):
                if sample.kind is Signature:
                    found.append(track_of(trajectory_of(runner.read(sample.path))))
        return found

    sessions = [tracks(list(run)) for _, run in groupby(writer.genuine, lambda s: s.session)]
    usable = [each for each in sessions if len(each) >= REFERENCES]
    return WriterTracks(usable, tracks(writer.forgeries))
