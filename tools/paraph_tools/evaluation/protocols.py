"""Which signatures enroll, and which are tested against them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any

from paraph_tools.evaluation.corpora import CorpusFile, CorpusWriter
from paraph_verifier.matching import classifiers
from paraph_verifier.matching.method import Method


class Protocol(StrEnum):
    CROSS_SESSION = "cross-session"
    MIXED = "mixed"


class Truth(IntEnum):
    GENUINE = classifiers.GENUINE
    SKILLED = classifiers.SKILLED
    RANDOM = classifiers.RANDOM


@dataclass(frozen=True)
class Enrollment:
    """One set of references, and the probes that are tried against it."""

    writer: CorpusWriter
    references: tuple[CorpusFile, ...]
    probes: tuple[tuple[CorpusFile, Truth], ...]


@dataclass(frozen=True)
class Plan:
    protocol: Protocol = Protocol.CROSS_SESSION
    references: int = 5
    draws: int = 10  # of references, under the mixed protocol
    strangers: int | None = None  # how many other writers try each enrollment; None is all
    seed: int = 0


def enrollments(
    writers: Sequence[CorpusWriter], method: Method[Any, Any], plan: Plan
) -> list[Enrollment]:
    """Writers with too few signatures for the plan are left out."""
    splits = [(writer, _splits(writer, writers, method, plan)) for writer in writers]
    splits = [(writer, found) for writer, found in splits if found]
    made = []
    for index, (writer, found) in enumerate(splits):
        others = [
            theirs[0][1]
            for other, theirs in (*splits[index + 1 :], *splits[:index])
            if other.corpus == writer.corpus
        ][: plan.strangers]
        skilled = [sample for sample in writer.forgeries if sample.kind is method.probe_kind]
        for draw, (references, genuine) in enumerate(found):
            probes = (
                *((sample, Truth.GENUINE) for sample in genuine),
                *((sample, Truth.SKILLED) for sample in skilled),
                *((theirs[draw % len(theirs)], Truth.RANDOM) for theirs in others),
            )
            made.append(Enrollment(writer, tuple(references), probes))
    return made


def _splits(
    writer: CorpusWriter, writers: Sequence[CorpusWriter], method: Method[Any, Any], plan: Plan
) -> list[tuple[list[CorpusFile], list[CorpusFile]]]:
    """Each choice of references, with the genuine signatures that are left to test."""
    enrollable = [sample for sample in writer.genuine if sample.kind is method.reference_kind]
    testable = [sample for sample in writer.genuine if sample.kind is method.probe_kind]
    if len(enrollable) < plan.references:
        return []
    if plan.protocol is Protocol.MIXED:
        draw = random.Random(f"{plan.seed}/{writer.corpus}/{writer.name}")
        choices = [draw.sample(enrollable, plan.references) for _ in range(plan.draws)]
    else:
        choices = [enrollable[: plan.references]]
        if any(other.corpus == writer.corpus and other.has_sessions for other in writers):
            testable = [sample for sample in testable if sample.session > choices[0][-1].session]
    splits = []
    for references in choices:
        enrolled = {reference.act for reference in references}
        if left := [sample for sample in testable if sample.act not in enrolled]:
            splits.append((references, left))
    return splits


def split_writers(writers: Sequence[CorpusWriter], count: int) -> list[list[CorpusWriter]]:
    """Groups that share no person."""
    people = {person: n for n, person in enumerate(dict.fromkeys(w.person for w in writers))}
    return [[w for w in writers if people[w.person] % count == fold] for fold in range(count)]
