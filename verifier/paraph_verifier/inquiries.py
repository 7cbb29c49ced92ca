"""Answers to an admin's questions: who is there, what happened, and a month's report."""

from collections import defaultdict

from paraph.messages import admin as m
from paraph.messages.doors import GetReport, Report, Tally
from paraph.outcome import Outcome
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.directory import Directory
from paraph_verifier.roster import describe, require_person
from paraph_verifier.store import doors, people, usage
from paraph_verifier.store.store import Store

_COUNTS = Tally.__struct_fields__[2:]
_COLUMN_OF = {
    outcome.value: _COUNTS.index(name)
    for outcome, name in {
        Outcome.ACCEPT: "accepted",
        Outcome.REJECT: "rejected",
        Outcome.LOCKED: "locked",
        Outcome.NOT_ENROLLED: "not_admitted",
        Outcome.ERROR: "faults",
    }.items()
}
_ATTEMPTS, _ACCEPTED, _BY_PIN, _OTHER = map(
    _COUNTS.index, ("attempts", "accepted", "by_pin", "other")
)


class Inquiries:
    def __init__(self, store: Store, settings: VerifierSettings) -> None:
        self._store = store
        self._settings = settings
        self._directory = Directory(settings.lockout)

    def keep_up(self) -> None:
        with self._store.reading() as transaction:
            self._directory.keep_up(transaction)

    def find_people(self, request: m.FindPeople, actor: str) -> m.FoundPeople:
        with self._store.reading() as transaction:
            found = self._directory.find(transaction, request)
            page = found[request.offset : request.offset + request.limit]
            fresh = filter(None, (people.find(transaction, each.user) for each in page))
            users = tuple(describe(transaction, person, self._settings) for person in fresh)
        return m.FoundPeople(users, len(found))

    def read_history(self, request: m.ReadHistory, actor: str) -> m.History:
        with self._store.reading() as transaction:
            person = None if request.user is None else require_person(transaction, request.user)
            pseudonym = person.pseudonym if person else None
            records = usage.history(transaction, request, pseudonym, request.limit + 1)
            users = {record.user for record in records if record.user}
            named = filter(None, (people.find(transaction, user) for user in users))
            names = {each.user: each.details.name for each in named}
        page = tuple(records[: request.limit])
        return m.History(page, len(records) > request.limit, names)

    def report(self, request: GetReport, actor: str) -> Report:
        year, month = request.month.year, request.month.month
        start, end = (usage.local_midnight(year, month + more, 1) for more in (0, 1))
        is_by_door = request.by == "door"
        with self._store.reading() as transaction:
            rows = usage.count_attempts(
                transaction, "pad" if is_by_door else "pseudonym", start, end
            )
            pruned_until = usage.pruned_until(transaction)
            listings = {} if is_by_door else self._directory.by_pseudonym(transaction)
            idle = doors.expected_names(transaction) if is_by_door else []
        counts: dict[str | None, list[int]] = defaultdict(lambda: [0] * len(_COUNTS))
        counts.update((door, [0] * len(_COUNTS)) for door in idle)
        for key, outcome, is_pin, count in rows:
            own = counts[key if is_by_door or key in listings else None]
            column = _COLUMN_OF.get(outcome, _OTHER)
            own[_ATTEMPTS] += count
            own[column] += count
            if is_pin and column == _ACCEPTED:
                own[_BY_PIN] += count
        known = sorted(filter(None, counts)) if is_by_door else filter(counts.get, listings)
        keys: list[str | None] = [*known, *([None] if None in counts else [])]

        def tally(key: str | None) -> Tally:
            listing = listings.get(key or "")
            subject = (listing.user, listing.details.name) if listing else (key, "")
            return Tally(*subject, *counts[key])

        page = tuple(map(tally, keys[request.offset :][: request.limit]))
        is_cut = pruned_until is not None and pruned_until > start
        return Report(page, len(keys), pruned_until if is_cut else None)
