"""How far the scores of real signatures differ between the widths of vector.

    python -m benchmarks.agreement CORPUS...

The lines are those of `benchmarks.compare`. Each build is held against the widest.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.builds import builds
from benchmarks.compare import lines_of


def answers(lines, environment):
    command = [sys.executable, "-m", "paraph_cli", "compare", "--batch", "-"]
    batch = "\n".join(map(json.dumps, lines))
    printed = subprocess.check_output(command, input=batch, env=environment, text=True)
    return [json.loads(line) for line in printed.splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    lines = [line for corpus in parser.parse_args().corpora for line in lines_of(corpus)]
    *others, (_, widest) = ((name, answers(lines, each)) for name, each in builds().items())
    print("| Build | Decisions | Other outcomes | 99th centile of the change in score | Largest |")
    print("|---" * 5 + "|")
    for name, found in others:
        pairs = list(zip(found, widest, strict=True))
        changed = sum(own["outcome"] != other["outcome"] for own, other in pairs)
        gaps = [abs(own["score"] - other["score"]) for own, other in pairs]
        usual, largest = np.percentile(gaps, [99, 100])
        print(f"| {name} | {len(lines)} | {changed} | {usual:.6f} | {largest:.2f} |")


if __name__ == "__main__":
    main()
