"""The verifier's CPU time for an accept with refresh on PostgreSQL, beside the first release's.

    python -m benchmarks.accepts

Remote doors sign over CURVE, with synthetic signatures. Each person enrolls five and then signs
eight times, so the profile grows to ten references, and is read and prepared anew each time. The
releases take turns, on the same libraries, and the least time of each counts.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from paraph.client import Client
from tests.peers import QuickPad, enroll, genuine, wait_for_pad
from tests.postgres import Postgres
from tests.processes import cpu_s
from tests.site import Site

CHECKOUT = Path(__file__).resolve().parents[1]
DOORS, PEOPLE_PER_DOOR, TURNS = 4, 20, 8


def sign_in_turns(pad, home):
    with Client(home) as client:
        for turn in range(TURNS):
            for person in range(PEOPLE_PER_DOOR):
                assert pad.verify(client, f"{pad.name} {person}", genuine(5 + turn)).accepted


def measure_ms(site):
    (verifier,), doors = site.verifiers, []
    for name in (f"door {number}" for number in range(DOORS)):
        for person in range(PEOPLE_PER_DOOR):
            enroll(site.admin, f"{name} {person}")
        home = site.door(name)
        doors.append((site.enter_context(QuickPad(home, name)), home))
        wait_for_pad(verifier, name)
    before_s = cpu_s(verifier.processes["serve"].pid)
    with ThreadPoolExecutor(DOORS) as pool:
        list(pool.map(sign_in_turns, *zip(*doors, strict=True)))
    spent_s = cpu_s(verifier.processes["serve"].pid) - before_s
    assert all(user.refreshed_references == 5 for user in site.admin.users())
    return 1000 * spent_s / (DOORS * PEOPLE_PER_DOOR * TURNS)


def measure_in(source, database):
    """This file runs on either release, with that release's own test peers."""
    folders = [source, *(package.parent for package in source.glob("*/paraph*/"))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    command = [sys.executable, "-P", __file__, "--database", database]
    return float(subprocess.check_output(command, env=environment, cwd=source))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--database", help="measure only the Paraph that Python finds, on this URL")
    options = parser.parse_args()
    if options.database:
        with tempfile.TemporaryDirectory() as home, Site(Path(home), options.database, 1) as site:
            print(measure_ms(site))
        return
    first = CHECKOUT / "build/first-release"
    subprocess.run([CHECKOUT / "tests/first-release", first], check=True)
    with Postgres() as postgres:
        rounds = [
            [measure_in(source, postgres.new_database()) for source in (first, CHECKOUT)]
            for _ in range(options.rounds)
        ]
    then_ms, now_ms = map(min, zip(*rounds, strict=True))
    print(f"First release {then_ms:.1f} ms, now {now_ms:.1f} ms: {now_ms / then_ms:.2f} of it")


if __name__ == "__main__":
    main()
