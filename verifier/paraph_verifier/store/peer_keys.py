"""The CURVE keys that may connect over TCP. They are sealed, so a database user cannot add one."""

from paraph.messages.admin import KeyInfo
from paraph_verifier.store.records import Kind, Transaction

PEER_KEY = Kind[KeyInfo]("peer-key", KeyInfo, lasting=True)


def find(transaction: Transaction, public_key: bytes) -> KeyInfo | None:
    return transaction.get(PEER_KEY, public_key.hex())


def add(transaction: Transaction, public_key: bytes, info: KeyInfo) -> None:
    transaction.add(PEER_KEY, public_key.hex(), info)


def listed(transaction: Transaction) -> list[KeyInfo]:
    return sorted((key for _, key in transaction.scan(PEER_KEY) if key), key=lambda key: key.name)


def revoke(transaction: Transaction, name: str) -> KeyInfo | None:
    revoked = None
    for record, key in transaction.scan(PEER_KEY):
        if key and key.name == name:
            transaction.delete(PEER_KEY, record)
            revoked = key
    return revoked
