"""The steps of an attempt that need the store. What each changes is on disk when it returns."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from paraph.messages.client import Result
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.settings.verifier import VerifierSettings
from paraph_verifier import admission
from paraph_verifier.claims import Badge, Case, Claimant
from paraph_verifier.evidence import DecoyExaminer, Evidence, Examiner, ProfileExaminer
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.replay import is_replay
from paraph_verifier.profiles import Profiles, Version
from paraph_verifier.recorder import Recorder, entry_for
from paraph_verifier.store import audit, open_tries, people
from paraph_verifier.store.people import Person, Pin
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store


class Counted(NamedTuple):
    failures: int  # since the last accept, with this try
    is_last: bool  # a wait or the lock follows it


class Judge:
    def __init__(self, store: Store, matcher: Matcher, settings: VerifierSettings) -> None:
        self._store = store
        self._matcher = matcher
        self._settings = settings
        self.profiles = Profiles(matcher)
        self.recorder = Recorder(store, settings.audit_days)

    def holder_of(self, badge: Badge) -> str:
        """For a badge that nobody holds, a name under which to count that no id can be."""
        with self._store.reading() as transaction:
            holder = badge.holder(transaction)
        return holder.user if holder else f"\0badge {badge.number}"

    def refusal(self, case: Case) -> Result | None:
        """Why the pad is not to be armed, which is yet to be recorded."""
        with self._store.reading() as transaction:
            return self._claimant(transaction, case).refusal()

    def examiner(self, case: Case) -> Examiner:
        """The slow part, which runs while the person signs."""
        with self._store.reading() as transaction:
            claimant = self._claimant(transaction, case)
            if not (person := claimant.person):
                return DecoyExaminer(self._matcher, claimant.decoy.pace if claimant.decoy else 0)
            profile = self.profiles.load(transaction, person)
            memory = people.read_fingerprints(transaction, person)
        return ProfileExaminer(profile, memory, refreshes=self._settings.refresh)

    def count_try(self, case: Case) -> Counted | Result:
        """Nothing takes it back but an accept. A parallel attempt may have had the last one."""
        with self._store.writing() as transaction:
            claimant = self._claimant(transaction, case)
            if refusal := claimant.refusal():
                return refusal
            claimant.count_try()
            lost = entry_for("try", case, claimant.pseudonym, Result.of(Reason.VERIFIER_LOST))
            open_tries.add(transaction, case.attempt, lost)
            return Counted(claimant.failures, claimant.refusal() is not None)

    def record_try(self, case: Case, result: Result) -> None:
        """A signature that was judged and did not end the attempt."""
        with self._store.writing() as transaction:
            claimant = self._claimant(transaction, case)
            audit.append(transaction, entry_for("try", case, claimant.pseudonym, result))
            open_tries.remove(transaction, case.attempt)

    def close(self, case: Case, result: Result, *, counted: bool = False) -> Result:
        """Record any outcome but an accept. `counted`: the attempt has cost a try."""
        with self._store.writing() as transaction:
            claimant = self._claimant(transaction, case)
            if result.outcome is Outcome.REJECT:
                claimant.restart_wait()
                if claimant.absence and not (claimant.pin and result.reason is Reason.WRONG_PIN):
                    result = Result.of(claimant.absence)
            if counted and result.outcome is not Outcome.LOCKED:
                result = claimant.with_tries_left(result)
            return self._record(transaction, case, claimant, result)

    def accept(
        self, case: Case, examiner: Examiner, weighed: Sequence[Evidence], fresh_until: float
    ) -> Result:
        """Accept on the last of `weighed`, if all still holds now that the store is locked."""
        assert isinstance(examiner, ProfileExaminer)
        last = weighed[-1]
        with self._store.writing() as transaction:
            claimant = self._claimant(transaction, case)
            person = claimant.person
            if person is None:
                result = Result.of(claimant.absence or Reason.UNKNOWN_ID)
            elif not claimant.has_references(examiner.version):
                result = Result.of(Reason.PROFILE_CHANGED)
            elif examiner.copies_a_newer(weighed, people.read_fingerprints(transaction, person)):
                result = claimant.with_tries_left(Result.of(Reason.REPLAY))
            elif time.monotonic() > fresh_until:
                result = Result.of(Reason.LATE)
            else:
                result = Result(Outcome.ACCEPT)
                people.add_fingerprints(transaction, person, [each.fingerprint for each in weighed])
                _refresh(transaction, person, examiner, last)
                claimant.clear_count()
            result = replace(result, score=last.score)
            result = self._record(transaction, case, claimant, result, weighed)
        return self._if_fresh(case, result, fresh_until)

    def check_pin(self, case: Case, digits: str, fresh_until: float) -> Result:
        """The try has been counted. The profile and the replay memory are left alone."""
        with self._store.reading() as transaction:
            pin = self._claimant(transaction, case).pin
        if admission.pin_matches(pin, digits) and (result := self._accept_pin(case, pin)):
            return self._if_fresh(case, result, fresh_until)
        return self.close(case, Result.of(Reason.WRONG_PIN), counted=True)

    def _accept_pin(self, case: Case, pin: Pin | None) -> Result | None:
        """None if it has ended or changed while it was being checked."""
        with self._store.writing() as transaction:
            claimant = self._claimant(transaction, case)
            if claimant.pin != pin:
                return None
            claimant.clear_count()
            return self._record(transaction, case, claimant, Result.of(Reason.PIN))

    def _if_fresh(self, case: Case, result: Result, fresh_until: float) -> Result:
        if result.accepted and time.monotonic() > fresh_until:
            # The commit itself stalled. Nobody is let in, and the trail must say so.
            return self.close(case, Result.of(Reason.LATE))
        return result

    def keep_whole(self, case: Case, examiner: Examiner, look: Evidence, whole: Evidence) -> None:
        """The completed signature takes the place of the ink that a look accepted."""
        assert isinstance(examiner, ProfileExaminer)
        if whole.fingerprint == look.fingerprint and whole.refreshed is None:
            return
        # With too much scribbled on, the whole would no longer show up a copy of what was accepted.
        stands_for_look = is_replay(look.fingerprint, [whole.fingerprint])
        with self._store.writing() as transaction:
            claimant = self._claimant(transaction, case)
            if (person := claimant.person) and claimant.has_references(examiner.version):
                replacing = look.fingerprint if stands_for_look else None
                people.add_fingerprints(transaction, person, [whole.fingerprint], replacing)
                _refresh(transaction, person, examiner, whole)
                people.save(transaction, person)

    def _record(
        self,
        transaction: Transaction,
        case: Case,
        claimant: Claimant,
        result: Result,
        weighed: Sequence[Evidence] = (),
    ) -> Result:
        inks = [each.ink for each in weighed]
        return claimant.named(
            self.recorder.record(transaction, case, claimant.pseudonym, result, inks)
        )

    def _claimant(self, transaction: Transaction, case: Case) -> Claimant:
        return Claimant(transaction, case, self._settings.lockout)


def _refresh(
    transaction: Transaction, person: Person, examiner: ProfileExaminer, evidence: Evidence
) -> None:
    if evidence.refreshed is not None and Version.of(person) == examiner.version:
        people.set_refreshed(transaction, person, evidence.refreshed)
