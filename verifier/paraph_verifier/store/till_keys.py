"""The keys of tills. The store holds only a keyed hash of each."""

from paraph.messages.admin import TillInfo
from paraph_verifier.store.records import Kind, Transaction
from paraph_verifier.store.sealing import derive

TILL_KEY = Kind[TillInfo]("till-key", TillInfo, lasting=True)


def name_of(transaction: Transaction, key: str) -> str:
    return derive(transaction.secret_for("tills"), key.encode()).hex()


def listed(transaction: Transaction) -> dict[str, TillInfo]:
    """By the name of the record."""
    return {name: till for name, till in transaction.scan(TILL_KEY) if till}
