"""What an admin does with the keys of tills, and with their sales."""

import msgspec
import sqlalchemy as sa

from paraph.client import Refused
from paraph.messages import admin as m
from paraph.messages.sales import TILL_KEY_PREFIX
from paraph.names import check_new_name, plain_text, user_id
from paraph.reasons import Reason
from paraph.receipts import Statement
from paraph_verifier.store import audit, people, sales, schema, till_keys
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store
from paraph_verifier.store.till_keys import TILL_KEY

LEAST_KEY_LENGTH = 40


class TillAdmin:
    def __init__(self, store: Store, receipt_key: str) -> None:
        self._store = store
        self._receipt_key = receipt_key

    def add(self, request: m.AddTill, actor: str) -> m.Done:
        name = plain_text(request.name, "a till's name")
        check_new_name(name, "a till's name")
        if not request.key.startswith(TILL_KEY_PREFIX) or len(request.key) < LEAST_KEY_LENGTH:
            raise Refused(Reason.BAD_REQUEST, "that is not a till's key")
        if not request.scopes:
            raise Refused(Reason.BAD_REQUEST, "a till needs at least one scope")
        scopes = tuple(dict.fromkeys(request.scopes))
        with self._store.writing() as transaction:
            if any(till.name == name for till in till_keys.listed(transaction).values()):
                raise Refused(Reason.KEY_EXISTS, f"there is a till {name} already; revoke it first")
            till = m.TillInfo(name, scopes, transaction.now)
            transaction.add(TILL_KEY, till_keys.name_of(transaction, request.key), till)
            audit.append(transaction, _till_entry("add-till", till, actor))
        return m.Done()

    def revoke(self, request: m.RevokeTill, actor: str) -> m.Done:
        with self._store.writing() as transaction:
            tills = till_keys.listed(transaction)
            named = {record: till for record, till in tills.items() if till.name == request.name}
            if not named:
                advice = "see `paraph tills list`"
                raise Refused(Reason.NO_KEY, f"there is no till {request.name}; {advice}")
            for record, till in named.items():
                transaction.delete(TILL_KEY, record)
                audit.append(transaction, _till_entry("revoke-till", till, actor))
        return m.Done()

    def listed(self, request: m.ListTills, actor: str) -> m.TillList:
        with self._store.reading() as transaction:
            tills = till_keys.listed(transaction).values()
        return m.TillList(tuple(sorted(tills, key=lambda till: till.name)))

    def show_sale(self, request: m.ShowSale, actor: str) -> m.SaleEvidence:
        with self._store.writing() as transaction:
            _, details = _choose(transaction, request)
            audit.append(transaction, _sale_entry("evidence", details, actor))
        with self._store.reading() as transaction:
            name, details = _choose(transaction, request)
            user, serial = details.sale.user, _serial(details)
            person = people.find(transaction, user_id(user)) if user else None
            if person and person.pseudonym != details.pseudonym:
                person = None  # somebody else has the id now
            found = audit.read(transaction, m.ReadAudit(after=serial - 1, limit=1), None)
            return m.SaleEvidence(
                next(sales.kept(transaction, [name])),
                people.read_part(transaction, person, people.REFERENCES) if person else (),
                person.enrolled_at if person else None,
                next((record for record in found if record.serial == serial), None),
                _links(transaction, serial),
                audit.check(transaction),
                self._receipt_key,
            )

    def erase_sale(self, request: m.EraseSale, actor: str) -> m.Done:
        with self._store.writing() as transaction:
            name, details = _choose(transaction, request)
            sales.erase(transaction, name)
            audit.append(transaction, _sale_entry("erase-sale", details, actor))
        self._store.database.scrub()
        return m.Done()


def _choose(transaction: Transaction, request: m.ShowSale) -> tuple[str, sales.SaleDetails]:
    names = sales.names_for(transaction, request.reference)
    kept = {name: found for name in names if (found := transaction.get(sales.DETAILS, name))}
    chosen = [item for item in kept.items() if request.serial in (None, _serial(item[1]))]
    if len(chosen) == 1:
        return chosen[0]
    if not kept:
        raise Refused(Reason.SALE_ERASED if names else Reason.UNKNOWN_REFERENCE)
    choices = ", ".join(f"{_serial(each)} ({each.till or 'a terminal'})" for each in kept.values())
    raise Refused(Reason.BAD_REQUEST, f"choose a sale of that reference with --serial: {choices}")


def _serial(details: sales.SaleDetails) -> int:
    assert details.result.receipt
    return msgspec.json.decode(details.result.receipt.payload, type=Statement).serial


def _links(transaction: Transaction, serial: int) -> dict[int, str]:
    trail = schema.audit.c
    query = sa.select(trail.serial, trail.link).where(trail.serial.between(serial - 1, serial))
    return {row.serial: row.link.hex() for row in transaction.connection.execute(query)}


def _till_entry(action: str, till: m.TillInfo, actor: str) -> audit.Entry:
    scopes = " ".join(till.scopes)
    return audit.Entry(action, None, "done", scopes, actor=actor, reference=till.name)


def _sale_entry(action: str, details: sales.SaleDetails, actor: str) -> audit.Entry:
    reference = details.sale.reference
    return audit.Entry(action, details.pseudonym, "done", actor=actor, reference=reference)
