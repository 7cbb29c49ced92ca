"""The running verifier: latency, restart, memory, and the commands as whole processes.

    python -m benchmarks.service CORPUS [--profiles 100 100000]

The signatures are the corpus's. Latency runs from the pad sending a signature to the client having
the outcome, so it holds decoding, scoring, the replay check, the refresh and the commit to disk.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median, quantiles

from paraph.client import Refused
from paraph.formats import read_signature, write_signature
from paraph.places import Places
from paraph.settings import Settings
from paraph.signature import Point, Signature
from paraph_tools.evaluation.corpora import find_writers
from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.store import people
from paraph_verifier.store.store import open_store
from tests.peers import NO_RATE_LIMIT, genuine, quick_pad
from tests.processes import resident_mb

SETTINGS = f"[verifier]\n{NO_RATE_LIMIT}\nlockout = {{ delay_after = 999, lock_after = 999 }}"
SIGNING_S = 0.04  # stands for the seconds in which a person signs, and the verifier prepares


def enroll_writers(admins, corpus):
    """Returns the attempts to make, as (id, signature), in a seeded order."""
    attempts = []
    for writer in find_writers(corpus)[:100]:
        own = [read_signature(sample.path) for sample in writer.genuine]
        forged = [read_signature(sample.path) for sample in writer.forgeries[:3]]
        with suppress(Refused):
            for admin in admins:
                admin.enroll(writer.name, own[:5], consent="benchmark")
            attempts += [(writer.name, signature) for signature in own[5:] + forged]
    random.Random(0).shuffle(attempts)
    return attempts


def fill(home, total):
    """Add profiles straight to the store. They share their ink, which no lookup can tell."""
    ink = [genuine(number) for number in range(5)]
    packed = people.REFERENCES.pack(ink)
    prepacked = type("Prepacked", (type(people.REFERENCES),), {"pack": lambda *_: packed})
    kind = prepacked(people.REFERENCES.name, None)
    with open_store(Places.find(home), Settings().verifier) as store:
        with store.reading() as transaction:
            present = transaction.count(people.PERSON)
        for start in range(present, total, 1000):
            with store.writing() as transaction:
                for number in range(start, min(start + 1000, total)):
                    person = people.create(transaction, f"filler {number}", "benchmark")
                    person.parts[kind.name] = people.new_record_name(transaction, person.user)
                    transaction.add(kind, person.parts[kind.name], ink)
                    people.save(transaction, person)
        store.database.scrub()


def latency_ms(pad, client, user, signature):
    sent = []

    def sign():
        time.sleep(SIGNING_S)
        sent.append(time.perf_counter())

    pad.before_sending = sign
    result = pad.verify(client, user, signature)
    assert result.outcome in ("accept", "reject"), result
    return 1000 * (time.perf_counter() - sent[0])


def summary(times_ms):
    return f"median {median(times_ms):.1f} ms, p99 {quantiles(times_ms, n=100)[-1]:.1f} ms"


def restart(sandbox, pad, attempts):
    ready_s, first_ms, later_ms, waiting = [], [], [], iter(attempts)
    for _ in range(11):
        sandbox.stop("serve")
        started = time.perf_counter()
        sandbox.start("serve")
        ready_s.append(time.perf_counter() - started)
        sandbox.wait_for(lambda status: bool(status.pads))
        client = sandbox.client()
        first_ms.append(latency_ms(pad, client, *next(waiting)))
        later_ms += [latency_ms(pad, client, *next(waiting)) for _ in range(5)]
    print(f"ready after a restart: {median(ready_s):.2f} s")
    print(f"first decision {median(first_ms):.1f} ms, the next five {median(later_ms):.1f} ms")


def beside_the_longest(sandbox, pad, attempts):
    """Another pad sends minute-long signatures, against references as long, without a break."""
    longest = [Signature.from_strokes([_long_stroke(range(30 * n, 30 * n + 30))]) for n in range(4)]
    sandbox.admin().enroll("longest", longest[:3], consent="benchmark")
    stop, own_ms = threading.Event(), []

    def hog():
        with quick_pad(sandbox, "hog") as other:
            client = sandbox.client()
            while not stop.is_set():
                own_ms.append(latency_ms(other, client, "longest", longest[3]))

    thread = threading.Thread(target=hog)
    thread.start()
    client = sandbox.client()
    times_ms = [latency_ms(pad, client, *attempt) for attempt in attempts[:200]]
    stop.set()
    thread.join()
    print(
        f"beside {longest[3].duration_s:.0f} s signatures ({median(own_ms):.0f} ms each):", end=" "
    )
    print(summary(times_ms))


def _long_stroke(numbers):
    points = [p for n in numbers for stroke in genuine(n).strokes() for p in stroke]
    return [Point(index / 100, *point[1:]) for index, point in enumerate(points[:5900])]


def commands(sandbox, attempt):
    user, signature = attempt
    write_signature(sandbox.home / "probe.json", signature)
    program = Path(sys.executable).with_name("paraph")
    environment = os.environ | {"PARAPH_HOME": str(sandbox.home)}
    for words in (["--help"], ["status"], ["verify", user, sandbox.home / "probe.json"]):
        times_s = []
        for _ in range(15):
            started = time.perf_counter()
            subprocess.run([program, *words], env=environment, capture_output=True)
            times_s.append(time.perf_counter() - started)
        print(f"paraph {words[0]}: {median(times_s):.3f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--profiles", type=int, nargs="+", default=[100, 100_000])
    parser.add_argument("--attempts", type=int, default=1000)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        boxes = [
            stack.enter_context(Sandbox(folder / str(size), SETTINGS, pad=False))
            for size in arguments.profiles
        ]
        attempts = enroll_writers([box.admin() for box in boxes], arguments.corpus)
        for box, size in zip(boxes, arguments.profiles, strict=True):
            fill(box.home, size)
        os.sync()
        doors = [(stack.enter_context(quick_pad(box)), box.client()) for box in boxes]
        # The stores take turns, so that a busy moment of the machine hits them alike.
        timed = [
            [latency_ms(*door, *attempt) for door in doors]
            for attempt in attempts[: arguments.attempts]
        ]
        by_store = zip(*timed, strict=True)
        for box, size, times_ms in zip(boxes, arguments.profiles, by_store, strict=True):
            on_disk_mb = (box.home / "store.db").stat().st_size / 1e6
            pid = box.processes["serve"].pid
            print(f"{size} profiles, {len(times_ms)} attempts: {summary(times_ms)};", end=" ")
            print(f"{resident_mb(pid):.0f} MB resident,", end=" ")
            print(f"{resident_mb(pid, 'RssAnon'):.0f} MB of it heap; {on_disk_mb:.0f} MB on disk")
        restart(boxes[-1], doors[-1][0], attempts[::-1])
        commands(boxes[-1], attempts[0])
        beside_the_longest(boxes[0], doors[0][0], attempts)


if __name__ == "__main__":
    main()
