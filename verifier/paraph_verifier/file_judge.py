"""Verifying a signature or a scan that comes from a file."""

from msgspec.structs import replace

from paraph.client import Refused
from paraph.errors import InputError
from paraph.messages.client import Result
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.scan import Scan, Specimen
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.claims import Case, Claimant
from paraph_verifier.judge import Judge
from paraph_verifier.matching.matcher import Decision
from paraph_verifier.matching.replay import fingerprint, is_replay
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.policy.weighing import Verdict, weigh
from paraph_verifier.profiles import Version
from paraph_verifier.store import people, reviews
from paraph_verifier.store.store import Store


class FileJudge:
    """Nobody learns anything before the outcome, so the count and the outcome commit together."""

    def __init__(self, store: Store, judge: Judge, settings: VerifierSettings) -> None:
        self._store = store
        self._judge = judge
        self._settings = settings

    def decide(self, case: Case, probe: Specimen) -> Result:
        with self._store.reading() as transaction:
            claimant = Claimant(transaction, case, self._settings.lockout)
            refusal, person = claimant.refusal(), claimant.person
            profile = (
                self._judge.profiles.load(transaction, person) if person and not refusal else None
            )
        if profile is None:
            return self._judge.close(case, refusal or Result.of(Reason.UNKNOWN_ID))
        try:
            references, known = profile.prepared(type(probe))
            pipeline = references.pipeline
            decision = pipeline.decide(references, pipeline.probe_features(probe))
            own = fingerprint(probe)
        except InputError as error:
            self._judge.close(case, Result.of(Reason.UNUSABLE, str(error)))
            raise Refused(Reason.UNUSABLE, str(error)) from None
        with self._store.writing() as transaction:
            claimant = Claimant(transaction, case, self._settings.lockout)
            result, person = claimant.refusal(), claimant.person
            if result or not person or Version.of(person).references != profile.version.references:
                result = result or Result.of(Reason.PROFILE_CHANGED)
                return self._judge.recorder.record(transaction, case, claimant, result)
            outcome = _outcome(probe, decision, claimant.failures, pipeline.thresholds.accept)
            if is_replay(own, [*known, *people.read_fingerprints(transaction, person)]):
                result = Result.of(Reason.REPLAY)
            elif outcome is Outcome.ACCEPT:
                result = Result(Outcome.ACCEPT)
                person.lockout = Lockout()
                people.add_fingerprints(transaction, person, [own])
                people.save(transaction, person)
            elif outcome is Outcome.UNCERTAIN and isinstance(probe, Scan):
                days = self._settings.review_days
                queued = reviews.add(transaction, person.user, probe, decision.score, days)
                result = Result.of(Reason.NEEDS_REVIEW if queued else Reason.REVIEW_QUEUE_FULL)
            else:
                result = Result.of(Reason.MISMATCH)
            if result.outcome is Outcome.REJECT:
                claimant.count()
                result = claimant.with_tries_left(result)
            result = replace(result, score=float(decision.score))
            return self._judge.recorder.record(transaction, case, claimant, result)


def _outcome(probe: Specimen, decision: Decision, failures: int, pass_mark: float) -> Outcome:
    if isinstance(probe, Scan):
        return decision.outcome
    passes = weigh([decision.score], failures, pass_mark) is Verdict.ACCEPT
    return Outcome.ACCEPT if passes else Outcome.REJECT
