"""Each page of the desk, with 100,000 people and a million audit records. All are synthetic."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import httpx

from paraph.messages.people import Change, Details
from paraph.places import Places
from paraph.settings import Settings
from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.policy.lockout import Lockout
from paraph_verifier.store import audit, doors, people, schema
from paraph_verifier.store.clock import DAY_S
from paraph_verifier.store.records import ChainEnd
from paraph_verifier.store.store import open_store

LIMIT_S = 0.3
RUNS = 5
BATCH = 10_000
DOORS = [f"door {number}" for number in range(30)]
FIRST_NAMES = ["José", "Ada", "Zoë", "Li", "Søren", "Amara", "Иван", "Grace", "Omar", "Mei"]
OUTCOMES = {
    ("accept", None): 900,
    ("reject", "mismatch"): 60,
    ("timeout", "no-signature"): 30,
    ("not-enrolled", "wrong-door"): 9,
    ("locked", "delayed"): 1,
}


def add_people(store, count, rng):
    """Without ink, which no page of the desk reads."""
    pseudonyms = []
    for start in range(0, count, BATCH):
        with store.writing() as transaction:
            for number in range(start, min(start + BATCH, count)):
                person = people.create(transaction, f"e{number}", "benchmark")
                name = f"{rng.choice(FIRST_NAMES)} {rng.randbytes(4).hex().title()}"
                last_day = date.today() + timedelta(rng.randrange(-20, 2000))
                own = tuple(rng.sample(DOORS, 3))
                person.details = Details(name, (str(10**7 + number),), own, last_day=last_day)
                person.expiry = transaction.moment.expiry_after(1000)
                person.lockout = Lockout(20 * (number % 500 == 0))
                people.save(transaction, person)
                badge = people.badge_name(transaction, person.details.badges[0])
                transaction.add(people.BADGE, badge, people.Alias(person.user))
                pseudonyms.append(person.pseudonym)
    with store.writing() as transaction:
        for name in DOORS:
            doors.save(transaction, doors.KnownDoor(name, last_seen=transaction.now))
    return pseudonyms


def add_records(store, count, days, pseudonyms, rng):
    """A valid chain, written many rows at a time."""
    for start in range(0, count, BATCH):
        with store.writing() as transaction:
            key, end, rows = transaction.secret_for("audit"), transaction.state.audit_head, []
            for number in range(start, min(start + BATCH, count)):
                (decision,) = rng.choices(list(OUTCOMES), list(OUTCOMES.values()))
                entry = audit.Entry(
                    "verify", rng.choice(pseudonyms), *decision, rng.gauss(3, 2), rng.choice(DOORS)
                )
                when = transaction.now - days * DAY_S * (1 - number / count)
                row = entry._asdict() | {"time": when, "clock_s": transaction.clock_s}
                row["serial"] = end.serial + 1
                end = ChainEnd(row["serial"], audit.link_of(key, end.link, row))
                rows.append(row | {"link": end.link})
            transaction.connection.execute(schema.audit.insert(), rows)
            transaction.state.audit_head = end


def pages(people_count, days):
    day = date.today() - timedelta(days // 2)
    month, day = str(day.replace(day=1)), str(day)
    return {
        "People": [("people/find", {})],
        "People, a late page": [("people/find", {"offset": people_count - 10})],
        "People, 'jose'": [("people/find", {"text": "jose"})],
        "People, a badge": [("people/find", {"text": "10054321"})],
        "People, locked": [("people/find", {"state": "locked"})],
        "People, ready at a door": [("people/find", {"state": "ready", "door": DOORS[3]})],
        "A person": [("people/show", {"user": "e7"}), ("history", {"user": "e7"})],
        "A change, then People": [
            ("people/change", lambda: {"change": {"user": "e8", "name": os.urandom(4).hex()}}),
            ("people/find", {"text": "e"}),
        ],
        "Decisions": [("history", {})],
        "Decisions, a day": [("history", {"day": day})],
        "Decisions, locked at a door": [("history", {"outcome": "locked", "door": DOORS[3]})],
        "Decisions, all filters": [
            ("history", {"outcome": "accept", "door": DOORS[3], "day": day})
        ],
        "Decisions, no match": [("history", {"door": "none such"})],
        "Doors": [("doors", None)],
        "Report by door": [("report", {"month": month, "by": "door"})],
        "Report by person": [("report", {"month": month, "by": "person"})],
        "Report by person, last page": [
            ("report", {"month": month, "by": "person", "offset": people_count - 10})
        ],
        "Scans": [("reviews", None)],
    }


def time_page(http, requests):
    began = time.perf_counter()
    for path, body in requests:
        sent = body() if callable(body) else body
        (http.get(path) if sent is None else http.post(path, json=sent)).raise_for_status()
    return time.perf_counter() - began


def time_desk(home, days):
    """Returns the pages that are over the limit."""
    command = [sys.executable, "-m", "paraph_cli", "desk"]
    environment, began = {**os.environ, "PARAPH_HOME": str(home)}, time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as desk:
        try:
            url, ticket = next(line.strip() for line in desk.stdout if "http://" in line).split("#")
            print(f"The desk printed its link after {time.perf_counter() - began:.1f} s")
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
                key = http.post("session", json={"ticket": ticket}).json()["key"]
                http.headers["Authorization"] = f"Bearer {key}"
                people_count = http.post("people/find", json={}).json()["total"]
                print(f"{'Page':30}{'median':>10}{'slowest':>10}")
                slow = []
                for name, requests in pages(people_count, days).items():
                    times = [time_page(http, requests) for _ in range(RUNS)]
                    print(f"{name:30}{1000 * median(times):7.0f} ms{1000 * max(times):7.0f} ms")
                    slow += [name] * (median(times) > LIMIT_S)
                return slow
        finally:
            desk.terminate()


def time_import(admin, count):
    first = admin.find_people(limit=1).total
    changes = [Change(f"new {n}", "Name", (f"N{n}",)) for n in range(first, first + count)]
    began = time.perf_counter()
    plan = admin.plan_import(changes)
    planned = time.perf_counter()
    admin.import_people(changes, plan.digest)
    print(f"{count} new people: {planned - began:.1f} s to plan,", end=" ")
    print(f"{time.perf_counter() - planned:.1f} s to plan again and write")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--days", type=int, default=10, help="over which the records lie")
    parser.add_argument("--home", type=Path, help="keep the store here, and fill it only once")
    options, rng = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        home = options.home or Path(folder)
        if not Places.find(home).store.exists():
            with open_store(Places.find(home), Settings().verifier, create=True) as store:
                pseudonyms = add_people(store, options.people, rng)
                add_records(store, options.records, options.days, pseudonyms, rng)
        with Sandbox(home, pad=False) as sandbox:
            slow = time_desk(home, options.days)
            time_import(sandbox.admin(), 1000)
    sys.exit(f"over {LIMIT_S} s: {', '.join(slow)}" if slow else 0)


if __name__ == "__main__":
    main()
