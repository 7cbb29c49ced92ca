"""Whom a claim names in the store."""

from typing import NamedTuple

import msgspec

from paraph.messages.client import Result
from paraph.messages.sales import Sale, new_attempt_name
from paraph.reasons import Reason
from paraph.receipts import InkSource
from paraph.settings.verifier import LockoutSettings
from paraph_verifier import admission
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.profiles import Version
from paraph_verifier.store import decoys, details, people
from paraph_verifier.store.people import Person
from paraph_verifier.store.records import Transaction


class OpenSale(NamedTuple):
    """`key_name` is that of a till's key. `pseudonym` is of whoever had the id at the start."""

    name: str  # in the store
    sale: Sale
    till: str | None
    page_open: bool
    key_name: str | None
    pseudonym: str | None


class Badge(NamedTuple):
    """A door that still has a list of its own admits only the id that it is `listed_as`."""

    number: str
    has_list: bool
    listed_as: str | None

    def holder(self, transaction: Transaction) -> admission.Holder | None:
        if self.has_list and not self.listed_as:
            return None
        return admission.holder(transaction, self.number, self.listed_as)


class Case(msgspec.Struct, frozen=True):
    """One request for a signature. `claimed` is the id as it was spelled, for the receipt."""

    user: str
    claimed: str | None
    actor: str
    ink_from: InkSource
    pad: str | None = None
    reference: str | None = None
    picture: bool = False
    conceal: bool = False
    is_scan: bool = False
    sale: OpenSale | None = None
    badge: Badge | None = None
    pass_mark: float | None = None  # for the latest score
    attempt: str = msgspec.field(default_factory=new_attempt_name)

    @property
    def at_pad(self) -> bool:
        return self.ink_from in ("pad", "screen")

    @property
    def keeps_ink(self) -> bool:
        return self.picture or bool(self.sale and self.sale.sale.keep_days)


class Claimant:
    """What one transaction holds under the claimed id.

    Where nobody can be verified under it, `absence` says why, and `person` is None.
    """

    def __init__(self, transaction: Transaction, case: Case, rules: LockoutSettings) -> None:
        self._transaction, self._rules = transaction, rules
        found = people.find(transaction, case.user)
        self.pseudonym = found.pseudonym if found else None
        self.holder = case.badge.holder(transaction) if case.badge else None
        self.absence = _bar(transaction, case, found, self.holder)
        if case.badge and self.absence is Reason.UNKNOWN_BADGE:
            self._name_former_holder(case.badge)
        self.pin = (
            admission.valid_pin(transaction, found) if case.badge and not self.absence else None
        )
        if found and not self.absence:
            self.absence = _lack(case, found)
        self.person = None if self.absence else found
        # Read for a known id too, which would otherwise be answered sooner.
        self.decoy = decoys.find(transaction, case.user) if case.conceal else None
        self._is_scan = case.is_scan
        self._counted = found if self.person or self.pin else None
        self._lockout = self.decoy.lockout if self.decoy else None
        if self._counted:
            self._lockout = self._counted.lockout_for(scan=case.is_scan)

    def _name_former_holder(self, badge: Badge) -> None:
        """Only in the trail, so that their page at the desk shows who tried the old badge when."""
        transaction = self._transaction
        former = details.former_holder(transaction, badge.number)
        if former and details.is_withdrawn(transaction, badge.number):
            self.absence, self.pseudonym = Reason.WITHDRAWN_BADGE, former.pseudonym

    @property
    def failures(self) -> int:
        return self._lockout.failures if self._lockout else 0

    def refusal(self) -> Result | None:
        """The answer, if no signature may be judged now."""
        if self._lockout is None:
            return Result.of(self.absence or Reason.UNKNOWN_ID)
        return self._lockout.bar(self._rules, self._transaction.clock_s)

    def has_references(self, version: Version) -> bool:
        return bool(self.person and Version.of(self.person).references == version.references)

    def count_try(self) -> None:
        self._fail(tries=1)

    def restart_wait(self) -> None:
        self._fail(tries=0)

    def _fail(self, tries: int) -> None:
        if self._lockout is None:
            return
        self._save(self._lockout.after_failure(self._transaction.clock_s, tries))

    def clear_count(self) -> None:
        """This saves the person too."""
        self._save(Lockout())

    def _save(self, lockout: Lockout) -> None:
        self._lockout = lockout
        if self._counted:
            self._counted.set_lockout(lockout, scan=self._is_scan)
            people.save(self._transaction, self._counted)
        elif self.decoy:
            self.decoy.lockout = lockout
            decoys.save(self._transaction, self.decoy)

    def named(self, result: Result) -> Result:
        """The terminal learns who holds a badge only when it has to tell someone."""
        if self.holder is None or not (result.accepted or result.tries_left == 0):
            return result
        name = self.holder.name if result.accepted else ""
        return msgspec.structs.replace(result, user=self.holder.user, name=name or None)

    def with_tries_left(self, result: Result) -> Result:
        if self._lockout is None:
            return result
        return self._lockout.annotate(result, self._rules, self._transaction.clock_s)


def _bar(
    transaction: Transaction, case: Case, found: Person | None, holder: admission.Holder | None
) -> Reason | None:
    """Why neither a signature nor a PIN lets this claim through."""
    if case.badge and not (holder and holder.user == case.user):
        return Reason.UNKNOWN_BADGE
    if found is None:
        return Reason.UNKNOWN_ID
    if people.has_expired(transaction, found):
        return Reason.EXPIRED
    if case.ink_from == "file":  # an admin may check the cheque of someone who has left
        return None
    by_badge = case.badge is not None and not case.badge.has_list
    return admission.bar(transaction, found, case.pad, by_badge=by_badge)


def _lack(case: Case, person: Person) -> Reason | None:
    """Why there is nothing to compare a signature with."""
    if not person.is_enrolled:
        return Reason.UNKNOWN_ID
    if case.ink_from == "scan" and not person.scan_references:
        return Reason.PEN_ONLY  # or a photograph of the slip would pass for the pen
    return Reason.SCANS_ONLY if case.at_pad and not person.pen_references else None
