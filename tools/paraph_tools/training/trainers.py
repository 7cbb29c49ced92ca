"""Training any method on a corpus."""

from collections.abc import Callable, Sequence
from typing import Any

from paraph_tools.evaluation.corpora import CorpusWriter
from paraph_tools.evaluation.trials import Runner
from paraph_tools.training.fitting import train_classifier
from paraph_tools.training.motion.training import train_motion
from paraph_tools.training.scans import train_elastic
from paraph_verifier.matching.method import Method
from paraph_verifier.matching.model import Model

Trainer = Callable[[Method[Any, Any], Sequence[CorpusWriter], Runner, int], Model]

# Families that prepare their own examples before `Method.fit`, such as by learning a network.
TRAINERS: dict[str, Trainer] = {"motion": train_motion, "elastic": train_elastic}


def train(
    method: Method[Any, Any], writers: Sequence[CorpusWriter], runner: Runner, seed: int = 0
) -> Model:
    return TRAINERS.get(method.family, train_classifier)(method, writers, runner, seed)
