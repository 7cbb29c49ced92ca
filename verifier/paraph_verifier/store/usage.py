"""Questions to the audit trail about attempts, each of which an index answers."""

import time
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import sqlalchemy as sa

from paraph.messages.admin import AuditRecord, ReadHistory
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph_verifier.store.audit import SHOWN, with_users
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.schema import audit

MOST_LOOKED_UP = 500
_DECISIONS = ("verify", "verify-file")


class Count(NamedTuple):
    key: str | None
    outcome: str
    is_by_pin: bool
    attempts: int


def local_midnight(year: int, month: int, day: int) -> float:
    """A day or month past the last rolls over."""
    return time.mktime((year, month, day, 0, 0, 0, 0, 0, -1))


def history(
    transaction: Transaction, wanted: ReadHistory, pseudonym: str | None, limit: int
) -> list[AuditRecord]:
    """Newest first: all that concerns one person, or else everyone's decisions."""
    query = SHOWN.order_by(audit.c.serial.desc()).limit(limit)
    if wanted.before is not None:
        query = query.where(audit.c.serial < wanted.before)
    if wanted.day:
        query = query.where(_on_day(transaction, wanted.day))
    if wanted.door is not None:
        query = query.where(audit.c.pad == wanted.door)
    if pseudonym:
        # As an expression, the outcome cannot draw the planner away from the person's index.
        chosen = [(audit.c.outcome + "").in_(wanted.outcomes)] if wanted.outcomes else []
        queries = [query.where(audit.c.pseudonym == pseudonym, *chosen)]
    else:
        query = query.where(audit.c.action.in_(_DECISIONS))
        outcomes = set(wanted.outcomes or Outcome)
        queries = [query.where(audit.c.outcome == each.value) for each in outcomes]
    rows = [row for each in queries for row in transaction.connection.execute(each)]
    return with_users(transaction, sorted(rows, key=lambda row: -row.serial)[:limit])


def _on_day(transaction: Transaction, day: date) -> sa.ColumnElement[bool]:
    start, end = (local_midnight(day.year, day.month, day.day + more) for more in (0, 1))
    serial = audit.c.serial + 0  # or PostgreSQL would walk the primary key to find each end
    ends = sa.select(sa.func.min(serial), sa.func.max(serial)).where(_between(start, end))
    first, last = transaction.connection.execute(ends).one()
    if first is None:
        return sa.false()
    return sa.and_(audit.c.serial.between(first, last), _between(start, end, audit.c.time + 0))


def _between(start: float, end: float, time_: Any = audit.c.time) -> sa.ColumnElement[bool]:
    return sa.and_(time_ >= start, time_ < end)


def attempts_by_person(
    transaction: Transaction, start: float, end: float, pseudonyms: Sequence[str]
) -> list[Count]:
    """The counts may cover other people too."""
    if len(pseudonyms) > MOST_LOOKED_UP:
        return count_attempts(transaction, "pseudonym", _between(start, end))
    in_time = _between(start, end, audit.c.time + 0)
    return count_attempts(transaction, "pseudonym", audit.c.pseudonym.in_(pseudonyms), in_time)


def attempts_by_nobody(transaction: Transaction, start: float, end: float) -> list[Count]:
    """Those with an unknown badge or id, and those of people who have been erased since."""
    erasure = audit.alias()
    erased = sa.select(erasure.c.pseudonym).where(
        erasure.c.outcome == "done", erasure.c.action.in_(("erase", "expire"))
    )
    in_time = _between(start, end, audit.c.time + 0)
    return [
        count._replace(key=None)
        for whose in (audit.c.pseudonym.is_(None), audit.c.pseudonym.in_(erased))
        for count in count_attempts(transaction, "pseudonym", whose, in_time)
    ]


def count_attempts(
    transaction: Transaction, column: str, *chosen: sa.ColumnElement[bool]
) -> list[Count]:
    pins = [sa.literal_column(f"'{each}'", sa.Text) for each in (Reason.PIN, Reason.WRONG_PIN)]
    # As expressions, these cannot draw the planner away from the index that suits `chosen`.
    keys = [audit.c[name] + sa.literal_column("''", sa.Text) for name in (column, "outcome")]
    keys.append(sa.func.coalesce(audit.c.reason.in_(pins), sa.false()))
    query = sa.select(*keys, sa.func.count()).group_by(*keys)
    rows = transaction.connection.execute(query.where(*chosen, audit.c.action == "verify"))
    return list(map(Count._make, rows))


def pruned_until(transaction: Transaction) -> float | None:
    oldest = sa.select(audit.c.time).order_by(audit.c.serial).limit(1)
    return transaction.connection.scalar(oldest) if transaction.state.audit_pruned.serial else None


def touched_since(transaction: Transaction, serial: int) -> list[str]:
    """The pseudonyms in the records after that one."""
    query = sa.select(audit.c.pseudonym).where(audit.c.serial > serial)
    return list(filter(None, set(transaction.connection.scalars(query))))
