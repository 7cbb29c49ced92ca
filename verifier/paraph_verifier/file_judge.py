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
from paraph_verifier.file_scoring import ScoredFile, score_file
from paraph_verifier.judge import Judge
from paraph_verifier.matching.replay import is_replay
from paraph_verifier.policy.weighing import Verdict, needed_score, weigh
from paraph_verifier.store import audit, people, reviews
from paraph_verifier.store.people import Person
from paraph_verifier.store.records import Transaction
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
            refusal, profile = claimant.refusal(), None
            if claimant.person and not refusal:
                profile = self._judge.profiles.load(transaction, claimant.person)
        if profile is None:
            return self._judge.close(case, refusal or Result.of(Reason.UNKNOWN_ID))
        try:
            scored = score_file(profile.prepared(type(probe)), probe)
        except InputError as error:
            result = self._judge.close(case, Result.of(Reason.UNUSABLE, str(error)))
            if case.sale:
                return result
            raise Refused(Reason.UNUSABLE, str(error)) from None
        with self._store.writing() as transaction:
            # Asked again under the lock, for a parallel request may have used up the last try.
            claimant = Claimant(transaction, case, self._settings.lockout)
            person = claimant.person
            if refusal := claimant.refusal():
                result = refusal
            elif not person or not claimant.has_references(profile.version):
                result = Result.of(Reason.PROFILE_CHANGED)
            else:
                failures = 0 if isinstance(probe, Scan) else claimant.failures
                case = replace(case, pass_mark=needed_score((), failures, scored.pass_mark))
                result = self._apply(transaction, case, claimant, person, scored)
                result = replace(result, score=float(scored.decision.score), place=scored.place)
                if result.outcome is Outcome.REJECT and not _is_sent_again(
                    transaction, case, person, result
                ):
                    claimant.count_try()
                    result = claimant.with_tries_left(result)
            return self._judge.recorder.record(
                transaction, case, claimant.pseudonym, result, [probe]
            )

    def _apply(
        self,
        transaction: Transaction,
        case: Case,
        claimant: Claimant,
        person: Person,
        scored: ScoredFile,
    ) -> Result:
        probe, decision, own = scored.probe, scored.decision, scored.fingerprint
        if is_replay(own, [*scored.known, *people.read_fingerprints(transaction, person)]):
            return Result.of(Reason.REPLAY)
        if isinstance(probe, Scan):
            for name, waiting in reviews.fingerprints(transaction, person.user).items():
                if is_replay(own, [waiting]):
                    return Result.of(Reason.NEEDS_REVIEW, review=name)
            if decision.outcome is Outcome.UNCERTAIN:
                about = (decision.score, self._settings.review_days, case.reference, own)
                queued = reviews.add(transaction, person.user, probe, *about, scored.pass_mark)
                reason = Reason.NEEDS_REVIEW if queued else Reason.REVIEW_QUEUE_FULL
                return Result.of(reason, review=queued)
            passes = decision.outcome is Outcome.ACCEPT
        else:
            passes = weigh([decision.score], claimant.failures, scored.pass_mark) is Verdict.ACCEPT
        if not passes:
            return Result.of(Reason.MISMATCH)
        people.add_fingerprints(transaction, person, [own])
        claimant.clear_count()
        return Result(Outcome.ACCEPT)


def _is_sent_again(transaction: Transaction, case: Case, person: Person, result: Result) -> bool:
    """Checking a folder a second time is no new try for any file in it."""
    is_copy = result.reason is Reason.REPLAY
    if case.reference is None:
        return is_copy and case.is_scan
    scores = audit.scores_under(transaction, person.pseudonym, case.reference)
    return result.score in scores or (is_copy and (case.is_scan or bool(scores)))
