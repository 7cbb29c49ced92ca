"""A month's attempts at the pads, counted by door or by person."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from paraph.messages.doors import GetReport, Report, Tally
from paraph.outcome import Outcome
from paraph_verifier.directory import Listing
from paraph_verifier.store import doors, usage
from paraph_verifier.store.door_counts import DoorCounts
from paraph_verifier.store.records import Transaction

_COLUMNS: dict[str, str] = {
    Outcome.ACCEPT: "accepted",
    Outcome.REJECT: "rejected",
    Outcome.LOCKED: "locked",
    Outcome.NOT_ENROLLED: "not_admitted",
    Outcome.ERROR: "faults",
}


def by_door(transaction: Transaction, request: GetReport, counts: DoorCounts) -> Report:
    sums = _add_up(counts.between(transaction, *_month(request)))
    names = sorted({*doors.expected_names(transaction), *filter(None, sums)})
    subjects = [*names, *([None] if None in sums else [])]
    rows = [Tally(name, "", **sums[name]) for name in subjects[_page(request)]]
    return _report(transaction, request, rows, len(subjects))


def by_person(transaction: Transaction, request: GetReport, everyone: Sequence[Listing]) -> Report:
    """The last row is for the attempts that belong to nobody."""
    start, end = _month(request)
    page = everyone[_page(request)]
    sums = _add_up(usage.attempts_by_person(transaction, start, end, [p.pseudonym for p in page]))
    rows = [Tally(each.user, each.details.name, **sums[each.pseudonym]) for each in page]
    if len(everyone) in range(len(everyone) + 1)[_page(request)]:
        rest = _add_up(usage.attempts_by_nobody(transaction, start, end))
        rows.append(Tally(None, "", **rest[None]))
    return _report(transaction, request, rows, len(everyone) + 1)


def _add_up(counts: Iterable[usage.Count]) -> defaultdict[str | None, Counter[str]]:
    sums: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for key, outcome, is_by_pin, attempts in counts:
        own = sums[key]
        own["attempts"] += attempts
        own[_COLUMNS.get(outcome, "other")] += attempts
        own["by_pin"] += attempts if is_by_pin and outcome == Outcome.ACCEPT else 0
    return sums


def _month(request: GetReport) -> tuple[float, float]:
    year, month = request.month.year, request.month.month
    return usage.local_midnight(year, month, 1), usage.local_midnight(year, month + 1, 1)


def _page(request: GetReport) -> slice:
    return slice(request.offset, request.limit and request.offset + request.limit)


def _report(transaction: Transaction, request: GetReport, rows: list[Tally], total: int) -> Report:
    pruned_until = usage.pruned_until(transaction)
    is_cut = pruned_until is not None and pruned_until > _month(request)[0]
    return Report(tuple(rows), total, pruned_until if is_cut else None)
