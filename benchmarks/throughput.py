"""Decisions per second of one and of two verifiers on one PostgreSQL database.

    python -m benchmarks.throughput

Remote doors on loopback sign without a break, over CURVE, with synthetic signatures. Each door has
20 people, so that a profile is read and prepared anew for nearly every attempt, as at a real site.
"""

import argparse
import itertools
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from paraph.client import Client
from tests.peers import QuickPad, enroll, genuine, wait_for_pad
from tests.postgres import Postgres
from tests.processes import cpu_s
from tests.site import Site

PEOPLE_PER_DOOR = 20


def keep_signing(pad, home, probes, until):
    outcomes = Counter()
    with Client(home) as client:
        for number in itertools.takewhile(lambda _: time.monotonic() < until, itertools.count()):
            turn, person = divmod(number, PEOPLE_PER_DOOR)
            result = pad.verify(client, f"{pad.name} {person}", probes[turn % len(probes)])
            outcomes[result.outcome.value] += 1
    return outcomes


def measure(site, doors, seconds):
    probes, pads = [genuine(number) for number in range(5, 105)], []
    for number in range(doors):
        name, turn = f"door {number}", number % len(site.verifiers)
        for person in range(PEOPLE_PER_DOOR):
            enroll(site.admin, f"{name} {person}")
        home = site.door(name, only=turn)
        pads.append((site.enter_context(QuickPad(home, name)), home))
        wait_for_pad(site.verifiers[turn], name)
    pids = [verifier.processes["serve"].pid for verifier in site.verifiers]
    before_s, until = sum(map(cpu_s, pids)), time.monotonic() + seconds
    with ThreadPoolExecutor(doors) as pool:
        outcomes = sum(pool.map(lambda door: keep_signing(*door, probes, until), pads), Counter())
    decisions = outcomes["accept"] + outcomes["reject"]
    each_ms = 1000 * (sum(map(cpu_s, pids)) - before_s) / decisions
    print(f"{len(pids)} verifiers: {decisions / seconds:.0f} decisions a second,", end=" ")
    print(f"{each_ms:.1f} ms of verifier CPU each; {dict(outcomes)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--doors", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=15)
    arguments = parser.parse_args()
    with Postgres() as postgres:
        for verifiers in (1, 2):
            with (
                tempfile.TemporaryDirectory() as folder,
                Site(Path(folder), postgres.new_database(), verifiers) as site,
            ):
                measure(site, arguments.doors, arguments.seconds)


if __name__ == "__main__":
    main()
