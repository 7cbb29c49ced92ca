"""Answers to an admin's questions: who is there, what happened, and a month's report."""

from collections.abc import Iterator
from contextlib import contextmanager

from paraph.messages import admin as m
from paraph.messages.doors import GetReport, Report
from paraph.settings.verifier import VerifierSettings
from paraph_verifier import reports
from paraph_verifier.directory import Directory
from paraph_verifier.roster import describe, require_person
from paraph_verifier.store import people, usage
from paraph_verifier.store.door_counts import DoorCounts
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store


class Inquiries:
    def __init__(self, store: Store, settings: VerifierSettings, counts: DoorCounts) -> None:
        self._store = store
        self._settings = settings
        self._counts = counts
        self._directory = Directory(settings.lockout)

    @contextmanager
    def _reading(self) -> Iterator[Transaction]:
        """Building the directory takes seconds."""
        with self._store.reading() as transaction:
            self._store.database.allow_long_work(transaction.connection)
            yield transaction

    def keep_up(self) -> None:
        """So that nobody who has been erased stays in memory."""
        if not self._directory.is_built:
            return
        with self._reading() as transaction:
            self._directory.everyone(transaction)

    def find_people(self, request: m.FindPeople, actor: str) -> m.FoundPeople:
        with self._reading() as transaction:
            found = self._directory.find(transaction, request)
            page = found[request.offset : request.offset + request.limit]
            fresh = filter(None, (people.find(transaction, each.user) for each in page))
            users = tuple(describe(transaction, person, self._settings) for person in fresh)
        return m.FoundPeople(users, len(found))

    def read_history(self, request: m.ReadHistory, actor: str) -> m.History:
        with self._reading() as transaction:
            person = None if request.user is None else require_person(transaction, request.user)
            pseudonym = person.pseudonym if person else None
            records = usage.history(transaction, request, pseudonym, request.limit + 1)
            users = {record.user for record in records if record.user}
            named = filter(None, (people.find(transaction, user) for user in users))
            names = {each.user: each.details.name for each in named}
        page = tuple(records[: request.limit])
        return m.History(page, len(records) > request.limit, names)

    def report(self, request: GetReport, actor: str) -> Report:
        with self._reading() as transaction:
            if request.by == "door":
                return reports.by_door(transaction, request, self._counts)
            return reports.by_person(transaction, request, self._directory.everyone(transaction))
