"""Mending one audit trail from another copy of it, and adding what only that copy has."""

import sqlalchemy as sa

from paraph_verifier.store import audit, schema
from paraph_verifier.store.audit import Row
from paraph_verifier.store.records import ChainEnd, Transaction

DAMAGED = "damaged"  # the action of a record that cannot be vouched for
_SERIAL = schema.audit.c.serial
_AT = sa.select(schema.audit).where(sa.bindparam("at") == _SERIAL)


def _row(transaction: Transaction | None, serial: int) -> Row | None:
    if transaction is None:
        return None
    return transaction.connection.execute(_AT, {"at": serial}).mappings().first()


def mend(store: Transaction, spare: Transaction | None) -> int:
    """Make the chain whole. Returns how many records neither copy has intact."""
    if audit.check(store).intact:
        return 0
    state, key = store.state, store.secret_for("audit")
    last, stored_end, damaged = state.audit_head.serial, state.audit_pruned, 0
    state.audit_head = state.audit_pruned
    while (row := _row(store, serial := stored_end.serial + 1)) or serial <= last:
        intact = [
            candidate
            for candidate in (row, _row(spare, serial))
            if candidate
            and any(audit.follows(key, end, candidate) for end in (stored_end, state.audit_head))
        ]
        row = intact[0] if intact else row
        stored_end = ChainEnd(serial, row["link"] if row else b"")
        damaged += not intact
        store.connection.execute(schema.audit.delete().filter_by(serial=serial))
        audit.append_row(store, intact[0] if intact else _marked_damaged(store, row))
    within = _SERIAL.between(state.audit_pruned.serial + 1, state.audit_head.serial)
    store.connection.execute(schema.audit.delete().where(~within))
    return damaged


def _marked_damaged(store: Transaction, row: Row | None) -> Row:
    """What it says stays readable, but it is no longer given out as a decision."""
    fields = audit.Entry(DAMAGED)._asdict() | {"time": store.machine_date, "clock_s": store.clock_s}
    if row:
        fields |= {name: row[name] for name in ("pseudonym", "pad", "actor", "reference")}
        fields["reason"] = f"{row['action']} {row['outcome'] or ''}".strip()
    return fields


def add_missing(store: Transaction, other: Transaction) -> int:
    """Append the records that only `other` has, and return how many."""
    head = other.state.audit_head
    if (same := _row(store, head.serial)) and same["link"] == head.link:
        return 0
    known = set(map(_identity, audit.rows(store)))
    added = 0
    for row in audit.rows(other):
        is_pruned = row["serial"] <= store.state.audit_pruned.serial
        if not is_pruned and row["action"] != DAMAGED and _identity(row) not in known:
            audit.append_row(store, row)
            added += 1
    return added


def _identity(row: Row) -> int:
    return hash(tuple(row[name] for name in ("time", "clock_s", "action", "pseudonym")))


def last_intact(store: Transaction) -> Row | None:
    """The newest record that this store's secret vouches for."""
    key, end, found = store.secret_for("audit"), store.state.audit_pruned, None
    for row in audit.rows(store):
        found = row if audit.follows(key, end, row) else found
        end = ChainEnd(row["serial"], row["link"])
    return found
