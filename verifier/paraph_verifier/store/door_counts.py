"""Attempts by door over any span of time, without reading a million records for each question.

Audit records never change, so each full block of them is counted once.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from paraph_verifier.store import usage
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.schema import audit
from paraph_verifier.store.usage import Count

BLOCK = 10_000


@dataclass
class _Block:
    earliest: float
    latest: float
    counts: list[Count] | None = None


class DoorCounts:
    def __init__(self) -> None:
        self._blocks: dict[int, _Block] = {}  # by first serial

    def between(self, transaction: Transaction, start: float, end: float) -> list[Count]:
        oldest = transaction.state.audit_pruned.serial + 1
        newest = transaction.state.audit_head.serial
        self._blocks = {at: block for at, block in self._blocks.copy().items() if at >= oldest}
        sums: Counter[tuple[str | None, str, bool]] = Counter()
        for first in range(oldest - oldest % BLOCK, newest + 1, BLOCK):
            is_full = first >= oldest and first + BLOCK - 1 <= newest
            for count in self._count(transaction, first, is_full, start, end):
                sums[count.key, count.outcome, count.is_by_pin] += count.attempts
        return [Count(*key, attempts) for key, attempts in sums.items()]

    def _count(
        self, transaction: Transaction, first: int, is_full: bool, start: float, end: float
    ) -> Iterator[Count]:
        within = audit.c.serial.between(first, first + BLOCK - 1)
        # As an expression, the time cannot draw the planner away from the serial numbers.
        time = audit.c.time + 0
        block = self._blocks.get(first) if is_full else None
        if is_full and block is None:
            query = sa.select(sa.func.min(time), sa.func.max(time)).where(within)
            earliest, latest = transaction.connection.execute(query).one()
            if earliest is not None:
                block = self._blocks[first] = _Block(earliest, latest)
        if block and start <= block.earliest and block.latest < end:
            if block.counts is None:
                block.counts = usage.count_attempts(transaction, "pad", within)
            yield from block.counts
        elif not block or (start <= block.latest and block.earliest < end):
            yield from usage.count_attempts(transaction, "pad", within, time >= start, time < end)
