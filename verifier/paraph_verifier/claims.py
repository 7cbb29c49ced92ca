"""Whom a claim names in the store, and the record of its outcome."""

import base64
from datetime import UTC, datetime
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from paraph.messages.client import Result
from paraph.reasons import Reason
from paraph.receipts import Statement, picture_digest, sign_receipt
from paraph.settings.verifier import LockoutSettings
from paraph_verifier.store import audit, decoys, people
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store


class Case(NamedTuple):
    """One request to verify. `claimed` is the id as the caller spelled it, for the receipt."""

    user: str
    claimed: str
    actor: str
    at_pad: bool
    pad: str | None = None
    reference: str | None = None
    picture: bool = False
    conceal: bool = False
    is_scan: bool = False


class Claimant:
    """What one transaction holds under the claimed id.

    Where nobody can be verified under it, `absence` says why, and `person` is None.
    """

    def __init__(self, transaction: Transaction, case: Case, rules: LockoutSettings) -> None:
        self._transaction, self._rules = transaction, rules
        found = people.find(transaction, case.user)
        self.pseudonym = found.pseudonym if found else None
        self.absence: Reason | None = None
        if found is None:
            self.absence = Reason.UNKNOWN_ID
        elif people.has_expired(transaction, found):
            self.absence = Reason.EXPIRED
        elif case.at_pad and not found.pen_references:
            self.absence = Reason.SCANS_ONLY
        self.person = None if self.absence else found
        # Read for a known id too, which would otherwise be answered sooner.
        self.decoy = decoys.find(transaction, case.user) if case.conceal else None
        self._is_scan = case.is_scan
        self._lockout = self.decoy.lockout if self.decoy else None
        if self.person:
            self._lockout = self.person.lockout_for(scan=case.is_scan)

    @property
    def failures(self) -> int:
        return self._lockout.failures if self._lockout else 0

    def refusal(self) -> Result | None:
        """The answer, if no signature may be judged now."""
        if self._lockout is None:
            return Result.of(self.absence or Reason.UNKNOWN_ID)
        return self._lockout.bar(self._rules, self._transaction.clock_s)

    def count(self, tries: int = 1) -> None:
        """Any wait starts now."""
        if self._lockout is None:
            return
        self._lockout = self._lockout.after_failure(self._transaction.clock_s, tries)
        if self.person:
            self.person.set_lockout(self._lockout, scan=self._is_scan)
            people.save(self._transaction, self.person)
        elif self.decoy:
            self.decoy.lockout = self._lockout
            decoys.save(self._transaction, self.decoy)

    def with_tries_left(self, result: Result) -> Result:
        if self._lockout is None:
            return result
        return self._lockout.annotate(result, self._rules, self._transaction.clock_s)


class Recorder:
    """Puts outcomes into the audit trail, and signs receipts for them."""

    def __init__(self, store: Store) -> None:
        with store.reading() as transaction:
            self._key = Ed25519PrivateKey.from_private_bytes(transaction.secret_for("receipts"))
        self.public_key = base64.b64encode(self._key.public_key().public_bytes_raw()).decode()

    def record(
        self, transaction: Transaction, case: Case, claimant: Claimant, result: Result
    ) -> Result:
        action = "verify" if case.at_pad else "verify-file"
        serial = audit.append(transaction, entry_for(action, case, claimant, result))
        if case.reference is None:
            return result
        time = datetime.fromtimestamp(transaction.now, UTC).isoformat(timespec="milliseconds")
        digest = picture_digest(result.picture_svg) if result.picture_svg else None
        statement = Statement(
            case.claimed,
            case.reference,
            time,
            result.outcome,
            serial,
            digest,
            "pad" if case.at_pad else "file",
        )
        return replace(result, receipt=sign_receipt(statement, self._key))


def entry_for(action: str, case: Case, claimant: Claimant, result: Result) -> audit.Entry:
    decision = (result.outcome.value, result.reason, result.score)
    name = case.reference or result.review
    return audit.Entry(action, claimant.pseudonym, *decision, case.pad, case.actor, name)
