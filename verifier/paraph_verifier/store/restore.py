"""Restoring a backup. All the work is done on drafts, and the store changes in one last step."""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from paraph.errors import Fault, InputError
from paraph.places import DATABASE_PASSWORD, SETTINGS, Places
from paraph.settings import Settings, load_settings
from paraph_verifier.store import (
    audit,
    enclosures,
    merging,
    people,
    rotation,
    trail_merging,
    unreadable,
)
from paraph_verifier.store.backup import enclosed_keys
from paraph_verifier.store.clock import StoreClock
from paraph_verifier.store.database import Damaged, Database
from paraph_verifier.store.draft import DraftDatabase
from paraph_verifier.store.integrity import Summary, examine
from paraph_verifier.store.keyfile import (
    StoreKeys,
    keep_only,
    key_id,
    read_keys,
    retired_path,
    write_keys,
)
from paraph_verifier.store.peer_keys import PEER_KEY
from paraph_verifier.store.records import STATE, ChainEnd, Transaction
from paraph_verifier.store.schema import REVISION, records
from paraph_verifier.store.sealing import KeyMissing, Sealer, Tampered
from paraph_verifier.store.store import (
    Store,
    database_of,
    end_first_start,
    key_path,
    sole_use,
    sole_use_of_key,
)


class RestoreRequest(NamedTuple):
    source: Path
    actor: str
    key_files: Sequence[Path] = ()
    bring_back: Sequence[str] = ()
    accept_damage: bool = False
    discard_store: bool = False
    confirm: Callable[[str], None] = lambda question: None


class Restored(NamedTuple):
    """Without `carried_forward`, nothing is known of what happened after the backup."""

    summary: Summary
    carried_forward: bool
    changes: merging.Changes
    files: dict[str, list[str]]
    set_aside: Path | None


def restore(places: Places, request: RestoreRequest) -> Restored:
    with ExitStack() as stack:
        places.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        places.config.mkdir(parents=True, exist_ok=True)
        complaint = "the verifier is running; stop it, restore, and start it again"
        stack.enter_context(sole_use(places.state, complaint))
        stack.enter_context(sole_use_of_key(places))
        return _Restore(places, request, stack).run()


def restore_files(places: Places, request: RestoreRequest) -> dict[str, list[str]]:
    """For a host whose store is on PostgreSQL, and has come to no harm."""
    with ExitStack() as stack:
        places.config.mkdir(parents=True, exist_ok=True)
        stack.enter_context(sole_use_of_key(places))
        return _Restore(places, request, stack, places.config).run_for_files()


class _Restore:
    def __init__(
        self, places: Places, request: RestoreRequest, stack: ExitStack, folder: Path | None = None
    ) -> None:
        self._places = places
        self._request = request
        self._stack = stack
        self._unreadable: Path | None = None
        self._folder = folder or places.state
        self._is_first_start = places.first_start.exists()
        key_file = key_path(places)
        self._own_keys = read_keys(key_file) if key_file.exists() else {}
        self._local_keys = _read_all(key_file.parent.glob(retired_path(key_file, "*").name))
        self._local_keys |= self._own_keys
        self._keys = self._local_keys | _read_all(request.key_files)
        self._backup = self._open_backup()
        with self._backup.reading() as transaction:
            self._found = examine(transaction)
            self._files = enclosures.take_out(transaction)
            transaction.connection.commit()
        self._check_backup()

    def _draft_of(self, database: Database) -> DraftDatabase:
        draft = self._stack.enter_context(closing(DraftDatabase(self._folder)))
        draft.fill_from(database)
        return draft

    def _open_backup(self) -> Store:
        source = self._request.source
        with closing(Database(source)) as file:
            try:
                if file.revision() is None:
                    raise Fault("it has no tables")
                with file.reading() as connection:
                    if sa.inspect(connection).has_table(enclosed_keys.name):
                        keys = connection.scalars(enclosed_keys.select())
                        self._keys |= {key_id(key): key for key in keys}
            except Fault as error:
                cause = str(error).rpartition(": ")[2]
                raise InputError(f"{source} is not a Paraph backup: {cause}") from None
            self._backup_draft = self._draft_of(file)
        try:
            return Store(self._backup_draft, lambda: self._keys)
        except KeyMissing:
            with self._backup_draft.reading() as connection:
                name = _key_id_of_state(connection)
            advice = "pass --key with the store.key of the machine and time that it was made at"
            raise InputError(f"{source} needs the store key {name}; {advice}") from None
        except Tampered:
            raise InputError(f"{source} is too damaged to open; try an older backup") from None

    def _check_backup(self) -> None:
        if self._backup_draft.is_partial:
            self._found = self._found._replace(problem="some of its pages cannot be read")
        if self._found.problem and not self._request.accept_damage:
            advice = "try an older backup, or pass --accept-damage to restore the rest"
            if missing := [name for name in self._found.key_ids if name not in self._keys]:
                advice = f"pass --key if you have the key {missing[0]}; else {advice}"
            raise InputError(f"{self._request.source} is damaged: {self._found.problem}; {advice}")
        with self._backup.reading() as transaction:
            for user in self._request.bring_back:
                if not people.exists(transaction, user):
                    raise InputError(f"{self._request.source} does not hold {user}")

    def run_for_files(self) -> dict[str, list[str]]:
        places = self._places
        local = self._stack.enter_context(closing(Database(places.store)))
        is_new = self._is_new_machine(local)
        is_new = is_new and not (places.store.exists() and self._open_current(local))
        files = enclosures.put_back(places, self._files, is_new_machine=is_new)
        if is_new:
            self._write_key_file(kept_keys := self._keys_to_keep(None))
            keep_only(key_path(places), kept_keys)
            end_first_start(places)
        return files

    def run(self) -> Restored:
        places, request = self._places, self._request
        local = self._stack.enter_context(closing(Database(places.store)))
        target, is_new_machine = self._choose_target(local)
        if not target.path:
            target.shut_others_out()
        current = None
        if target.path.exists() if target.path else target.revision():
            request.confirm(f"Restore {request.source} into {target.name}?")
            current = None if request.discard_store else self._open_current(target)
        elif places.store.exists() and not request.discard_store:
            with suppress(InputError):  # the store that is moving to PostgreSQL, if it is ours
                current = self._open_current(local)
        result = current or self._backup
        kept_keys = self._keys_to_keep(current)
        if current and kept_keys.keys() <= self._own_keys.keys():
            # It only lacked the backup's key, unless it has neither the store nor settings.
            is_new_machine &= not (target.path or enclosures.has_settings(places))
        changes = self._merge(current, next(iter(kept_keys)))
        rotation.seal_anew(result)
        with result.reading() as transaction:
            summary = examine(transaction)
        if summary.problem:
            raise Fault(f"nothing was changed, as the result is not whole: {summary.problem}")
        # The files come first: until the store is there, running this again finds a new machine.
        files = enclosures.put_back(places, self._files, is_new_machine=is_new_machine)
        self._write_key_file(kept_keys)
        assert isinstance(result.database, DraftDatabase)
        aside = unreadable.set_aside(self._unreadable) if self._unreadable else None
        result.database.replace(target)
        keep_only(key_path(places), kept_keys)
        end_first_start(places)
        summary = summary._replace(problem=self._found.problem)
        return Restored(summary, current is not None, changes, files, aside)

    def _choose_target(self, local: Database) -> tuple[Database, bool]:
        """By this machine's settings or, where nobody has set it up yet, by the backup's."""
        is_new = self._is_new_machine(local)
        settings = load_settings(self._places)
        if is_new and SETTINGS in self._files and not enclosures.has_settings(self._places):
            text = self._files[SETTINGS].content.decode("utf-8-sig")
            settings = msgspec.convert(tomllib.loads(text), Settings)
            if settings.verifier.database and self._request.discard_store:
                raise InputError(
                    "the backup's settings name a database, which may be a site's live one; to "
                    "discard it, name it in this machine's settings first"
                )
        if settings.verifier.database is None:
            return local, is_new
        password = self._files.get(DATABASE_PASSWORD)
        target = database_of(
            self._places, settings.verifier, password.content if password else None
        )
        return self._stack.enter_context(closing(target)), is_new

    def _is_new_machine(self, local: Database) -> bool:
        if self._is_first_start or self._found.key_ids[-1] not in self._local_keys:
            return True
        # The key is here. Was it copied by hand, onto a bare machine or over a fresh install?
        if not self._places.store.exists():
            return not self._places.settings.exists()
        with suppress(Fault), local.reading() as connection:
            used = connection.scalars(sa.select(records.c.key_id).distinct())
            return not self._local_keys.keys() & set(used)
        return False

    def _open_current(self, database: Database) -> Store | None:
        """A copy of what the store holds now. None if that is nothing worth keeping."""
        is_unmarked = False
        with suppress(Damaged):
            is_unmarked = database.revision() not in (None, REVISION)
        draft = self._draft_of(database)
        advice = "or pass --discard-store to lose all that it holds"
        try:
            store, may_be_ours = Store(draft, lambda: self._keys), True
        except (Tampered, KeyMissing):
            may_be_ours = self._rebuild_state(draft, is_unmarked)
            store = Store(draft, lambda: self._keys)
        with store.reading() as transaction, self._backup.reading() as backup:
            is_in_use = transaction.count(people.PERSON) or transaction.count(PEER_KEY)
            counts = sa.select(records.c.key_id).group_by(records.c.key_id)
            # A key that one record alone names is a damaged name.
            for name in transaction.connection.scalars(counts.having(sa.func.count() > 1)).all():
                if is_in_use and name not in self._keys:
                    cause = f"{database.name} needs the key {name}"
                    raise InputError(f"{cause}; pass it with --key, {advice}")
            if may_be_ours and transaction.state.secret == backup.state.secret:
                return store
        if is_in_use:
            cause = f"{database.name} is another store than the backup's, and it is in use"
            raise InputError(f"{cause}; check that this is the right backup, {advice}")
        self._unreadable = database.path if draft.is_partial else None
        return None

    def _rebuild_state(self, draft: DraftDatabase, is_unmarked: bool) -> bool:
        """Give it the backup's secret, and tell whether its other records bear that out."""
        with self._backup.reading() as backup, draft.migrating() as connection:
            state = backup.state
            transaction = Transaction(
                connection, Sealer(lambda: self._keys), StoreClock(), draft.padding
            )
            transaction.begin_with(state, backup.key_id)
            first = next(audit.rows(transaction), None)
            if first and first["serial"] > state.audit_pruned.serial + 1:
                state.audit_pruned = state.audit_head = ChainEnd(first["serial"], first["link"])
            if last := trail_merging.last_intact(transaction):
                state.audit_head = ChainEnd(last["serial"], last["link"])
                state.clock_s = max(state.clock_s, last["clock_s"])
            if is_unmarked:
                state.marks_since_serial = state.audit_head.serial
            if (name := _key_id_of_state(connection)) in self._own_keys:
                transaction.key_id = name
            elif backup.key_id in self._local_keys and self._own_keys:
                transaction.key_id = list(self._own_keys)[-1]
            transaction.put(STATE, "", state)
            return last is not None or any(
                person and people.handle(transaction, person.user) == handle
                for handle, person in transaction.scan(people.PERSON)
            )

    def _keys_to_keep(self, current: Store | None) -> StoreKeys:
        """The current key first. A key that has been retired never becomes current again."""
        if current:
            with current.reading() as transaction:
                name = transaction.key_id
            if name in self._own_keys:
                return rotation.from_current_on(self._own_keys, name)
        else:
            name = self._found.key_ids[-1]
        if name in self._local_keys and self._own_keys:
            return dict([list(self._own_keys.items())[-1]])
        return {name: self._keys[name]} if current else self._keys_to_adopt()

    def _keys_to_adopt(self) -> StoreKeys:
        """The one that the operator keeps safe: a given key that is not retired, or else this."""
        given = [path for path in self._request.key_files if ".retired-" not in path.name]
        names = [*_read_all(given)]
        backups = self._found.key_ids[-1]
        name = next((name for name in reversed(names) if name != backups), backups)
        return {name: self._keys[name]}

    def _write_key_file(self, kept: StoreKeys) -> None:
        """Until the store is swapped, the key file must open both the old one and the new."""
        write_keys(key_path(self._places), (self._own_keys | kept).values())

    def _merge(self, current: Store | None, key: str) -> merging.Changes:
        request = self._request
        with ExitStack() as stack:
            store = backup = stack.enter_context(self._backup.writing())
            merging.drop_damaged(backup)
            if current:
                store = stack.enter_context(current.writing())
                merge = merging.Merge(store, backup, request.bring_back, request.actor)
                merge.run()
                changes = merge.changes
            else:
                changes = merging.Changes(audit_records_damaged=trail_merging.mend(store, None))
                merging.mend_calendar(store, None)
                merging.end_pins(store)
                if self._unreadable:
                    unreadable.repeat_deletions(
                        self._unreadable, store, request.bring_back, request.actor, changes
                    )
            merging.drop_incomplete(store, changes)
            store.key_id, store.state.is_rotating = key, False
            added, damaged = changes.audit_records_added, changes.audit_records_damaged
            reason = "carried-forward" if current else "replaced"
            note = f"{added} records added, {damaged} damaged"
            entry = audit.Entry("restore", None, "done", reason, actor=request.actor)
            audit.append(store, entry._replace(reference=note))
        return changes


def _read_all(key_files: Iterable[Path]) -> StoreKeys:
    # A copy may lie on a stick whose file system has no modes.
    found = (read_keys(path, must_be_private=False) for path in key_files)
    return {name: key for keys in found for name, key in keys.items()}


def _key_id_of_state(connection: sa.Connection) -> str:
    return connection.scalar(sa.select(records.c.key_id).where(records.c.kind == STATE.name)) or ""
