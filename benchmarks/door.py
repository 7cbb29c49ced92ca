"""From the last lift of the pen to the till's answer, through real processes on a real clock.

    python -m benchmarks.door CORPUS...

Each writer enrolls with the first five signatures, and then signs the last ones on a simulated
serial pad. The till asks through the terminal's HTTP API. All settings are the defaults.
"""

import argparse
import itertools
import statistics
import sys
import tempfile
import time
from pathlib import Path

from paraph.client import Refused
from paraph.formats import read_signature
from paraph.signature import Signature
from paraph_tools.evaluation.corpora import find_writers
from paraph_tools.simulated.sampler import HOVER_S
from paraph_tools.simulated.sandbox import Sandbox
from tests.peers import in_background
from tests.terminal.rig import Door

LIMITS_S = (0.15, 0.4)  # for the median and the 90th centile
REFERENCES = itertools.count()


def wait_s(door, user, signature):
    """None unless this one signature is accepted. Zero if that came before the last lift."""
    reference = str(next(REFERENCES))

    def answer():
        return door.ask(user, reference, wait=60).json()["outcome"], time.monotonic()

    with door.screens() as screens, in_background(answer) as answered:
        next(screen for screen in screens if screen["state"] == "signing")
        door.sandbox.pad.play(signature)
        lifted_s = time.monotonic() - HOVER_S
        if next(screens)["state"] == "signing":
            door.http.delete(f"/v1/attempts/{reference}")
        outcome, answered_s = answered.result()
    return max(answered_s - lifted_s, 0) if outcome == "accept" else None


def measure(door, corpus, writers, probes):
    admin, waits_s = door.sandbox.admin(), []
    found = find_writers(corpus)
    for writer in found[:: max(len(found) // writers, 1)][:writers]:
        own = [read_signature(each.path) for each in writer.genuine if each.kind is Signature]
        user = f"{corpus.name} {writer.name}"
        try:
            admin.enroll(user, own[:5], consent="a public corpus")
        except Refused:
            continue
        waits_s += [wait_s(door, user, signature) for signature in own[5:][-probes:]]
    return waits_s


def report(name, waits_s):
    accepted = [each for each in waits_s if each is not None]
    centiles = statistics.quantiles(accepted, n=10, method="inclusive")
    early = sum(each == 0 for each in accepted)
    print(
        f"| {name} | {len(accepted)} of {len(waits_s)} | {centiles[4]:.3f} s "
        f"| {centiles[8]:.3f} s | {early} |",
        flush=True,
    )
    return centiles[4], centiles[8]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--writers", type=int, default=20, help="of each corpus")
    parser.add_argument("--probes", type=int, default=3, help="of each writer")
    options = parser.parse_args()
    print("| Corpus | Accepted | Median | 90th centile | Before the last lift |")
    print("|---|---|---|---|---|")
    everything = []
    with (
        tempfile.TemporaryDirectory() as home,
        Sandbox(Path(home)) as sandbox,
        Door(sandbox, others="") as door,
    ):
        for corpus in options.corpora:
            waits_s = measure(door, corpus, options.writers, options.probes)
            report(corpus.name, waits_s)
            everything += waits_s
    return any(map(float.__gt__, map(float, report("All", everything)), LIMITS_S))


if __name__ == "__main__":
    sys.exit(main())
