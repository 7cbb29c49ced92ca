"""Puts outcomes into the audit trail, signs receipts for them, and ends their sales."""

import base64
from collections.abc import Sequence
from datetime import UTC, datetime

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from paraph.formats.svg import to_svg
from paraph.messages.client import Result
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.receipts import Shown, Statement, picture_digest, sign_receipt
from paraph.scan import Specimen
from paraph.signature import Signature
from paraph_verifier.claims import Case
from paraph_verifier.store import audit, open_tries, sales, till_keys
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store

_SALE_ACTIONS = {"capture": "capture", "enroll": "till-enroll"}


class Recorder:
    """A sale is remembered for `sale_days`."""

    def __init__(self, store: Store, sale_days: float) -> None:
        with store.reading() as transaction:
            self._key = Ed25519PrivateKey.from_private_bytes(transaction.secret_for("receipts"))
        self.public_key = base64.b64encode(self._key.public_key().public_bytes_raw()).decode()
        self._sale_days = sale_days

    def record(
        self,
        transaction: Transaction,
        case: Case,
        pseudonym: str | None,
        result: Result,
        inks: Sequence[Specimen] = (),
    ) -> Result:
        """`inks` are the signatures that the outcome rests on."""
        if lapse := lapse_of(transaction, case):
            result = Result.of(lapse, score=result.score)
        serial = audit.append(transaction, entry_for(_action(case), case, pseudonym, result))
        open_tries.remove(transaction, case.attempt)
        if result.outcome not in (Outcome.ACCEPT, Outcome.CAPTURED):
            inks = ()
        if case.picture and inks and isinstance(inks[-1], Signature):
            result = replace(result, picture_svg=to_svg(inks[-1]))
        if case.reference is None or lapse:
            return result
        statement = _statement(case, case.reference, transaction.now, serial, result)
        result = replace(result, receipt=sign_receipt(statement, self._key))
        if case.sale:
            details = sales.SaleDetails(case.sale.sale, case.sale.till, result, pseudonym)
            sales.add(transaction, case.sale.name, case.attempt, details, inks, self._sale_days)
            if case.sale.pseudonym not in (None, pseudonym):  # they were erased meanwhile
                sales.erase(transaction, case.sale.name)
        return result


def lapse_of(transaction: Transaction, case: Case) -> Reason | None:
    """Why this attempt may no longer end its sale. Of two at one sale, the first to end stands."""
    if (sale := case.sale) is None:
        return None
    if sale.key_name and transaction.get(till_keys.TILL_KEY, sale.key_name) is None:
        return Reason.UNAUTHORIZED
    closed = transaction.get(sales.SALE, sale.name)
    return Reason.SALE_ENDED if closed and closed.attempt != case.attempt else None


def entry_for(action: str, case: Case, pseudonym: str | None, result: Result) -> audit.Entry:
    decision = (result.outcome.value, result.reason, result.score)
    name = case.reference or result.review
    pass_mark = None if result.score is None else case.pass_mark
    return audit.Entry(action, pseudonym, *decision, case.pad, case.actor, name, pass_mark)


def _action(case: Case) -> str:
    verifying = "verify" if case.at_pad else "verify-file"
    return _SALE_ACTIONS.get(case.sale.sale.kind, verifying) if case.sale else verifying


def _statement(case: Case, reference: str, now: float, serial: int, result: Result) -> Statement:
    statement = Statement(
        case.claimed,
        reference,
        datetime.fromtimestamp(now, UTC).isoformat(timespec="milliseconds"),
        result.outcome,
        serial,
        picture_digest(result.picture_svg) if result.picture_svg else None,
        case.ink_from,
        result.accepted,
        case.pad,
    )
    if case.sale is None:
        return statement
    sale = case.sale.sale
    shown = Shown(sale.name or sale.user, sale.detail, sale.consent, case.sale.page_open)
    return replace(
        statement, till=case.sale.till, shown=shown, document_sha256=sale.document_sha256
    )
