"""Sales that have ended.

A sale is up to three records under one name. Erasure leaves the first, which tells nothing about
anyone, so that its reference still cannot be accepted a second time.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from paraph.messages.admin import KeptSale
from paraph.messages.client import Result
from paraph.messages.sales import Sale
from paraph.names import user_id
from paraph.reasons import Reason
from paraph.scan import Specimen
from paraph_verifier.store import people
from paraph_verifier.store.clock import Expiry
from paraph_verifier.store.records import Kind, RecordPlace, Transaction
from paraph_verifier.store.sealing import Tampered, derive

PICTURE_DAYS = 1.0  # for a till that has lost the answer


class Closed(msgspec.Struct, frozen=True):
    expiry: Expiry
    attempt: str


class SaleDetails(msgspec.Struct, frozen=True):
    """`result` has no picture. `pseudonym` is that of the person who held the id then."""

    sale: Sale
    till: str | None
    result: Result
    pseudonym: str | None


class KeptInk(msgspec.Struct, frozen=True):
    expiry: Expiry
    picture_svg: str | None
    specimens: tuple[Specimen, ...]


SALE = Kind[Closed]("sale", Closed, lasting=True)
DETAILS = Kind[SaleDetails]("sale-details", SaleDetails, lasting=True)
INK = Kind[KeptInk]("sale-ink", KeptInk, compressed=True, lasting=True)
OF_PERSON = Kind[None]("sale-of-person", None)  # named by the person's handle and the sale's name


def name_of(transaction: Transaction, reference: str, owner: str) -> str:
    """Each till has references of its own."""
    return _hashed(transaction, reference) + _hashed(transaction, owner)


def names_for(transaction: Transaction, reference: str) -> list[str]:
    return transaction.names(SALE, _hashed(transaction, reference))


def _hashed(transaction: Transaction, text: str) -> str:
    return derive(transaction.secret_for("sales"), text.encode()).hex()[:32]


def add(
    transaction: Transaction,
    name: str,
    attempt: str,
    details: SaleDetails,
    specimens: Sequence[Specimen],
    days: float,
) -> None:
    moment, keep_days = transaction.moment, details.sale.keep_days
    expiry = moment.expiry_after(max(days, keep_days or 0))
    transaction.put(SALE, name, Closed(expiry, attempt), moment.first_look(expiry))
    picture_svg = details.result.picture_svg
    bare = msgspec.structs.replace(details.result, picture_svg=None)
    transaction.put(DETAILS, name, msgspec.structs.replace(details, result=bare))
    _tie_to_person(transaction, name, details)
    if picture_svg or (keep_days and specimens):
        expiry = moment.expiry_after(keep_days or PICTURE_DAYS)
        ink = KeptInk(expiry, picture_svg, tuple(specimens) if keep_days else ())
        transaction.put(INK, name, ink, moment.first_look(expiry))
    elif details.result.reason is Reason.LATE:  # it takes the place of an accept
        transaction.drop(RecordPlace(INK.name, name))


def _kept_ink(transaction: Transaction, name: str) -> KeptInk | None:
    ink = transaction.get(INK, name)
    return None if ink is None or transaction.moment.has_passed(ink.expiry) else ink


def kept(transaction: Transaction, names: Sequence[str]) -> Iterator[KeptSale]:
    """All that is left of those sales which are not erased."""
    for name in names:
        if details := transaction.get(DETAILS, name):
            ink = _kept_ink(transaction, name)
            result = msgspec.structs.replace(details.result, picture_svg=ink and ink.picture_svg)
            until = transaction.moment.date_of(ink.expiry) if ink else None
            yield KeptSale(details.sale, details.till, result, ink.specimens if ink else (), until)


def of_person(transaction: Transaction, user: str) -> list[str]:
    names = transaction.names(OF_PERSON, people.handle(transaction, user))
    return [name[people.HANDLE_LENGTH :] for name in names]


def erase(transaction: Transaction, name: str) -> None:
    _untie(transaction, name)
    transaction.delete(DETAILS, name)
    transaction.delete(INK, name)


def expire(transaction: Transaction, name: str, _: Closed) -> None:
    """It leaves no marks, since what a restore puts back has expired too."""
    _untie(transaction, name)
    for kind in (SALE, DETAILS, INK):
        transaction.drop(RecordPlace(kind.name, name))


def expire_ink(transaction: Transaction, name: str, _: KeptInk) -> None:
    transaction.drop(RecordPlace(INK.name, name))


def mend(transaction: Transaction) -> None:
    """After a restore has put sales back, erasure must reach them, and hold for them."""
    after = ""
    while page := list(transaction.scan(DETAILS, after, 1000)):
        for name, details in page:
            alias = RecordPlace(people.ALIAS.name, (details and details.pseudonym) or "")
            if details and not transaction.was_deleted(alias):
                _tie_to_person(transaction, name, details)
            else:
                erase(transaction, name)
        after = page[-1][0]


def _tie_name(transaction: Transaction, name: str, details: SaleDetails | None) -> str | None:
    user = details and details.sale.user
    return people.handle(transaction, user_id(user)) + name if user else None


def _tie_to_person(transaction: Transaction, name: str, details: SaleDetails) -> None:
    if tie := _tie_name(transaction, name, details):
        transaction.put(OF_PERSON, tie, None)


def _untie(transaction: Transaction, name: str) -> None:
    # Damaged details must not stand in the way of their own erasure.
    with suppress(Tampered):
        if tie := _tie_name(transaction, name, transaction.get(DETAILS, name)):
            transaction.delete(OF_PERSON, tie)
