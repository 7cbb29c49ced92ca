"""Paraph's DTW kernel beside its peers: one probe against 5 references, on one core.

    pip install '.[bench]' && python -m benchmarks.dtw

All get the same values, each in its own preferred layout, and compute the same distances: squared
Euclidean cost, no band. Times are the least CPU time of several interleaved rounds. Each width
of vector has a process of its own. It changes Paraph, tslearn and aeon, which numba compiles, but
not dtaidistance, whose wheel needs only 128 bits.
"""

import argparse
import subprocess
import sys
import time
from importlib.util import find_spec

import numpy as np

from benchmarks.builds import builds
from paraph_verifier.matching import dtw
from paraph_verifier.matching.motion.network import ALIGNED

REFERENCES = 5
LENGTHS = (100, 200, 500, 1000, 2000)
CELLS_PER_ROUND = 4_000_000


def time_major(sequences):
    return [np.ascontiguousarray(each.T, float) for each in sequences]


def dtaidistance(probe, references):
    from dtaidistance import dtw_cc

    own, *others = time_major([probe, *references])
    # Straight into its C code, past the Python wrapper.
    return lambda: [dtw_cc.distance_ndim(own, other) ** 2 for other in others]


def tslearn(probe, references):
    from tslearn.metrics import dtw as distance

    own, *others = time_major([probe, *references])
    return lambda: [distance(own, other) ** 2 for other in others]


def aeon(probe, references):
    from aeon.distances import dtw_distance

    own, *others = (each.astype(float) for each in (probe, *references))
    return lambda: [dtw_distance(own, other) for other in others]


def paraph(probe, references):
    bank = dtw.Bank(references)
    return lambda: dtw.distances(probe, bank, 0.0)


def paraph_with_paths(probe, references):
    bank = dtw.Bank(references)
    return lambda: dtw.align(probe, bank, 0.0)[0]


def ns_per_cell(contenders, channels, length, rounds):
    walks = np.random.default_rng(length).normal(size=(1 + REFERENCES, channels, length))
    probe, *references = (walks.cumsum(axis=2) / length**0.5).astype(np.float32)
    runs = [contender(probe, references) for contender in contenders]
    for run in runs:
        np.testing.assert_allclose(run(), runs[0](), rtol=1e-3)
    cells = REFERENCES * length**2
    repeats = max(1, CELLS_PER_ROUND // cells)

    def timed(run):
        start = time.thread_time_ns()
        for _ in range(repeats):
            run()
        return (time.thread_time_ns() - start) / (repeats * cells)

    return np.min([[timed(run) for run in runs] for _ in range(rounds)], axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, nargs="+", default=[12, ALIGNED])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--one-build", action="store_true", help="as numba's settings now are")
    options = parser.parse_args()
    if not options.one_build:
        for name, environment in builds().items():
            print(f"\n{name}, in nanoseconds for each cell\n", flush=True)
            command = [sys.executable, "-m", "benchmarks.dtw", "--one-build", *sys.argv[1:]]
            subprocess.run(command, env=environment, check=True)
        return
    peers = [peer for peer in (dtaidistance, tslearn, aeon) if find_spec(peer.__name__)]
    if len(peers) < 3:
        print("Not every peer is installed; the 'bench' extra has them all.\n")
    names = [peer.__name__ for peer in peers] + ["Paraph", "with paths"]
    print("| Channels | Points |", " | ".join(names), "| Against dtaidistance | with paths |")
    print("|---" * (len(names) + 4) + "|")
    for channels in dict.fromkeys(options.channels):
        for length in LENGTHS:
            times = ns_per_cell(
                [*peers, paraph, paraph_with_paths], channels, length, options.rounds
            )
            cells = [f"{each:.2f}" for each in times]
            cells += [f"{times[0] / ours:.1f}x" for ours in times[-2:]]
            print(f"| {channels} | {length} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
