"""CPU time for each line of `paraph compare --batch`, beside dtaidistance's bare distances.

    python -m benchmarks.compare CORPORA/svc2004/Task2 CORPORA/susig-visual

The lines are those of a cross-session test with 5 references and no random forgeries, so nearly
every line reads a new file. dtaidistance gets five 12-channel distances for each line, on arrays
as long as the files. Start-up, measured on a batch of one line, is shown apart.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from dtaidistance import dtw_ndim

from benchmarks.builds import builds
from paraph.formats import read_signature
from paraph_tools.evaluation.corpora import find_writers
from paraph_tools.evaluation.protocols import Plan, enrollments
from paraph_verifier.matching.registry import load_method

CHANNELS = 12


def lines_of(corpus):
    planned = enrollments(find_writers(corpus), load_method("kholmatov"), Plan(strangers=0))
    return [
        {"references": [str(sample.path) for sample in each.references], "probe": str(probe.path)}
        for each in planned
        for probe, _ in each.probes
    ]


def paraph_seconds(lines, options, environment):
    """CPU time with all workers, and wall time."""
    with tempfile.NamedTemporaryFile("w") as batch:
        batch.write("".join(json.dumps(line) + "\n" for line in lines))
        batch.flush()
        command = [sys.executable, "-m", "paraph_cli", "compare", "--batch", batch.name, *options]
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        answers = subprocess.check_output(command, env=environment)
        wall_s, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert answers.count(b"\n") == len(lines)
    assert b'"error"' not in answers
    return np.array([sum(after[:2]) - sum(before[:2]), wall_s])


@cache
def stand_in(path):
    length = sum(read_signature(Path(path)).down)
    return np.random.default_rng(length).normal(size=(length, CHANNELS))


def peer_seconds(lines):
    pairs = [(stand_in(line["probe"]), stand_in(r)) for line in lines for r in line["references"]]
    start = time.thread_time()
    for probe, reference in pairs:
        dtw_ndim.distance_fast(probe, reference)
    return time.thread_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options, for_paraph = parser.parse_known_args()
    print(
        "| Build | Corpus | Lines | dtaidistance, ms | Paraph, ms | Speed-up | With start-up ",
        end="",
    )
    print("| Start-up, s | Wall time, s |\n" + "|---" * 9 + "|")
    for (build, environment), corpus in product(builds().items(), options.corpora):
        lines = lines_of(corpus)
        rounds = [
            (
                peer_seconds(lines),
                *paraph_seconds(lines[:1], for_paraph, environment),
                *paraph_seconds(lines, for_paraph, environment),
            )
            for _ in range(options.rounds)
        ]
        peer_s, start_s, _, whole_s, wall_s = np.min(rounds, axis=0)
        peer_ms, own_ms = (1000 * each / len(lines) for each in (peer_s, whole_s - start_s))
        print(
            f"| {build} | {corpus.name} | {len(lines)} | {peer_ms:.2f} | {own_ms:.2f} "
            f"| {peer_ms / own_ms:.1f}x | {peer_s / whole_s:.1f}x | {start_s:.2f} | {wall_s:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
