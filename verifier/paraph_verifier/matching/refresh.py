"""Following a writer: signatures drift, so confident accepts become references for a while."""

from collections.abc import Sequence

from paraph.signature import Signature
from paraph_verifier.matching.matcher import Decision, ReferenceSet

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
    # Without pressure it would make withheld pressure look normal for this writer.
    if probe.pressure is None and any(anchor.pressure is not None for anchor in anchors):
        return None
    if refreshed:
        anchored = pipeline.prepare(references.features[: len(anchors)])
        if pipeline.decide(anchored, pipeline.probe_features(probe)).score < limits.anchored_score:
            return None
    room = min(MOST_REFRESHED, max(LEAST_REFRESHED, MOST_REFERENCES - len(anchors)))
    return (*refreshed, probe)[-room:]
