"""The audit trail: a keyed hash chain, both ends of which the sealed state record holds."""

import hmac
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from paraph.messages.admin import AuditCheck, AuditRecord, ReadAudit
from paraph_verifier.store.clock import DAY_S, WITNESSED_SHARE
from paraph_verifier.store.people import ALIAS
from paraph_verifier.store.records import ChainEnd, Transaction
from paraph_verifier.store.schema import audit

BATCH = 1000
_INSERT = audit.insert()
_LINKED = [column.name for column in audit.columns if column is not audit.c.link]


class Entry(NamedTuple):
    action: str
    pseudonym: str | None = None
    outcome: str | None = None
    reason: str | None = None
    score: float | None = None
    pad: str | None = None
    actor: str | None = None
    reference: str | None = None


def _link(key: bytes, previous: bytes, row: Any) -> bytes:
    fields = [row[name] for name in _LINKED]
    return hmac.digest(key, msgspec.msgpack.encode([previous, fields]), "sha256")


def append(transaction: Transaction, entry: Entry) -> int:
    """Returns the record's serial number."""
    head = transaction.state.audit_head
    row = entry._asdict() | {
        "serial": head.serial + 1,
        "time": transaction.now,
        "clock_s": transaction.clock_s,
        # SQLite hands back -0.0 as 0.0, which would break the link.
        "score": None if entry.score is None else float(entry.score) + 0.0,
    }
    link = _link(transaction.secret_for("audit"), head.link, row)
    transaction.connection.execute(_INSERT, row | {"link": link})
    transaction.state.audit_head = ChainEnd(head.serial + 1, link)
    return head.serial + 1


def read(transaction: Transaction, wanted: ReadAudit, pseudonym: str | None) -> list[AuditRecord]:
    equal = {"pseudonym": pseudonym, "action": wanted.action}
    equal |= {"outcome": wanted.outcome, "pad": wanted.pad}
    query = sa.select(audit).filter_by(**{k: v for k, v in equal.items() if v is not None})
    if wanted.since is not None:
        query = query.where(audit.c.time >= wanted.since)
    if wanted.until is not None:
        query = query.where(audit.c.time < wanted.until)
    serial = audit.c.serial
    if wanted.after is not None:
        query = query.where(serial < wanted.after if wanted.newest_first else serial > wanted.after)
    query = query.order_by(serial.desc() if wanted.newest_first else serial).limit(wanted.limit)

    @cache
    def user_of(pseudonym: str | None) -> str | None:
        alias = transaction.get(ALIAS, pseudonym) if pseudonym else None
        return alias.user if alias else None

    return [
        AuditRecord(
            serial=row["serial"],
            time=row["time"],
            user=user_of(row["pseudonym"]),
            **{name: row[name] for name in Entry._fields},
        )
        for row in transaction.connection.execute(query).mappings().all()
    ]


def _rows(transaction: Transaction) -> Iterator[sa.RowMapping]:
    in_order = sa.select(audit).order_by(audit.c.serial)
    query = in_order.limit(1)  # pruning mostly needs no more
    while rows := transaction.connection.execute(query).mappings().all():
        yield from rows
        query = in_order.where(audit.c.serial > rows[-1]["serial"]).limit(BATCH)


def _label(end: ChainEnd) -> str:
    return f"{end.serial}:{end.link[:16].hex()}"


def _follows(key: bytes, end: ChainEnd, row: sa.RowMapping) -> bool:
    return bool(row["serial"] == end.serial + 1 and row["link"] == _link(key, end.link, row))


def check(transaction: Transaction, earlier_head: str | None = None) -> AuditCheck:
    """Walk the whole chain, which must also pass through `earlier_head`."""
    key, state = transaction.secret_for("audit"), transaction.state
    end, problem = state.audit_pruned, None
    met_earlier = earlier_head in (None, _label(end))
    for row in _rows(transaction):
        if not _follows(key, end, row):
            problem = f"record {end.serial + 1} was changed or removed"
            break
        end = ChainEnd(row["serial"], row["link"])
        met_earlier = met_earlier or earlier_head == _label(end)
    if problem is None and end != state.audit_head:
        problem = f"the records after {end.serial} were removed"
    if problem is None and not met_earlier:
        problem = f"{earlier_head} is not in the chain: it was rolled back, or pruned past that"
    checked = end.serial - state.audit_pruned.serial
    return AuditCheck(problem is None, checked, _label(state.audit_head), problem)


def prune(transaction: Transaction, days: float, most: int) -> int:
    """Drop up to one batch of the oldest records, and return how many."""
    state, key, age_s = transaction.state, transaction.secret_for("audit"), days * DAY_S
    dropped, end, broken = 0, state.audit_pruned, False
    for row in _rows(transaction):
        follows = _follows(key, end, row)
        is_old = (
            follows  # else an edited time would get a record dropped
            and row["time"] < transaction.now - age_s
            and row["clock_s"] < transaction.clock_s - age_s * WITNESSED_SHARE
        )
        if dropped == BATCH or not (is_old or row["serial"] <= state.audit_head.serial - most):
            break
        dropped, end, broken = (
            dropped + 1,
            ChainEnd(row["serial"], row["link"]),
            broken or not follows,
        )
    if dropped:
        transaction.connection.execute(audit.delete().where(audit.c.serial <= end.serial))
        state.audit_pruned = end
    if broken:
        append(transaction, Entry("prune", reason="chain-was-broken"))
    return dropped
