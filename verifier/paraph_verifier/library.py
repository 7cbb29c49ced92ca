"""Comparing signatures in the caller's own process, with no service and no store."""

from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple, get_args

from paraph.client import Refused
from paraph.errors import InputError
from paraph.messages.admin import MAX_REFERENCES, MIN_REFERENCES
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.scan import Specimen
from paraph.settings.verifier import Strictness
from paraph_verifier.file_scoring import score_file
from paraph_verifier.matching.enrollment import find_flaw
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.replay import is_replay
from paraph_verifier.profiles import prepare

__all__ = ["Match", "References"]

_REASONS = {Outcome.REJECT: Reason.MISMATCH, Outcome.UNCERTAIN: Reason.NEEDS_REVIEW}


class Match(NamedTuple):
    """A higher `score` is more genuine. `reason` says why it is not an accept."""

    outcome: Outcome
    score: float
    reason: Reason | None = None

    @property
    def accepted(self) -> bool:
        return self.outcome is Outcome.ACCEPT

    def __bool__(self) -> bool:
        return self.accepted


class References:
    """One person's signatures or scans. Those that could not be enrolled raise `Refused`."""

    def __init__(self, specimens: Iterable[Specimen], strictness: Strictness = "balanced") -> None:
        self._specimens, self._matcher = [*map(_checked, specimens)], _matcher(strictness)
        if not MIN_REFERENCES <= (count := len(self._specimens)) <= MAX_REFERENCES:
            reason = Reason.TOO_FEW if count < MIN_REFERENCES else Reason.TOO_MANY
            raise Refused(reason, f"give {MIN_REFERENCES} to {MAX_REFERENCES} references")
        if len({type(each) for each in self._specimens}) > 1:
            raise Refused(Reason.MIXED_KINDS, "give pen signatures or scans, but not both")
        if flaw := find_flaw(self._matcher, self._specimens, complete=True):
            raise Refused(flaw.reason, flaw.message, flaw.index)
        self._prepared = cache(partial(prepare, self._matcher, self._specimens))

    def compare(self, specimen: Specimen) -> Match:
        """It remembers nothing. A specimen that cannot be judged raises `InputError`."""
        scored = score_file(self._prepared(type(_checked(specimen))), specimen)
        outcome, score = scored.decision.outcome, float(scored.decision.score)
        if is_replay(scored.fingerprint, scored.known):
            return Match(Outcome.REJECT, score, Reason.REPLAY)
        return Match(outcome, score, _REASONS.get(outcome))


def _checked(specimen: Specimen) -> Specimen:
    if not isinstance(specimen, Specimen):
        raise TypeError("give a Signature or a Scan; paraph.formats.read_specimen reads a file")
    return specimen


@cache
def _matcher(strictness: Strictness) -> Matcher:
    if strictness not in get_args(Strictness):
        raise InputError(f"the strictness is one of {', '.join(get_args(Strictness))}")
    return Matcher(strictness=strictness)
