"""From a claim and a signature to an outcome that is on record before anyone hears it."""

import base64
import math
import os
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from paraph.errors import InputError
from paraph.formats.svg import to_svg
from paraph.messages.client import Result
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.receipts import Statement, picture_digest, sign_receipt
from paraph.scan import Scan, Specimen
from paraph.settings.verifier import VerifierSettings
from paraph.signature import Signature
from paraph_verifier.matching.matcher import Decision, Matcher, practice_signatures
from paraph_verifier.matching.refresh import refresh
from paraph_verifier.matching.replay import fingerprint, is_replay
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.profiles import Profile, Profiles, Version
from paraph_verifier.store import audit, people, reviews
from paraph_verifier.store.people import Person
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store

_MISMATCHED = Result.of(Reason.MISMATCH)
_REPLAYED = Result.of(Reason.REPLAY)
_CHANGED = Result.of(Reason.PROFILE_CHANGED)


class Case(NamedTuple):
    """One attempt. Without `at_pad` the signature comes from a file."""

    user: str
    actor: str
    at_pad: bool
    pad: str | None = None
    reference: str | None = None
    picture: bool = False


class Evidence(NamedTuple):
    """The work on a probe that can be done before the store is locked."""

    probe: Specimen
    decision: Decision
    fingerprint: bytes
    reference_fingerprints: list[bytes]
    refreshed: tuple[Signature, ...] | None


class _Rehearsed(Exception):
    """Rolls a transaction back."""


class Judge:
    def __init__(self, store: Store, matcher: Matcher, settings: VerifierSettings) -> None:
        self._store = store
        self._matcher = matcher
        self._settings = settings
        self.profiles = Profiles(matcher)
        with store.reading() as transaction:
            seed = transaction.secret_for("receipts")
        self._receipt_key = Ed25519PrivateKey.from_private_bytes(seed)
        public_key = self._receipt_key.public_key().public_bytes_raw()
        self.receipt_key = base64.b64encode(public_key).decode()

    def rehearse(self) -> None:
        """Go through an accept and take it all back, so that the first real one is as quick."""
        *references, probe = practice_signatures()
        case = Case(os.urandom(16).hex(), "rehearsal", at_pad=True, reference="")
        with suppress(_Rehearsed), self._store.writing() as transaction:
            person = people.create(transaction, case.user, "")
            people.set_references(transaction, person, references)
            people.add_fingerprints(transaction, person, [b""])
            evidence = self._examine(case, Profile(transaction, person, self._matcher), probe)
            decision = evidence.decision._replace(outcome=Outcome.ACCEPT)
            evidence = evidence._replace(decision=decision, reference_fingerprints=[])
            result = self._settle(transaction, person, evidence)
            people.save(transaction, person)
            self._record(transaction, case, person, result)
            raise _Rehearsed

    def admit(self, case: Case) -> Profile | Result:
        """The profile to score against, or else why not, which is yet to be recorded."""
        with self._store.reading() as transaction:
            standing = self._standing(transaction, case)
            if isinstance(standing, Person):
                return self.profiles.load(transaction, standing)
        return standing

    def close(self, case: Case, result: Result) -> Result:
        """Record an attempt that ends with no decision, and so is no failure."""
        with self._store.writing() as transaction:
            return self._record(transaction, case, people.find(transaction, case.user), result)

    def decide(self, case: Case, profile: Profile, probe: Specimen) -> Result:
        try:
            evidence = self._examine(case, profile, probe)
        except InputError as error:
            return self.close(case, Result.of(Reason.UNUSABLE, str(error)))
        with self._store.writing() as transaction:
            # Asked again under the lock, for a parallel attempt may have used up the last try.
            person = self._standing(transaction, case)
            if isinstance(person, Result):
                return self._record(transaction, case, people.find(transaction, case.user), person)
            if Version.of(person).references != profile.version.references:
                return self._record(transaction, case, person, _CHANGED)
            if Version.of(person) != profile.version:
                evidence = evidence._replace(refreshed=None)
            result = self._settle(transaction, person, evidence)
            people.save(transaction, person)
            if case.picture and result.accepted and isinstance(probe, Signature):
                result = replace(result, picture_svg=to_svg(probe))
            return self._record(transaction, case, person, result)

    def forgive(self, case: Case) -> None:
        """Take back the failure of a signature that the pad cut short."""
        with self._store.writing() as transaction:
            person = people.find(transaction, case.user)
            if person and person.lockout.failures:
                # The try was admitted, so any delay before it had run out.
                person.lockout = Lockout(person.lockout.failures - 1, -math.inf)
                people.save(transaction, person)
                entry = audit.Entry("forgive", person.pseudonym, reason="cut-short")
                audit.append(transaction, entry._replace(pad=case.pad, actor=case.actor))

    def _standing(self, transaction: Transaction, case: Case) -> Person | Result:
        person = people.find(transaction, case.user)
        if person is None:
            return Result.of(Reason.UNKNOWN_ID)
        if people.has_expired(transaction, person):
            return Result.of(Reason.EXPIRED)
        if case.at_pad and not person.pen_references:
            return Result.of(Reason.SCANS_ONLY)
        return person.lockout.bar(self._settings.lockout, transaction.clock_s) or person

    def _examine(self, case: Case, profile: Profile, probe: Specimen) -> Evidence:
        references, fingerprints = profile.prepared(type(probe))
        decision = self._matcher.decide(references, probe)
        refreshed = None
        may_refresh = case.at_pad and self._settings.refresh and decision.outcome is Outcome.ACCEPT
        if may_refresh and isinstance(probe, Signature):
            refreshed = refresh(references, profile.anchors, profile.refreshed, probe, decision)
        return Evidence(probe, decision, fingerprint(probe), fingerprints, refreshed)

    def _settle(self, transaction: Transaction, person: Person, evidence: Evidence) -> Result:
        decision = evidence.decision
        earlier = people.read_fingerprints(transaction, person)
        if is_replay(evidence.fingerprint, [*evidence.reference_fingerprints, *earlier]):
            result = self._fail(transaction, person, _REPLAYED)
        elif decision.outcome is Outcome.ACCEPT:
            result = Result(Outcome.ACCEPT)
            person.lockout = Lockout()
            people.add_fingerprints(transaction, person, [evidence.fingerprint])
            if evidence.refreshed is not None:
                people.set_refreshed(transaction, person, evidence.refreshed)
        elif decision.outcome is Outcome.UNCERTAIN and isinstance(evidence.probe, Scan):
            days = self._settings.review_days
            queued = reviews.add(transaction, person.user, evidence.probe, decision.score, days)
            result = Result.of(Reason.NEEDS_REVIEW if queued else Reason.REVIEW_QUEUE_FULL)
        else:
            result = self._fail(transaction, person, _MISMATCHED)
        return replace(result, score=float(decision.score))

    def _fail(self, transaction: Transaction, person: Person, result: Result) -> Result:
        person.lockout = person.lockout.after_failure(transaction.clock_s)
        return person.lockout.annotate(result, self._settings.lockout, transaction.clock_s)

    def _record(
        self, transaction: Transaction, case: Case, person: Person | None, result: Result
    ) -> Result:
        entry = audit.Entry(
            "verify" if case.at_pad else "verify-file",
            person.pseudonym if person else None,
            result.outcome.value,
            result.reason,
            result.score,
            case.pad,
            case.actor,
            case.reference,
        )
        serial = audit.append(transaction, entry)
        if case.reference is None:
            return result
        time = datetime.fromtimestamp(transaction.now, UTC).isoformat(timespec="milliseconds")
        digest = picture_digest(result.picture_svg) if result.picture_svg else None
        statement = Statement(case.user, case.reference, time, result.outcome, serial, digest)
        return replace(result, receipt=sign_receipt(statement, self._receipt_key))
