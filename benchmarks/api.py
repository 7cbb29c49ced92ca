"""What the HTTP API adds to an attempt, and how long it takes to find a sale among a million.

    python -m benchmarks.api

The pad answers at once with a synthetic signature, so that only the software is timed. Attempts
through the Python client and through the API take turns, each under a reference.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from paraph.places import Places
from paraph.settings import load_settings
from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.store import sales
from paraph_verifier.store.schema import records
from paraph_verifier.store.store import open_store
from tests.peers import NO_RATE_LIMIT, enroll, genuine, quick_pad
from tests.terminal.rig import Door

LIMITS_MS = {"added": 10, "found": 50}
SETTINGS = f"[verifier]\nrefresh = false\n{NO_RATE_LIMIT}\n"
BATCH = 10_000


def timed_ms(work, *arguments, **options):
    began = time.perf_counter()
    answer = work(*arguments, **options)
    return 1000 * (time.perf_counter() - began), answer


def fill(sandbox, count):
    """Copies of one real sale, under the references 0 to `count` of the till `bench`."""
    places = Places.find(sandbox.home)
    with open_store(places, load_settings(places).verifier) as store:
        for first in range(0, count, BATCH):
            with store.writing() as transaction:
                name = sales.name_of(transaction, "model", "till bench")
                closed, details = (
                    transaction.require(k, name) for k in (sales.SALE, sales.DETAILS)
                )
                rows = []
                for reference in map(str, range(first, min(first + BATCH, count))):
                    name = sales.name_of(transaction, reference, "till bench")
                    own = replace(details, sale=replace(details.sale, reference=reference))
                    for kind, content in ((sales.SALE, closed), (sales.DETAILS, own)):
                        place = f"{kind.name}/{name}"
                        sealed = store.sealer.seal(transaction.key_id, place, kind.pack(content))
                        rows.append({"kind": kind.name, "name": name, "sealed": sealed})
                alike = {"key_id": transaction.key_id, "padding": store.database.padding}
                transaction.connection.execute(records.insert().values(alike), rows)


def attempts_ms(door, pad, till, count):
    client, times = door.sandbox.client(), {"client": [], "api": []}
    for number in range(count):
        if number % 10 == 0:
            for way in times:
                enroll(door.sandbox.admin(), f"{way} {number}")
        first, reference = number - number % 10, f"sale {number}"
        pad.signatures.put(genuine(5 + number % 10))
        direct_ms, result = timed_ms(
            client.verify, f"client {first}", reference=reference, timeout_s=4
        )
        pad.signatures.put(genuine(5 + number % 10))
        api_ms, answer = timed_ms(door.sell, till, reference, id=f"api {first}", timeout_s=4)
        if result.accepted and answer.json()["outcome"] == "accept":
            times["client"].append(direct_ms)
            times["api"].append(api_ms)
    return [statistics.median(each) for each in times.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sales", type=int, default=1_000_000)
    count = parser.parse_args().sales
    with (
        tempfile.TemporaryDirectory() as home,
        Sandbox(Path(home), SETTINGS, pad=False) as sandbox,
        quick_pad(sandbox) as pad,
        Door(sandbox, others=SETTINGS) as door,
    ):
        till = door.till("bench")
        enroll(sandbox.admin(), "ada")
        pad.signatures.put(genuine(5))
        door.sell(till, "model", id="ada", detail="€ 42.50")
        fill(sandbox, count)
        found_ms = []
        for reference in random.Random(1).choices(range(count), k=200):
            took_ms, answer = timed_ms(door.http.get, f"/v1/attempts/{reference}", headers=till)
            assert answer.json()["reference"] == str(reference)
            found_ms.append(took_ms)
        direct_ms, api_ms = attempts_ms(door, pad, till, 200)
    slow_ms = statistics.quantiles(found_ms, n=100)[98]
    print(
        f"An accept takes {direct_ms:.1f} ms by the client and {api_ms:.1f} ms by the API (medians)"
    )
    print(
        f"One of {count:,} sales: median {statistics.median(found_ms):.1f} ms, p99 {slow_ms:.1f} ms"
    )
    return api_ms - direct_ms > LIMITS_MS["added"] or slow_ms > LIMITS_MS["found"]


if __name__ == "__main__":
    sys.exit(main())
