"""Enrollment: which references may go into a profile, and storing them."""

from collections.abc import Sequence
from typing import NamedTuple

from paraph.client import Refused
from paraph.messages.admin import MAX_REFERENCES, MIN_REFERENCES, Enroll, User
from paraph.reasons import Reason
from paraph.scan import Specimen
from paraph.settings.verifier import VerifierSettings
from paraph.signature import Signature
from paraph_verifier.matching.enrollment import Flaw, find_flaw
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.replay import fingerprint
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.profiles import Version
from paraph_verifier.roster import describe, not_enrolled
from paraph_verifier.store import audit, people
from paraph_verifier.store.clock import Expiry
from paraph_verifier.store.people import Person
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store


class Application(NamedTuple):
    """A request that may go ahead. `kept` are the references of its kind that it adds to."""

    request: Enroll
    actor: str
    kept: list[Specimen]
    version: str | None


class Registrar:
    def __init__(self, store: Store, matcher: Matcher, settings: VerifierSettings) -> None:
        self._store = store
        self._matcher = matcher
        self._settings = settings

    def open(self, request: Enroll, actor: str) -> Application:
        """Refuse what can be refused before anyone has signed."""
        if not request.consent.strip():
            raise Refused(Reason.NO_CONSENT)
        kind, *others = {type(item) for item in request.specimens} or {Signature}
        if others:
            raise Refused(Reason.MIXED_KINDS)
        with self._store.reading() as transaction:
            person = _current(transaction, request)
            kept: list[Specimen] = []
            if person and request.mode == "add":
                stored = people.read_part(transaction, person, people.REFERENCES)
                kept = [item for item in stored if isinstance(item, kind)]
        total = len(kept) + (len(request.specimens) or request.count)
        if not MIN_REFERENCES <= total <= MAX_REFERENCES:
            raise Refused(
                Reason.TOO_FEW if total < MIN_REFERENCES else Reason.TOO_MANY,
                f"a profile holds {MIN_REFERENCES} to {MAX_REFERENCES} references of a kind, "
                f"and this would make {total}",
            )
        return Application(request, actor, kept, _version(person))

    def find_flaw(
        self, application: Application, new: Sequence[Specimen], *, complete: bool
    ) -> Flaw | None:
        """The flaw's index counts within `new`."""
        kept = len(application.kept)
        flaw = find_flaw(self._matcher, [*application.kept, *new], complete=complete, kept=kept)
        if flaw is None or flaw.index is None:
            return flaw
        return Flaw(flaw.reason, flaw.message, flaw.index - kept)

    def commit(self, application: Application, new: Sequence[Specimen], pad: str | None) -> User:
        request = application.request
        with self._store.writing() as transaction:
            person = _current(transaction, request)
            if _version(person) != application.version:
                raise Refused(Reason.PROFILE_CHANGED)
            replaces = person is not None and request.mode != "add"
            person = person or people.create(transaction, request.user, request.consent)
            stored = people.read_part(transaction, person, people.REFERENCES)
            if request.mode == "add":
                people.set_references(transaction, person, [*stored, *new])
            else:
                _start_afresh(transaction, person, stored, request.consent)
                people.set_references(transaction, person, new)
            if request.expires_in_days or request.mode != "add":
                days = request.expires_in_days or self._settings.profile_days
                now, clock_s = transaction.now, transaction.clock_s
                person.expiry = Expiry.after(days, now, clock_s) if days else None
            people.save(transaction, person)
            entry = audit.Entry("enroll", person.pseudonym, "done", request.mode)
            audit.append(transaction, entry._replace(pad=pad, actor=application.actor))
            user = describe(transaction, person, self._settings)
        if replaces:
            self._store.database.scrub()
        return user

    def record_refusal(self, user: str, actor: str, reason: Reason) -> None:
        with self._store.writing() as transaction:
            person = people.find(transaction, user)
            pseudonym = person.pseudonym if person else None
            entry = audit.Entry("enroll", pseudonym, "refused", reason, actor=actor)
            audit.append(transaction, entry)

    def record_capture(self, pad: str, actor: str) -> None:
        with self._store.writing() as transaction:
            audit.append(transaction, audit.Entry("capture", None, "done", pad=pad, actor=actor))


def _version(person: Person | None) -> str | None:
    return Version.of(person).references if person else None


def _current(transaction: Transaction, request: Enroll) -> Person | None:
    person = people.find(transaction, request.user)
    is_enrolled = person is not None and not people.has_expired(transaction, person)
    if request.mode == "new" and is_enrolled:
        advice = "pass --add to add references, or --replace to start again"
        raise Refused(Reason.ALREADY_ENROLLED, f"{request.user} is enrolled already; {advice}")
    if request.mode == "add" and not is_enrolled:
        raise not_enrolled(request.user)
    return person


def _start_afresh(
    transaction: Transaction, person: Person, stored: Sequence[Specimen], consent: str
) -> None:
    if stored:
        # A copy of a former reference must stay a replay.
        people.add_fingerprints(transaction, person, [*map(fingerprint, stored)])
    people.set_refreshed(transaction, person, ())
    person.enrolled_at, person.consent, person.lockout = transaction.now, consent, Lockout()
