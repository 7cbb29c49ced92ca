"""What an admin does with profiles and with the queue of uncertain scans."""

import math
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from paraph.client import Refused
from paraph.errors import Fault, InputError
from paraph.messages import admin as m
from paraph.messages.people import Details
from paraph.names import user_id
from paraph.reasons import Reason
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.admission import valid_pin
from paraph_verifier.directory import Listing, Today
from paraph_verifier.matching.replay import fingerprint, is_replay
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.store import audit, details, people, reviews, sales
from paraph_verifier.store.dates import check_date, confirm_date
from paraph_verifier.store.people import Person
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store


def not_enrolled(user: str) -> Refused:
    return Refused(Reason.NOT_ENROLLED, f"nobody is enrolled as {user}; see `paraph users list`")


def describe(transaction: Transaction, person: Person, settings: VerifierSettings) -> m.User:
    wait_s = person.lockout.wait_s(settings.lockout, transaction.clock_s)
    scans = person.lockout_for(scan=True)
    return m.User(
        user=person.user,
        pen_references=person.pen_references,
        scan_references=person.scan_references,
        refreshed_references=person.refreshed_references,
        enrolled_at=person.enrolled_at if person.is_enrolled else None,
        consent=person.consent,
        expires_at=transaction.moment.date_of(person.expiry) if person.expiry else None,
        failures=person.lockout.failures,
        locked=wait_s > 0,
        retry_after_s=wait_s if 0 < wait_s < math.inf else None,
        consents=people.consents(person),
        expired=people.has_expired(transaction, person),
        scan_failures=scans.failures,
        scans_locked=scans.wait_s(settings.lockout, transaction.clock_s) > 0,
        state=Today(transaction, settings.lockout).state(Listing.of(transaction, person)),
        details=person.details,
        pin_last_day=pin.last_day if (pin := valid_pin(transaction, person)) else None,
    )


def erase_person(transaction: Transaction, user: str, action: str, actor: str | None) -> None:
    for name in sales.of_person(transaction, user):
        sales.erase(transaction, name)
    pseudonym = people.erase(transaction, user)
    audit.append(transaction, audit.Entry(action, pseudonym, "done", actor=actor))


def expire_person(transaction: Transaction, user: str, actor: str | None) -> Person | None:
    """What an admin has said of them stays, or enrolling again would lift every limit."""
    former = people.find(transaction, user)
    erase_person(transaction, user, "expire", actor)
    if former is None or former.details == Details():
        return None
    person = people.create(transaction, user)
    details.change(transaction, person, former.details, None)
    people.save(transaction, person)
    audit.append(transaction, audit.Entry("change", person.pseudonym, "done", "kept", actor=actor))
    return person


def record_expiry(transaction: Transaction, person: Person, days: float | None, actor: str) -> None:
    span = f"{days:g} days" if days else "never"
    audit.append(
        transaction, audit.Entry("set-expiry", person.pseudonym, "done", span, actor=actor)
    )


class Roster:
    """`forget_ink` drops whatever the process holds in memory of anyone's references."""

    def __init__(
        self, store: Store, settings: VerifierSettings, forget_ink: Callable[[], None]
    ) -> None:
        self._store = store
        self._settings = settings
        self._forget_ink = forget_ink

    def list_users(self, request: m.ListUsers, actor: str) -> m.UserPage:
        with self._store.reading() as transaction:
            page = list(transaction.scan(people.PERSON, request.after, request.limit))
            listed = (p for _, p in page if p and (p.is_enrolled or request.everyone))
            users = tuple(describe(transaction, p, self._settings) for p in listed)
        after = page[-1][0] if len(page) == request.limit else None
        return m.UserPage(users, after)

    def show(self, request: m.ShowUser, actor: str) -> m.User:
        with self._store.reading() as transaction:
            return describe(transaction, require_person(transaction, request.user), self._settings)

    def unlock(self, request: m.Unlock, actor: str) -> m.User:
        with self._store.writing() as transaction:
            person = require_person(transaction, request.user)
            person.lockout = person.scan_lockout = Lockout()
            people.save(transaction, person)
            _record(transaction, "unlock", person, actor)
            return describe(transaction, person, self._settings)

    def set_expiry(self, request: m.SetExpiry, actor: str) -> m.User:
        with self._store.writing() as transaction:
            person, days = require_person(transaction, request.user), request.expires_in_days
            person.expiry = transaction.moment.expiry_after(days) if days else None
            people.amend(transaction, person)
            record_expiry(transaction, person, days, actor)
            return describe(transaction, person, self._settings)

    def check_date(self, request: m.CheckDate, actor: str) -> m.DateCheck:
        if request.confirmed is not None:
            with self._store.writing() as transaction:
                confirm_date(transaction, request.confirmed, actor)
        with self._store.reading() as transaction:
            return check_date(transaction)

    def export(self, request: m.Export, actor: str) -> m.Exported:
        with self._store.writing() as transaction:
            _record(transaction, "export", require_person(transaction, request.user), actor)
        with self._store.reading() as transaction:
            person = require_person(transaction, request.user)
            names = reviews.names_for(transaction, person.user)
            trail = replace(m.ReadAudit(), limit=self._settings.audit_records)
            return m.Exported(
                describe(transaction, person, self._settings),
                people.read_part(transaction, person, people.REFERENCES),
                people.read_part(transaction, person, people.REFRESHED),
                people.read_fingerprints(transaction, person),
                tuple(transaction.require(reviews.REVIEW_SCAN, name) for name in names),
                tuple(audit.read(transaction, trail, person.pseudonym)),
                tuple(sales.kept(transaction, sales.of_person(transaction, person.user))),
            )

    def erase(self, request: m.Erase, actor: str) -> m.Done:
        user = user_id(request.user)
        with self._store.writing() as transaction:
            if not (people.exists(transaction, user) or sales.of_person(transaction, user)):
                raise not_enrolled(user)
            erase_person(transaction, user, "erase", actor)
        self._forget_ink()
        if not any(self._store.database.scrub() for _ in range(10)):
            raise Fault(
                "the profile is erased, but a long read such as a backup keeps old pages in the "
                "journal; the verifier wipes them within a minute of its end"
            )
        return m.Done()

    def read_audit(self, request: m.ReadAudit, actor: str) -> m.AuditPage:
        with self._store.reading() as transaction:
            person = None if request.user is None else require_person(transaction, request.user)
            pseudonym = person.pseudonym if person else None
            return m.AuditPage(tuple(audit.read(transaction, request, pseudonym)))

    def check_audit(self, request: m.CheckAudit, actor: str) -> m.AuditCheck:
        with self._store.reading() as transaction:
            return audit.check(transaction, request.earlier_head)

    def list_reviews(self, request: m.ListReviews, actor: str) -> m.Reviews:
        with self._store.reading() as transaction:
            return m.Reviews(tuple(reviews.waiting(transaction)))

    def show_review(self, request: m.ShowReview, actor: str) -> m.Review:
        with self._store.writing() as transaction:
            info = _review(transaction, request.review)
            person = require_person(transaction, info.user)
            _record(transaction, "show-review", person, actor, scan=info)
            scan = transaction.require(reviews.REVIEW_SCAN, info.review)
            return m.Review(info, scan, people.read_part(transaction, person, people.REFERENCES))

    def close_review(self, request: m.CloseReview, actor: str) -> m.Done:
        with self._store.writing() as transaction:
            info = _review(transaction, request.review)
            person = require_person(transaction, info.user)
            if request.verdict != "discard":
                _remember_scan(transaction, person, info.review, request.verdict)
            if request.verdict == "reject":
                lockout = person.lockout_for(scan=True).after_failure(transaction.clock_s)
                person.set_lockout(lockout, scan=True)
            people.save(transaction, person)
            reviews.remove(transaction, info.review)
            _record(transaction, "review", person, actor, request.verdict, info)
        self._store.database.scrub()
        return m.Done()


def require_person(transaction: Transaction, user: str) -> Person:
    if (person := people.find(transaction, user_id(user))) is None:
        raise not_enrolled(user)
    return person


def _review(transaction: Transaction, name: str) -> m.ReviewInfo:
    if (info := reviews.find(transaction, name)) is None:
        raise Refused(Reason.NO_REVIEW)
    return info


def _remember_scan(transaction: Transaction, person: Person, review: str, verdict: str) -> None:
    """So that it is neither queued nor accepted again."""
    own = transaction.require(reviews.REVIEW, review).fingerprint
    with suppress(InputError):  # an earlier release may have queued what holds no signature
        own = own or fingerprint(transaction.require(reviews.REVIEW_SCAN, review))
    if verdict == "accept" and is_replay(own, people.read_fingerprints(transaction, person)):
        raise Refused(Reason.REPLAY, "a copy of this scan has been decided already; discard it")
    people.add_fingerprints(transaction, person, [own] if own else [])


def _record(
    transaction: Transaction,
    action: str,
    person: Person,
    actor: str,
    outcome: str = "done",
    scan: m.ReviewInfo | None = None,
) -> None:
    name = (scan.reference or scan.review) if scan else None
    entry = audit.Entry(action, person.pseudonym, outcome, actor=actor, reference=name)
    audit.append(transaction, entry)
