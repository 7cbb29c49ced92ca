"""Enrollment: which references may go into a profile, and storing them."""

from collections.abc import Sequence
from typing import NamedTuple

from paraph.client import Refused
from paraph.messages.admin import MAX_REFERENCES, MIN_REFERENCES, DatedConsent, Enroll, User
from paraph.names import check_new_name
from paraph.reasons import Reason
from paraph.scan import Specimen
from paraph.settings.verifier import VerifierSettings
from paraph.signature import Signature
from paraph_verifier.matching.enrollment import Flaw, find_flaw
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.replay import fingerprint
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.roster import describe, expire_person, not_enrolled, record_expiry
from paraph_verifier.store import audit, people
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
            drops_ink = request.mode != "add" and people.has_references(transaction, request.user)
            person = self.write(transaction, application, new, pad)
            user = describe(transaction, person, self._settings)
        if drops_ink:
            self._store.database.scrub()
        return user

    def write(
        self,
        transaction: Transaction,
        application: Application,
        new: Sequence[Specimen],
        pad: str | None,
    ) -> Person:
        request = application.request
        person = _current(transaction, request)
        if _version(person) != application.version:
            raise Refused(Reason.PROFILE_CHANGED)
        if person is None and people.exists(transaction, request.user):
            person = expire_person(transaction, request.user, application.actor)
        person = person or people.create(transaction, request.user)
        if person.is_enrolled:
            _change_references(transaction, person, request, new)
        else:
            people.give_first_consent(transaction, person, request.consent)
            people.set_references(transaction, person, new)
        by_default = None if person.expiry or request.mode == "add" else self._settings.profile_days
        if days := request.expires_in_days or by_default:
            person.expiry = transaction.moment.expiry_after(days)
        people.amend(transaction, person)
        entry = audit.Entry("enroll", person.pseudonym, "done", request.mode)
        audit.append(transaction, entry._replace(pad=pad, actor=application.actor))
        if request.mode == "add" and days:
            record_expiry(transaction, person, days, application.actor)
        return person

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
    """Each write of references gives them a new name."""
    if person is None or not person.is_enrolled:
        return None
    return person.parts.get(people.REFERENCES.name, person.pseudonym)


def _current(transaction: Transaction, request: Enroll) -> Person | None:
    """The profile that the request changes. An expired one belongs to the id's former holder."""
    user, person = request.user, people.find(transaction, request.user)
    has_expired = person is not None and people.has_expired(transaction, person)
    if request.mode == "new":
        if person and not has_expired:
            if not person.is_enrolled:
                return person
            advice = "pass --add to add references, or --replace to start again"
            raise Refused(Reason.ALREADY_ENROLLED, f"{user} is enrolled already; {advice}")
        check_new_name(user, "an id")
        return None
    if has_expired:
        advice = "enroll the id as a new one, or first extend it with `paraph users expiry`"
        raise Refused(Reason.NOT_ENROLLED, f"the profile of {user} has expired; {advice}")
    if person is None or not person.is_enrolled:
        raise not_enrolled(user)
    return person


def _change_references(
    transaction: Transaction, person: Person, request: Enroll, new: Sequence[Specimen]
) -> None:
    """Replacing touches only the references of the same kind, and mends a damaged profile."""
    consent = DatedConsent(transaction.now, request.consent, request.mode)
    person.consents = (*people.consents(person), consent)
    if request.mode == "replace":
        people.drop_damaged_parts(transaction, person)
    kept = people.read_part(transaction, person, people.REFERENCES)
    if request.mode == "replace":
        kind = type(new[0])
        dropped = [item for item in kept if isinstance(item, kind)]
        kept = tuple(item for item in kept if not isinstance(item, kind))
        # A copy of a former reference must stay a replay.
        people.add_fingerprints(transaction, person, [*map(fingerprint, dropped)])
        if kind is Signature:
            people.set_refreshed(transaction, person, ())
        person.enrolled_at, person.consent = consent.time, consent.note
        person.set_lockout(Lockout(), scan=kind is not Signature)
    people.set_references(transaction, person, [*kept, *new])
