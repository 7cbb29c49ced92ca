"""A profile's life, simulated: enrolling with the checks, and following the writer."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from paraph.outcome import Outcome
from paraph.signature import Signature
from paraph_tools.accuracy.errors import Row
from paraph_tools.accuracy.panel import SUSIG, TASK_1, TASK_2, Panel
from paraph_tools.evaluation.corpora import Sample, Writer
from paraph_verifier.matching.enrollment import find_flaw
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.refresh import refresh

REFERENCES = 5
REPEATS = 3
SIGNATURES_A_STRANGER = 4


def enroll(matcher: Matcher, offered: Sequence[Signature]) -> tuple[list[Signature], int]:
    """The references, or none for a refusal, and how many signatures were asked for again."""
    taken, spare = list(offered[:REFERENCES]), list(offered[REFERENCES : REFERENCES + REPEATS])
    repeats = 0
    while flaw := find_flaw(matcher, taken, complete=True):
        if flaw.index is None or not spare:
            return [], repeats
        taken[flaw.index], repeats = spare.pop(0), repeats + 1
    return taken, repeats


def by_enrollment(panel: Panel) -> Iterator[Row]:
    yield (
        *("Corpus", "Writers", "Refused", "Asked to repeat one", "A stranger's is spotted"),
        "Most strangers' signatures that any profile accepts",
    )
    for name, writers in panel.corpora.items():
        outcomes = np.array([_enrolling(panel, writer, writers) for writer in writers])
        refused, repeated, spotted = (int(column.sum()) for column in outcomes.T[:3])
        yield name, len(writers), refused, repeated, spotted, f"{100 * outcomes[:, 3].max():.1f}%"


def _enrolling(panel: Panel, writer: Writer, writers: Sequence[Writer]) -> tuple[float, ...]:
    matcher, own = panel.matcher_of(writer), _signatures(panel, writer.genuine)
    samples = [
        s for w in writers if w is not writer for s in w.genuine[::5][:SIGNATURES_A_STRANGER]
    ]
    intruder = panel.read(writers[writers.index(writer) - 1].genuine[0].path)
    flaw = find_flaw(matcher, [intruder, *own[: REFERENCES - 1]], complete=True)
    spotted = flaw is not None and flaw.index in (0, None)
    references, repeats = enroll(matcher, own)
    if not references:
        return True, False, spotted, 0
    pipeline, prepared = panel.pipeline_of(writer), matcher.prepare(references, Signature)
    decisions = [pipeline.decide(prepared, panel.features(pipeline, s.path)) for s in samples]
    accepted = sum(decision.outcome is Outcome.ACCEPT for decision in decisions)
    return False, repeats > 0, spotted, accepted / len(samples)


def by_refresh(panel: Panel) -> Iterator[Row]:
    yield (
        *("Corpus", "Genuine", "Rejected without", "Rejected with", "Forgeries"),
        *("Accepted without", "Accepted with"),
    )
    for name in (TASK_1, TASK_2, SUSIG):
        fixed, moving = (
            Counter(step for w in panel.corpora[name] for step in second_session(panel, w, follows))
            for follows in (False, True)
        )
        genuine = fixed[True, True] + fixed[True, False]
        yield (
            *(name, genuine, fixed[True, False], moving[True, False]),
            *(fixed.total() - genuine, fixed[False, True], moving[False, True]),
        )


def second_session(panel: Panel, writer: Writer, follows: bool) -> Iterator[tuple[bool, bool]]:
    """Whether each signature is genuine, and whether it is accepted. Forgeries refresh too."""
    matcher, anchors = panel.matcher_of(writer), _signatures(panel, writer.genuine[:REFERENCES])
    later = [sample for sample in writer.genuine if sample.session > writer.genuine[0].session]
    forgeries = [writer.forgeries[n :: len(later)] for n in range(len(later))]
    refreshed: Sequence[Signature] = ()
    prepared = matcher.prepare(anchors, Signature)
    for genuine, forged in zip(later, forgeries, strict=True):
        for sample in (genuine, *forged):
            probe = panel.read(sample.path)
            decision = matcher.decide(prepared, probe)
            accepted = decision.outcome is Outcome.ACCEPT
            yield sample is genuine, accepted
            if follows and accepted:
                newer = refresh(prepared, anchors, refreshed, probe, decision)
                if newer is not None:
                    refreshed, prepared = newer, matcher.prepare([*anchors, *newer], Signature)


def _signatures(panel: Panel, samples: Sequence[Sample]) -> list[Signature]:
    return [panel.read(sample.path) for sample in samples]
