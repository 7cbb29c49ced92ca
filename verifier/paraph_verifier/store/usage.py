"""Questions to the audit trail about attempts, each of which an index answers."""

import time
from collections.abc import Sequence
from datetime import date
from typing import Any

import sqlalchemy as sa

from paraph.messages.admin import AuditRecord, ReadHistory
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph_verifier.store import people
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.schema import audit

_DECISIONS = ("verify", "verify-file")
_COLUMNS = [audit.c[name] for name in AuditRecord.__struct_fields__ if name in audit.c]


def local_midnight(year: int, month: int, day: int) -> float:
    """A day or month past the last rolls over."""
    return time.mktime((year, month, day, 0, 0, 0, 0, 0, -1))


def history(
    transaction: Transaction, wanted: ReadHistory, pseudonym: str | None, limit: int
) -> list[AuditRecord]:
    """Newest first: all that concerns one person, or else everyone's decisions."""
    query = sa.select(*_COLUMNS).order_by(audit.c.serial.desc()).limit(limit)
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
    rows = sorted(rows, key=lambda row: -row.serial)[:limit]
    users = {name: _user_of(transaction, name) for name in {row.pseudonym for row in rows}}
    return [AuditRecord(**row._asdict(), user=users[row.pseudonym]) for row in rows]


def _user_of(transaction: Transaction, pseudonym: str | None) -> str | None:
    alias = transaction.get(people.ALIAS, pseudonym) if pseudonym else None
    return alias.user if alias else None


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


def count_attempts(
    transaction: Transaction, column: str, start: float, end: float
) -> Sequence[Sequence[Any]]:
    """Rows of the column's value, an outcome, whether a PIN was typed, and a count."""
    pins = [sa.literal_column(f"'{each}'", sa.Text) for each in (Reason.PIN, Reason.WRONG_PIN)]
    # As expressions, these cannot draw the planner away from the index by time.
    keys = [audit.c[name] + sa.literal_column("''", sa.Text) for name in (column, "outcome")]
    keys.append(sa.func.coalesce(audit.c.reason.in_(pins), sa.false()))
    query = sa.select(*keys, sa.func.count()).group_by(*keys)
    query = query.where(_between(start, end), audit.c.action == "verify")
    return transaction.connection.execute(query).all()


def pruned_until(transaction: Transaction) -> float | None:
    oldest = sa.select(audit.c.time).order_by(audit.c.serial).limit(1)
    return transaction.connection.scalar(oldest) if transaction.state.audit_pruned.serial else None


def touched_since(transaction: Transaction, serial: int) -> list[str]:
    """The pseudonyms in the records after that one."""
    query = sa.select(audit.c.pseudonym).where(audit.c.serial > serial)
    return list(filter(None, set(transaction.connection.scalars(query))))
