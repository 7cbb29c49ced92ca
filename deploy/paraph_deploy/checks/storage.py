"""The secrets and the store."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from paraph.errors import Fault, InputError
from paraph.places import Places
from paraph_deploy.checks.date import date_findings
from paraph_deploy.checks.finding import (
    Finding,
    Severity,
    fault,
    needs_root,
    ok,
    skipped,
    warning,
    wrong_access,
)
from paraph_deploy.layout import Service
from paraph_deploy.plan import InstallPlan
from paraph_deploy.provisioning import why_not_create
from paraph_verifier.store import unreadable
from paraph_verifier.store.database import Database
from paraph_verifier.store.dates import check_date
from paraph_verifier.store.integrity import examine
from paraph_verifier.store.keyfile import read_keys
from paraph_verifier.store.schema import REVISION
from paraph_verifier.store.sealing import Tampered
from paraph_verifier.store.store import Store, database_of, key_path, no_store

LEAST_FREE_MB = 100
VERIFIER = f"{Service.VERIFIER}:{Service.VERIFIER}"
RESTORE = (
    "stop the verifier, leave the store in place, and run `paraph restore` with your last backup"
)


def check_secrets(plan: InstallPlan) -> Iterator[Finding]:
    for service in plan.services:
        for name in plan.secrets(service):
            path = plan.places.config / name
            if path.exists():
                problems = wrong_access("key", path, 0o600, "root:root" if plan.is_system else None)
                yield from problems or [ok("key", f"{path} is private")]
            else:
                maker = "`sudo paraph install`" if plan.is_system else "the service once"
                advice = why_not_create(plan, service, name, new_key=False)
                yield fault("key", f"{path} is missing", advice or f"run {maker}, which makes it")


def check_store(plan: InstallPlan) -> Iterator[Finding]:
    places, settings = plan.places, plan.settings.verifier
    if Service.VERIFIER not in plan.services:
        if places.state.exists() and os.access(places.state, os.X_OK) and places.store.exists():
            message = f"this door has no verifier, yet {places.store} still holds profiles"
            yield warning("store", message, "move them to the site with `paraph backup`; delete it")
        return
    key = key_path(places)
    problems = []
    if settings.database and os.access(places.store, os.F_OK):
        message = f"the store is on PostgreSQL, yet the former {places.store} is still here"
        yield warning("store", message, "delete it, since no erasure reaches it")
    if not settings.database and places.store.exists():
        yield from (problems := list(_check_files(plan)))
    if any(problem.status is Severity.FAULT for problem in problems):
        # SQLite would hand the wrong owner and mode on to its journal files.
        yield skipped("store", "it is not opened until that is mended")
    elif not key.exists():
        yield skipped("store", "it cannot be opened without its key")
    elif not os.access(key, os.R_OK):
        yield needs_root("store", key)
    else:
        database = database_of(places, settings)
        try:
            yield from _check_contents(places, database)
        finally:
            database.close()


def _check_files(plan: InstallPlan) -> Iterator[Finding]:
    folder, owner = plan.places.state, VERIFIER if plan.is_system else None
    if plan.is_system:
        yield from wrong_access("store", folder, 0o700, owner)
    for path in sorted(folder.glob(f"{plan.places.store.name}*")):
        if path.name.removeprefix(plan.places.store.name) in ("", "-wal", "-shm"):
            yield from wrong_access("store", path, 0o600, owner)
    for path in folder.glob(f"*{unreadable.SUFFIX}*"):
        message = f"{path}, which a restore set aside, may still hold profiles"
        yield warning("store", message, "delete it, since no erasure reaches it")
    if (free_mb := shutil.disk_usage(folder).free // 2**20) < LEAST_FREE_MB:
        message = (
            f"the disk of {folder} has {free_mb} MB free; once it is full, every attempt fails"
        )
        yield warning("store", message, "free some space")


def _check_contents(places: Places, database: Database) -> Iterator[Finding]:
    try:
        revision = database.revision()
        if database.path and revision:
            _check_pages(database)
    except (Fault, InputError) as error:
        yield fault("store", str(error), RESTORE if database.path else "check `verifier.database`")
        return
    if revision is None:
        yield fault("store", str(no_store(places, database)), "then start the verifier")
    elif revision != REVISION:
        mend = "upgrade Paraph" if revision > REVISION else "start this release's verifier"
        yield fault("store", f"{database.name} has the schema {revision}, not {REVISION}", mend)
    else:
        yield from _check_records(database, key_path(places))


def _check_records(database: Database, key: Path) -> Iterator[Finding]:
    try:
        with Store(database, lambda: read_keys(key)).reading() as transaction:
            database.allow_long_work(transaction.connection)
            if problem := examine(transaction).problem:
                raise Tampered(f"{database.name} is damaged: {problem}")
            date = check_date(transaction)
    except Tampered as error:
        yield fault("store", str(error), RESTORE)
    except Fault as error:
        yield fault("store", str(error), f"put this store's own key at {key}, with the mode 600")
    else:
        yield ok("store", f"{database.name} is sound, and the key opens it")
        yield from date_findings(date)


def _check_pages(database: Database) -> None:
    with database.reading() as connection:
        verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
    if verdict != "ok":
        raise Fault(f"the store {database.name} is damaged")
