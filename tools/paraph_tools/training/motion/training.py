"""Training the default pen method: the network, and a classifier that knows its mistakes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from itertools import groupby
from typing import Any

from paraph.errors import InputError, missing_extra
from paraph.signature import Signature
from paraph_tools.evaluation.corpora import Sample, Writer
from paraph_tools.evaluation.protocols import split_writers
from paraph_tools.evaluation.trials import Measured, Runner, measure
from paraph_tools.training.fitting import fit, train_classifier, training_enrollments
from paraph_tools.training.motion.lessons import REFERENCES, WriterTracks
from paraph_verifier.matching.arrays import Arrays, Floats
from paraph_verifier.matching.method import Method
from paraph_verifier.matching.model import Model, Provenance, shipped_model
from paraph_verifier.matching.motion.channels import track_of
from paraph_verifier.matching.motion.method import Motion
from paraph_verifier.matching.trajectory import trajectory_of

# From fewer writers, a new network would be worse than the shipped one.
LEAST_WRITERS_FOR_A_NETWORK = 60
LEAST_HANDS = 3
STEPS_A_WRITER = 40
REHEARSAL_STEPS_A_WRITER = 15
MOST_STEPS = 20_000


def train_motion(
    method: Method[Any, Any], writers: Sequence[Writer], runner: Runner, seed: int
) -> Model:
    if not any(writer.forgeries for writer in writers):
        raise InputError(
            "the corpus has no skilled forgeries, and a model that has met none lets forgers in; "
            "add some, or keep the shipped model"
        )
    # The shipped network has seen its own writers, so it must not be reused to judge them.
    shipped = shipped_model(method.name)
    seen = any(writer.source in shipped.provenance.sources for writer in writers)
    if len(writers) < LEAST_WRITERS_FOR_A_NETWORK and not seen:
        model = train_classifier(Motion(learned=shipped.learned), writers, runner, seed)
        own, kept = model.provenance, shipped.provenance
        summary = f"{own.summary}, with a network from {kept.summary}"
        return replace(model, provenance=Provenance(summary, own.sources + kept.sources))
    if find_spec("torch") is None:
        raise missing_extra("train", "learning the network of the method motion")
    read = runner.map(lambda writer: _hand_of(writer, runner), writers, "Reading")
    hands = {writer: hand for writer, hand in zip(writers, read, strict=True) if hand.sessions}
    rehearsed = rehearse(hands, runner, seed)
    learned = network_for(list(hands.values()), STEPS_A_WRITER, runner, seed)
    return fit(Motion(learned=learned), rehearsed)


def rehearse(hands: dict[Writer, WriterTracks], runner: Runner, seed: int) -> list[Measured]:
    """Each half of the writers, measured by a network that learned from the other half.

    A network flatters the writers it has seen, and a classifier fitted to those trusts it too far.
    """
    measured = []
    for half in split_writers(list(hands), 2):
        others = [hand for writer, hand in hands.items() if writer not in half]
        method = Motion(learned=network_for(others, REHEARSAL_STEPS_A_WRITER, runner, seed))
        measured += measure(method, training_enrollments(method, half, seed), runner)
    return measured


def network_for(
    hands: Sequence[WriterTracks], steps_a_writer: int, runner: Runner, seed: int
) -> Arrays:
    from paraph_tools.training.motion.learning import learn

    if len(hands) < LEAST_HANDS:
        raise InputError(
            f"learning a network needs at least {2 * LEAST_HANDS} writers who gave more than "
            f"{REFERENCES} signatures in one session; add writers"
        )
    count = min(steps_a_writer * len(hands), MOST_STEPS)
    return learn(hands, runner.progress(range(count), "Learning", count), count, seed)


def _hand_of(writer: Writer, runner: Runner) -> WriterTracks:
    def tracks(samples: Sequence[Sample]) -> list[Floats]:
        found = []
        for sample in samples:
            with suppress(InputError):
                if sample.kind is Signature:
                    found.append(track_of(trajectory_of(runner.read(sample.path))))
        return found

    sessions = [tracks(list(run)) for _, run in groupby(writer.genuine, lambda s: s.session)]
    return WriterTracks(
        [each for each in sessions if len(each) > REFERENCES], tracks(writer.forgeries)
    )
