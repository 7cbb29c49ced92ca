"""How many disguised copies the replay check catches, and how many honest repeats.

    python -m benchmarks.replay CORPUS...

An honest signature meets every earlier one of its writer. A copy meets all of that writer's.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from paraph.formats import read_specimen
from paraph.scan import Scan
from paraph_tools.evaluation.corpora import find_writers
from paraph_tools.evaluation.disguises import PEN_DISGUISES, SCAN_DISGUISES, together
from paraph_tools.parallel import parallel_map
from paraph_verifier.matching.replay import fingerprint, is_replay, unlikeness
from tests.inks import ending, opening, with_tick

HONEST, HONEST_OPENINGS = "honest repeats", "honest repeats, cut"
TIMED_AGAINST = 2000


def cut(signature, chance):
    """The first 60 to 100% of its samples."""
    return opening(signature, chance.uniform(0.6, 1))


def without_start(signature, chance):
    """The last 80 to 97% of its samples."""
    return ending(signature, chance.uniform(0.8, 0.97))


def ticked(signature, chance):
    return with_tick(signature, before=int(chance.integers(len(signature.strokes()))))


CUTS = {
    "cut": cut,
    "without its start": without_start,
    "cut at both ends": together(without_start, lambda each, _: opening(each, 0.85)),
    "with a tick before a stroke": ticked,
    "cut, all five, through a pad": together(cut, PEN_DISGUISES["all five, through a pad"]),
}


def trials(samples, copies, seed):
    """The unlikeness of each honest repeat and each copy, by the name of its disguise."""
    chance = np.random.default_rng(seed)
    # A corpus may hold one file twice, and that is a copy.
    specimens = list(dict.fromkeys(read_specimen(sample.path) for sample in samples))
    prints = [fingerprint(specimen) for specimen in specimens]
    found = {HONEST: [unlikeness(prints[n], prints[:n]) for n in range(1, len(prints))]}
    disguises = SCAN_DISGUISES if isinstance(specimens[0], Scan) else PEN_DISGUISES | CUTS
    if disguises is not SCAN_DISGUISES:
        openings = [fingerprint(cut(specimen, chance)) for specimen in specimens]
        found[HONEST_OPENINGS] = [
            unlikeness(openings[n], prints[:n]) for n in range(1, len(prints))
        ]
    for name, disguise in disguises.items():
        chosen = chance.permutation(len(specimens))[:copies]
        found[name] = [
            unlikeness(fingerprint(disguise(specimens[n], chance)), prints) for n in chosen
        ]
    return found, specimens[-1], prints


def median_ms(action, cases):
    spent = []
    for case in cases:
        start = time.thread_time()
        action(*case)
        spent.append(time.thread_time() - start)
    return 1000 * np.median(spent)


def report(sets, copies, jobs):
    results = list(parallel_map(lambda n: trials(sets[n], copies, n), range(len(sets)), jobs))
    pooled = defaultdict(list)
    for found, _, _ in results:
        for name, values in found.items():
            pooled[name] += values
    print("| Probe | Caught | % | Unlikeness: least, 1st percentile, median, 99th percentile |")
    print("|---|---|---|---|")
    for name, values in pooled.items():
        caught = sum(value < 1 for value in values)
        spread = ", ".join(f"{each:.2f}" for each in np.percentile(values, [0, 1, 50, 99]))
        print(
            f"| {name} | {caught} of {len(values)} | {100 * caught / len(values):.2f} | {spread} |"
        )
    checks = [(prints[-1], (prints[:-1] * TIMED_AGAINST)[:TIMED_AGAINST]) for *_, prints in results]
    making_ms = median_ms(fingerprint, [(specimen,) for _, specimen, _ in results])
    print(
        f"\nA fingerprint has {len(checks[0][0])} bytes and takes {making_ms:.2f} ms; a check "
        f"against {TIMED_AGAINST} takes {median_ms(is_replay, checks):.2f} ms (median CPU time).\n"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--copies", type=int, default=5, help="for each writer and disguise")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    sets = defaultdict(list)
    for writer in find_writers(*options.corpora):
        for kind in dict.fromkeys(sample.kind for sample in writer.genuine):
            sets[kind].append([sample for sample in writer.genuine if sample.kind is kind])
    for kind, of_kind in sets.items():
        print(f"{kind.__name__}s of {len(of_kind)} writers\n")
        report(of_kind, options.copies, options.jobs)


if __name__ == "__main__":
    main()
