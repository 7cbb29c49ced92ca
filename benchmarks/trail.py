"""`audit --csv` and `backup` of a million records, in units of `audit --verify`.

    python -m benchmarks.trail [--postgres]

The records are decisions on synthetic people, in a random order. CPU time is that of the command
and the verifier together. The commands take turns, and the least time of each counts.
"""

import argparse
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from paraph.places import Places
from paraph.settings import load_settings
from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.store import audit, people
from paraph_verifier.store.store import open_store
from tests.postgres import Postgres
from tests.processes import cpu_s

PEOPLE, PADS, SECONDS_APART = 2000, 40, 20


def fill(home, count):
    places, chance = Places.find(home), random.Random(0)
    store = open_store(places, load_settings(places).verifier, create=True)
    with store, store.writing() as transaction:
        store.database.allow_long_work(transaction.connection)
        persons = [people.create(transaction, f"person {n}", "form") for n in range(PEOPLE)]
        for person in persons:
            people.save(transaction, person)
        for age in range(count, 0, -1):
            score, pad = chance.gauss(3, 2), f"door {chance.randrange(PADS)}"
            outcome = ("accept", None) if score > 0 else ("reject", "mismatch")
            who = chance.choice(persons).pseudonym
            entry = audit.Entry("verify", who, *outcome, score, pad, f"key {pad}", None, 0.15)
            when = {"time": transaction.now - age * SECONDS_APART, "clock_s": transaction.clock_s}
            audit.append_row(transaction, entry._asdict() | when)


def seconds(sandbox, *arguments):
    """CPU time, and time on the clock."""

    def readings():
        own_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        return own_s + cpu_s(sandbox.processes["serve"].pid), time.perf_counter()

    before = readings()
    subprocess.run(
        [sys.executable, "-m", "paraph_cli", *arguments],
        env=os.environ | {"PARAPH_HOME": str(sandbox.home), "PYTHONUNBUFFERED": ""},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return [now - then for now, then in zip(readings(), before, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder, settings = Path(stack.enter_context(tempfile.TemporaryDirectory())), ""
        if options.postgres:
            settings = f"[verifier]\ndatabase = '{stack.enter_context(Postgres()).new_database()}'"
        sandbox = Sandbox(folder / "home", settings, pad=False)
        fill(sandbox.home, options.records)
        stack.enter_context(sandbox)
        commands = {
            "audit --verify": ["audit", "--verify"],
            "audit --csv": ["audit", "--csv"],
            "audit --json": ["audit", "--json"],
            "backup": ["backup", "--yes", folder / "backup"],
        }
        rounds = [
            [seconds(sandbox, *command) for command in commands.values()]
            for _ in range(options.rounds)
        ]
    least = [list(map(min, *times, times[0])) for times in zip(*rounds, strict=True)]
    print("| Command | CPU, s | In units | On the clock, s | In units |\n" + "|---" * 5 + "|")
    for name, times in zip(commands, least, strict=True):
        cells = (f"{own:.1f} | {own / unit:.2f}" for own, unit in zip(times, least[0], strict=True))
        print(f"| `{name}` |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
