"""Fitting a method's classifier on a corpus, and saying what a model learned from."""

from collections.abc import Iterable, Sequence
from typing import Any

from paraph_tools.evaluation.corpora import CorpusWriter
from paraph_tools.evaluation.protocols import Enrollment, Plan, Protocol, enrollments
from paraph_tools.evaluation.trials import Measured, Runner, measure
from paraph_verifier.matching.method import Method
from paraph_verifier.matching.model import Model, Provenance

TRAINING_STRANGERS = 5


def train_classifier(
    method: Method[Any, Any], writers: Sequence[CorpusWriter], runner: Runner, seed: int = 0
) -> Model:
    return fit(method, measure(method, training_enrollments(method, writers, seed), runner))


def training_enrollments(
    method: Method[Any, Any], writers: Sequence[CorpusWriter], seed: int = 0
) -> list[Enrollment]:
    """For each count of references, one enrollment under each protocol."""
    has_forgeries = any(writer.forgeries for writer in writers)
    strangers = TRAINING_STRANGERS if method.trains_on_random_forgeries or not has_forgeries else 0
    return [
        enrollment
        for count in method.training_counts
        for protocol in Protocol
        for enrollment in enrollments(writers, method, Plan(protocol, count, 1, strangers, seed))
    ]


def fit(method: Method[Any, Any], measured: Sequence[Measured]) -> Model:
    """Every stranger in `measured` is also one of its writers, so those are all that it sees."""
    examples = [each.example for each in measured]
    return method.fit(examples, provenance_of(each.writer for each in measured))


def provenance_of(writers: Iterable[CorpusWriter]) -> Provenance:
    distinct = dict.fromkeys(writers)
    corpora = ", ".join(dict.fromkeys(writer.title for writer in distinct))
    sources = tuple(dict.fromkeys(writer.source for writer in distinct))
    return Provenance(f"{len(distinct)} writers of {corpora}", sources)
