"""Tries at ids that nobody has, counted so that a terminal can treat them as it treats a forger."""

import msgspec

from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.store import people
from paraph_verifier.store.records import Kind, Transaction

SLOT_DIGITS = 4  # so there are 65,536 records at most, and an id may take over another's


class Decoy(msgspec.Struct):
    handle: str
    lockout: Lockout = Lockout()

    @property
    def pace(self) -> float:
        """From 0 to 1, and always the same for one id. It stands for how long its owner signs."""
        return int(self.handle[-4:], 16) / 0xFFFF


DECOY = Kind[Decoy]("decoy", Decoy)


def find(transaction: Transaction, user: str) -> Decoy:
    handle = people.handle(transaction, user)
    found = transaction.get(DECOY, handle[:SLOT_DIGITS])
    return found if found and found.handle == handle else Decoy(handle)


def save(transaction: Transaction, decoy: Decoy) -> None:
    transaction.put(DECOY, decoy.handle[:SLOT_DIGITS], decoy)
