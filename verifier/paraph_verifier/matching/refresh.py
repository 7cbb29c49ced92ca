"""Following a writer: signatures drift, so confident accepts become references for a while."""

from collections.abc import Sequence

from paraph.signature import Signature
from paraph_verifier.matching.matcher import Decision, ReferenceSet
from paraph_verifier.matching.trajectory import ink_of, telling_pressure

MOST_REFRESHED = 5
LEAST_REFRESHED = 2
MOST_REFERENCES = 12  # what the score is calibrated for


def refresh(
    references: ReferenceSet,
    anchors: Sequence[Signature],
    refreshed: Sequence[Signature],
    probe: Signature,
    decision: Decision,
) -> tuple[Signature, ...] | None:
    """The refreshed references after an accepted `probe`, oldest first; None for no change.

    `references` is the set that gave the decision: `anchors`, followed by `refreshed`.
    The enrolled `anchors` stay for good, and each newcomer has to resemble them as well. So a
    profile cannot be walked, in small steps, to another person's signature.
    """
    pipeline, limits = references.pipeline, references.pipeline.model.limits
    if decision.score < limits.confident_score or decision.upside_down:
        return None
    # One reference without pressure would stop pressure from being compared at all.
    if not _has_pressure(probe) and all(map(_has_pressure, anchors)):
        return None
    if refreshed:
        anchored = pipeline.prepare(references.features[: len(anchors)])
        if pipeline.decide(anchored, decision.features).score < limits.anchored_score:
            return None
    room = min(MOST_REFRESHED, max(LEAST_REFRESHED, MOST_REFERENCES - len(anchors)))
    return (*refreshed, probe)[-room:]


def _has_pressure(signature: Signature) -> bool:
    return telling_pressure(ink_of(signature)) is not None
