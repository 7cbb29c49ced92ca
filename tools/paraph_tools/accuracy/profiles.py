"""A profile's life, simulated: enrolling with the checks, and following the writer."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from paraph.outcome import Outcome
from paraph.signature import Signature
from paraph_tools.accuracy.study import SIGCOMP, Judges, Row, Study
from paraph_tools.evaluation.corpora import CorpusWriter
from paraph_verifier.matching.enrollment import find_flaw
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.pipeline import Pipeline
from paraph_verifier.matching.refresh import refresh

REFERENCES = 5
REPEATS = 3


def enroll(matcher: Matcher, offered: Sequence[Signature]) -> tuple[list[Signature], int]:
    """The references, or none for a refusal, and how many signatures were asked for again."""
    taken, spare = list(offered[:REFERENCES]), list(offered[REFERENCES : REFERENCES + REPEATS])
    repeats = 0
    while flaw := find_flaw(matcher, taken, complete=True):
        if flaw.index is None or not spare:
            return [], repeats
        taken[flaw.index], repeats = spare.pop(0), repeats + 1
    return taken, repeats


def by_enrollment(study: Study, judges: Judges) -> Iterator[Row]:
    yield (
        *("Corpus", "Writers", "Refused", "Asked to repeat one"),
        *("A stranger's signature gets in", "A skilled forgery gets in"),
    )
    for name, folds in judges.items():
        outcomes = [
            _enrolling(study, Matcher(model=pipeline.model), writer, writers[number - 1])
            for writers, pipeline in folds
            for number, writer in enumerate(writers)
        ]
        yield name, len(outcomes), *np.sum(outcomes, axis=0).tolist()


def _enrolling(
    study: Study, matcher: Matcher, writer: CorpusWriter, other: CorpusWriter
) -> list[bool]:
    own = [study.read(sample.path) for sample in writer.genuine]
    references, repeats = enroll(matcher, own)
    intruders = (study.read(sample.path) for sample in (other.genuine[0], writer.forgeries[0]))
    flaws = [
        find_flaw(matcher, [each, *own[: REFERENCES - 1]], complete=True) for each in intruders
    ]
    got_in = [flaw is None or flaw.index not in (0, None) for flaw in flaws]
    return [not references, bool(references and repeats), *got_in]


def by_refresh(study: Study, judges: Judges) -> Iterator[Row]:
    yield (
        *("Corpus", "Genuine", "Rejected without", "Rejected with", "Forgeries"),
        *("Accepted without", "Accepted with"),
    )
    for name in (name for name in judges if name != SIGCOMP):
        fixed, moving = (
            Counter(
                step
                for writers, pipeline in judges[name]
                for writer in writers
                for step in second_session(study, pipeline, writer, follows)
            )
            for follows in (False, True)
        )
        genuine = fixed[True, True] + fixed[True, False]
        yield (
            *(name, genuine, fixed[True, False], moving[True, False]),
            *(fixed.total() - genuine, fixed[False, True], moving[False, True]),
        )


def second_session(
    study: Study, pipeline: Pipeline, writer: CorpusWriter, follows: bool
) -> Iterator[tuple[bool, bool]]:
    """Whether each signature is genuine, and whether it is accepted. Forgeries refresh too."""
    matcher = Matcher(model=pipeline.model)
    anchors = [study.read(sample.path) for sample in writer.genuine[:REFERENCES]]
    later = [sample for sample in writer.genuine if sample.session > writer.genuine[0].session]
    forgeries = [writer.forgeries[n :: len(later)] for n in range(len(later))]
    refreshed: Sequence[Signature] = ()
    prepared = matcher.prepare(anchors, Signature)
    for genuine, forged in zip(later, forgeries, strict=True):
        for sample in (genuine, *forged):
            probe = study.read(sample.path)
            decision = matcher.decide(prepared, probe)
            accepted = decision.outcome is Outcome.ACCEPT
            yield sample is genuine, accepted
            if follows and accepted:
                newer = refresh(prepared, anchors, refreshed, probe, decision)
                if newer is not None:
                    refreshed, prepared = newer, matcher.prepare([*anchors, *newer], Signature)
