"""The audit trail: a keyed hash chain, both ends of which the sealed state record holds."""

import hmac
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, starmap
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa
from msgspec.structs import force_setattr

from paraph.messages.admin import MAX_PAGE, AuditCheck, AuditRecord, ReadAudit
from paraph_verifier.store.clock import DAY_S, TOLERANCE_S, Calendar
from paraph_verifier.store.people import ALIAS
from paraph_verifier.store.records import ChainEnd, Transaction
from paraph_verifier.store.schema import audit

BATCH = 1000
PRUNING_MARGIN = 0.01
_NAMES = audit.columns.keys()
_LINKED = [name for name in _NAMES if name not in ("link", "pass_mark")]
_INSERT = f"INSERT INTO audit ({', '.join(_NAMES)}) VALUES ({', '.join('?' * len(_NAMES))})"
# The fields of an `AuditRecord`, with the pseudonym standing in for the id.
SHOWN = sa.select(*(audit.c.get(name, audit.c.pseudonym) for name in AuditRecord.__struct_fields__))

Row = Mapping[Any, Any]


class Entry(NamedTuple):
    action: str
    pseudonym: str | None = None
    outcome: str | None = None
    reason: str | None = None
    score: float | None = None
    pad: str | None = None
    actor: str | None = None
    reference: str | None = None
    pass_mark: float | None = None


def link_of(key: bytes, previous: bytes, row: Row) -> bytes:
    fields = [row[name] for name in _LINKED]
    if row["pass_mark"] is not None:  # schema 0001 had none
        fields.append(row["pass_mark"])
    return hmac.digest(key, msgspec.msgpack.encode([previous, fields]), "sha256")


def append(transaction: Transaction, entry: Entry) -> int:
    """Returns the record's serial number."""
    row = entry._asdict() | {
        "time": transaction.now,
        "clock_s": transaction.clock_s,
        # SQLite hands back -0.0 as 0.0, which would break the link.
        "score": None if entry.score is None else float(entry.score) + 0.0,
        "pass_mark": None if entry.pass_mark is None else float(entry.pass_mark) + 0.0,
    }
    return append_row(transaction, row)


def append_row(transaction: Transaction, fields: Row) -> int:
    head = transaction.state.audit_head
    row = {**fields, "serial": head.serial + 1}
    link = link_of(transaction.secret_for("audit"), head.link, row)
    transaction.statements.write(_INSERT, *map((row | {"link": link}).get, _NAMES))
    transaction.state.audit_head = ChainEnd(head.serial + 1, link)
    return head.serial + 1


def scores_under(transaction: Transaction, pseudonym: str, reference: str) -> list[float]:
    query = sa.select(audit.c.score).filter_by(pseudonym=pseudonym, reference=reference)
    return list(transaction.connection.scalars(query.where(audit.c.score.is_not(None))))


def read(transaction: Transaction, wanted: ReadAudit, pseudonym: str | None) -> list[AuditRecord]:
    equal = {"pseudonym": pseudonym, "action": wanted.action}
    equal |= {"outcome": wanted.outcome, "pad": wanted.pad}
    query = SHOWN.filter_by(**{k: v for k, v in equal.items() if v is not None})
    if wanted.since is not None:
        query = query.where(audit.c.time >= wanted.since)
    if wanted.until is not None:
        query = query.where(audit.c.time < wanted.until)
    serial = audit.c.serial
    if wanted.after is not None:
        query = query.where(serial < wanted.after if wanted.newest_first else serial > wanted.after)
    query = query.order_by(serial.desc() if wanted.newest_first else serial).limit(wanted.limit)
    return with_users(transaction, transaction.connection.execute(query).all())


def with_users(transaction: Transaction, shown: Iterable[Sequence[Any]]) -> list[AuditRecord]:
    """The records in rows of `SHOWN`, each with the id that its pseudonym still leads to."""
    records = list(starmap(AuditRecord, shown))
    users = _users_met(transaction.count_deleted(ALIAS))
    unmet = {record.pseudonym for record in records if record.pseudonym not in users}
    aliases = transaction.get_many(ALIAS, list(filter(None, unmet)))
    users |= {pseudonym: alias.user for pseudonym, alias in aliases}
    for record in records:
        force_setattr(record, "user", users.get(record.pseudonym))
    if len(records) < MAX_PAGE:
        _users_met.cache_clear()
    return records


@lru_cache(1)
def _users_met(erasures: int) -> dict[str | None, str]:
    """By pseudonym, from one page of an export to the next, until anyone is erased.

    Opening an alias costs more than all else in reading a record.
    """
    return {}


def rows(transaction: Transaction) -> Iterator[Row]:
    in_order = sa.select(audit).order_by(audit.c.serial)
    query = in_order.limit(1)  # pruning mostly needs no more
    while batch := transaction.connection.execute(query).mappings().all():
        yield from batch
        query = in_order.where(audit.c.serial > batch[-1]["serial"]).limit(BATCH)


def _label(end: ChainEnd) -> str:
    return f"{end.serial}:{end.link[:16].hex()}"


def follows(key: bytes, end: ChainEnd, row: Row) -> bool:
    return bool(row["serial"] == end.serial + 1 and row["link"] == link_of(key, end.link, row))


def check(transaction: Transaction, earlier_head: str | None = None) -> AuditCheck:
    """Walk the whole chain, which must also pass through `earlier_head`."""
    key, state = transaction.secret_for("audit"), transaction.state
    end, problem = state.audit_pruned, None
    met_earlier = earlier_head in (None, _label(end))
    for row in rows(transaction):
        if not follows(key, end, row):
            problem = f"record {end.serial + 1} was changed or removed"
            break
        end = ChainEnd(row["serial"], row["link"])
        met_earlier = met_earlier or earlier_head == _label(end)
    if problem is None and end != state.audit_head:
        problem = f"the records after {end.serial} were removed"
    if problem is None and not met_earlier:
        problem = f"{earlier_head} is not in the chain: it was rolled back, or pruned past that"
    checked = end.serial - state.audit_pruned.serial
    head, pruned = _label(state.audit_head), state.audit_pruned.serial
    return AuditCheck(problem is None, checked, head, problem, pruned)


def is_overdue(transaction: Transaction, days: float, most: int) -> bool:
    """Pruning waits for a margin, since it leaves a record each time."""
    margin_days = min(1.0, days * PRUNING_MARGIN)
    is_due = _due(transaction, days + margin_days, most + int(most * PRUNING_MARGIN))
    first = next(rows(transaction), None)
    return first is not None and is_due(first, transaction.state.audit_pruned)


def _due(transaction: Transaction, days: float, most: int) -> Callable[[Row, ChainEnd], bool]:
    key, calendar = transaction.secret_for("audit"), transaction.moment.calendar

    def is_due(row: Row, before: ChainEnd) -> bool:
        return row["serial"] <= transaction.state.audit_head.serial - most or (
            follows(key, before, row)  # else an edited clock would get a record dropped
            and calendar.age_s(row["clock_s"], transaction.clock_s, proved=True) > days * DAY_S
        )

    return is_due


def prune(transaction: Transaction, days: float, most: int) -> int:
    """Drop up to one batch of the oldest records, leave a record of that, and return how many."""
    state, key = transaction.state, transaction.secret_for("audit")
    is_due = _due(transaction, days, most - 1)  # the record of this pruning counts too
    dropped, end, broken = 0, state.audit_pruned, False
    for row in islice(rows(transaction), BATCH):
        if not is_due(row, end):
            break
        broken = broken or not follows(key, end, row)
        dropped, end = dropped + 1, ChainEnd(row["serial"], row["link"])
    if dropped:
        transaction.connection.execute(audit.delete().where(audit.c.serial <= end.serial))
        cause = (
            "audit_records" if end.serial <= state.audit_head.serial + 1 - most else "audit_days"
        )
        serials = f"{state.audit_pruned.serial + 1} to {end.serial}"
        state.audit_pruned = end
        reason = "chain-was-broken" if broken else cause
        append(transaction, Entry("prune", None, "done", reason, reference=serials))
    return dropped


def replay_dates(transaction: Transaction, calendar: Calendar, since_clock_s: float) -> None:
    """Show `calendar` the dates of the records after `since_clock_s`."""
    query = sa.select(audit.c.time, audit.c.clock_s).where(audit.c.clock_s >= since_clock_s)
    offset_s = math.inf
    for date, clock_s in transaction.connection.execute(query.order_by(audit.c.serial)):
        if abs(date - clock_s - offset_s) > TOLERANCE_S:
            calendar.observe(date, clock_s, since_clock_s)
            offset_s = date - clock_s
        since_clock_s = clock_s
