"""What a signature at a pad shows against one profile. Nothing here touches the store."""

from collections.abc import Sequence
from typing import NamedTuple

from paraph.errors import InputError
from paraph.outcome import Outcome
from paraph.signature import Signature
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.pipeline import LOWEST_SCORE, Pipeline
from paraph_verifier.matching.refresh import refresh
from paraph_verifier.matching.replay import fingerprint, is_replay
from paraph_verifier.matching.upside_down import upside_down
from paraph_verifier.policy.looks import ENOUGH_SHARE, enough_ink_s
from paraph_verifier.profiles import Profile

USUAL_TIME_ON_PAPER_S = (1.0, 5.0)


class Evidence(NamedTuple):
    ink: Signature
    score: float
    fingerprint: bytes = b""
    refreshed: tuple[Signature, ...] | None = None  # the references if this is accepted


class Examiner:
    def __init__(self, pipeline: Pipeline, enough_s: float) -> None:
        self._pipeline = pipeline
        self.enough_s = enough_s
        self.pass_mark = pipeline.thresholds.accept

    def features(self, ink: Signature) -> object | None:
        """None for ink that cannot be judged."""
        try:
            features: object = self._pipeline.probe_features(ink)
        except InputError:
            return None
        return features

    def examine(self, ink: Signature, features: object, is_whole: bool) -> Evidence:
        return Evidence(ink, LOWEST_SCORE)

    def is_copy(self, evidence: Evidence, earlier: Sequence[Evidence]) -> bool:
        return False


class DecoyExaminer(Examiner):
    """For an id that nobody has. It takes ink as a profile does, and nothing resembles it."""

    def __init__(self, matcher: Matcher, pace: float) -> None:
        least_s, most_s = USUAL_TIME_ON_PAPER_S
        enough_s = ENOUGH_SHARE * least_s * (most_s / least_s) ** pace
        super().__init__(matcher.pipeline({Signature}, Signature), enough_s)


class ProfileExaminer(Examiner):
    """`memory` holds the fingerprints of the person's accepted signatures."""

    def __init__(self, profile: Profile, memory: Sequence[bytes], *, refreshes: bool) -> None:
        self._references, own_fingerprints = profile.prepared(Signature)
        enough_s = enough_ink_s([*profile.anchors, *profile.refreshed])
        super().__init__(self._references.pipeline, enough_s)
        self.version = profile.version
        self._profile, self._refreshes = profile, refreshes
        self._known = dict.fromkeys([*own_fingerprints, *memory])

    def examine(self, ink: Signature, features: object, is_whole: bool) -> Evidence:
        decision = self._pipeline.decide(self._references, features, ink)
        profile, refreshed = self._profile, None
        if is_whole and self._refreshes and decision.outcome is Outcome.ACCEPT:
            refreshed = refresh(self._references, profile.anchors, profile.refreshed, ink, decision)
        matched = upside_down(ink) if decision.upside_down else ink
        return Evidence(ink, float(decision.score), fingerprint(matched), refreshed)

    def is_copy(self, evidence: Evidence, earlier: Sequence[Evidence]) -> bool:
        """`earlier` are the other signatures of this attempt."""
        known = [*self._known, *(each.fingerprint for each in earlier)]
        return is_replay(evidence.fingerprint, known)

    def copies_a_newer(self, weighed: Sequence[Evidence], memory: Sequence[bytes]) -> bool:
        """Of a signature that was accepted elsewhere while this attempt was open."""
        newer = [each for each in memory if each not in self._known]
        return any(is_replay(each.fingerprint, newer) for each in weighed)
