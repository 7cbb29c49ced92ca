"""What a till's key or ticket may do, and what it finds under a reference."""

import base64
import binascii
import hmac
from typing import NamedTuple

import msgspec

from paraph.client import Refused
from paraph.messages import sales as m
from paraph.messages.sales import Sale, Scope
from paraph.names import plain_text, user_id
from paraph.reasons import Reason
from paraph.scan import Scan
from paraph_verifier.claims import OpenSale
from paraph_verifier.store import people, sales, till_keys
from paraph_verifier.store.clock import DAY_S, Expiry
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store

# Any client can make up a terminal's key, so it opens no more than the client role does.
TERMINAL_SCOPES = frozenset({Scope.VERIFY, Scope.CAPTURE, Scope.LOOKUP, Scope.TICKET})
_SEAL_BYTES = 32


class _Ticket(msgspec.Struct, frozen=True, array_like=True):
    key_name: str
    is_of_terminal: bool
    sale: Sale
    expiry: Expiry


class Till(NamedTuple):
    """Who holds a key. The terminal's own token has no `name`."""

    key_name: str
    name: str | None
    scopes: frozenset[Scope]
    ticket: _Ticket | None = None

    @property
    def owner(self) -> str:
        """By name, so that a till keeps its sales when it gets a new key."""
        return f"till {self.name}" if self.name else self.key_name

    def require(self, *scopes: Scope) -> None:
        if missing := sorted(set(scopes) - self.scopes):
            what = "a ticket" if self.ticket else "this key"
            raise Refused(Reason.MISSING_SCOPE, f"{what} lacks the scope `{missing[0]}`")


class Tills:
    def __init__(self, store: Store) -> None:
        self._store = store

    def check(self, request: m.CheckKey) -> m.KeyHolds:
        with self._store.reading() as transaction:
            _holder(transaction, request.key)
        return m.KeyHolds()

    def find(self, request: m.FindSale) -> m.FoundSale:
        with self._store.reading() as transaction:
            return _find(transaction, _holder(transaction, request.key), request)

    def open(self, request: m.StartSale) -> OpenSale:
        sale = request.sale
        with self._store.reading() as transaction:
            till = _holder(transaction, request.key)
            found = _find(transaction, till, m.FindSale(request.key, sale=sale))
            person = people.find(transaction, user_id(sale.user)) if sale.user else None
            closed = transaction.get(sales.SALE, found.name)
        if closed and not (request.came_late and closed.attempt == request.attempt):
            raise Refused(Reason.SALE_ENDED)
        if sale.own_ink != bool(request.specimens):
            raise Refused(Reason.BAD_REQUEST, "signatures come with `own_ink`, and only with it")
        if any(isinstance(each, Scan) != sale.scan for each in request.specimens):
            raise Refused(Reason.BAD_REQUEST, "pictures come with `scan`, and only they do")
        key_name, pseudonym = till.name and till.key_name, person.pseudonym if person else None
        return OpenSale(found.name, sale, till.name, request.page_open, key_name, pseudonym)

    def issue_ticket(self, request: m.IssueTicket) -> m.Ticket:
        with self._store.reading() as transaction:
            till = _holder(transaction, request.key)
            till.require(Scope.TICKET)
            if _find(transaction, till, m.FindSale(request.key, sale=request.sale)).result:
                raise Refused(Reason.REFERENCE_REUSED, "that sale has ended; read its outcome")
            expiry = transaction.moment.expiry_after(m.TICKET_READ_S / DAY_S)
            ticket = _Ticket(till.key_name, till.name is None, request.sale, expiry)
            packed = msgspec.msgpack.encode(ticket)
            sealed = base64.urlsafe_b64encode(_seal(transaction, packed) + packed)
        return m.Ticket(m.TICKET_PREFIX + sealed.decode())

    def look_up(self, request: m.LookUp) -> m.Enrolled:
        with self._store.reading() as transaction:
            _holder(transaction, request.key).require(Scope.LOOKUP)
            person = people.find(transaction, user_id(request.user))
            return m.Enrolled(
                bool(person and person.is_enrolled and not people.has_expired(transaction, person))
            )


def _holder(transaction: Transaction, key: str) -> Till:
    if not key.startswith(m.TICKET_PREFIX):
        key_name = till_keys.name_of(transaction, key)
        return _key_holder(transaction, key_name, key.startswith(m.TERMINAL_KEY_PREFIX))
    try:
        sealed = base64.b64decode(key.removeprefix(m.TICKET_PREFIX).encode(), b"-_", validate=True)
    except binascii.Error:
        raise Refused(Reason.UNAUTHORIZED) from None
    seal, packed = sealed[:_SEAL_BYTES], sealed[_SEAL_BYTES:]
    if not hmac.compare_digest(seal, _seal(transaction, packed)):
        raise Refused(Reason.UNAUTHORIZED)
    ticket = msgspec.msgpack.decode(packed, type=_Ticket)
    if transaction.moment.has_passed(ticket.expiry):
        raise Refused(Reason.TICKET_EXPIRED)
    issuer = _key_holder(transaction, ticket.key_name, ticket.is_of_terminal)
    return issuer._replace(scopes=frozenset(ticket.sale.scopes), ticket=ticket)


def _key_holder(transaction: Transaction, key_name: str, is_of_terminal: bool) -> Till:
    if is_of_terminal:
        return Till(key_name, None, TERMINAL_SCOPES)
    if (till := transaction.get(till_keys.TILL_KEY, key_name)) is None:
        raise Refused(Reason.UNAUTHORIZED)
    return Till(key_name, till.name, frozenset(till.scopes))


def _seal(transaction: Transaction, packed: bytes) -> bytes:
    return hmac.digest(transaction.secret_for("tickets"), packed, "sha256")


def _find(transaction: Transaction, till: Till, request: m.FindSale) -> m.FoundSale:
    if request.sale:
        _check_start(transaction, till, request.sale)
    sale = request.sale or (till.ticket.sale if till.ticket else None)
    if sale is None and request.reference is None:
        raise Refused(Reason.BAD_REQUEST, "this needs a ticket, and not a key")
    if sale and request.reference not in (None, sale.reference):
        raise Refused(Reason.MISSING_SCOPE, "this ticket is for another reference")
    reference = sale.reference if sale else request.reference or ""
    name = sales.name_of(transaction, reference, till.owner)
    if transaction.get(sales.SALE, name) is None:
        return m.FoundSale(name, sale, None)
    if (kept := next(sales.kept(transaction, [name]), None)) is None:
        raise Refused(Reason.SALE_ERASED)
    if sale and not sale.asks_for(kept.sale):
        raise Refused(Reason.REFERENCE_REUSED)
    return m.FoundSale(name, kept.sale, msgspec.structs.replace(kept.result, score=None))


def _check_start(transaction: Transaction, till: Till, sale: Sale) -> None:
    till.require(*sale.scopes)
    plain_text(sale.reference, "a reference")
    if sale.user is not None:
        user_id(sale.user)
    if ticket := till.ticket:
        if not ticket.sale.asks_for(sale):
            raise Refused(Reason.MISSING_SCOPE, "this ticket is for another sale")
        if m.TICKET_READ_S - transaction.moment.remaining_s(ticket.expiry) > m.TICKET_START_S:
            raise Refused(Reason.TICKET_EXPIRED)
