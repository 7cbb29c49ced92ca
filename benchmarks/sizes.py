"""Each way in to each feature, on a usual input and on one near the limits.

    python -m benchmarks.sizes

The signatures are synthetic. A usual profile has five references of 2 s. A large one has twelve of
30,000 samples and two minutes. Times are those of the command and the verifier together, in CPU
seconds, and each is the least of three.
"""

import itertools
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from paraph.formats import write_signature
from paraph.signature import MAX_SAMPLES, Point, Signature
from paraph_tools.simulated.sandbox import Sandbox
from paraph_tools.synthetic import Writer
from tests.commands import paraph
from tests.peers import NO_RATE_LIMIT, quick_pad
from tests.processes import cpu_s

ROUNDS = 3


def longest(number):
    """Many signatures in a row, as a pad of 250 Hz would give them."""
    strokes, elapsed_s, left = [], 0.0, MAX_SAMPLES
    words = (Writer(word).genuine(number) for word in itertools.count())
    for stroke in (stroke for word in words for stroke in word.strokes()):
        time_s, *channels = np.array(stroke).T
        ticks = np.arange(time_s[0], time_s[-1] + 0.001, 0.004)
        if (left := left - len(ticks) - 1) < 0:
            break
        values = [np.interp(ticks, time_s, channel).tolist() for channel in channels]
        strokes.append(list(map(Point, (ticks - ticks[0] + elapsed_s).tolist(), *values)))
        elapsed_s = strokes[-1][-1].time_s + 0.01
    return Signature.from_strokes(strokes)


def least_s(sandbox, action):
    def spent_s():
        children_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        return children_s + time.process_time() + cpu_s(sandbox.processes["serve"].pid)

    times = []
    for turn in range(ROUNDS):
        before_s = spent_s()
        action(turn)
        times.append(spent_s() - before_s)
    return min(times)


def measure(sandbox, pad, name, signatures):
    """Each round has its own person, so that no profile is still in memory."""
    *references, probe = signatures
    folder, admin, client = sandbox.home, sandbox.admin(), sandbox.client()
    *reference_files, file = paths = [folder / f"{name}{n}.json" for n in range(len(signatures))]
    for path, signature in zip(paths, signatures, strict=True):
        write_signature(path, signature)

    def command(*arguments):
        def run(turn):
            filled = [str(each).replace("{id}", f"{name}-file-{turn}") for each in arguments]
            done = paraph(*filled, home=folder)
            assert done.returncode == 0, done.stdout + done.stderr

        return run

    def at_the_pad(turn):
        result = pad.verify(client, f"{name}-{turn}", probe, timeout_s=60)
        assert result.accepted, result

    actions = {
        "`compare`": command("compare", *reference_files, file),
        "`inspect`": command("inspect", file),
        "`convert` to InkML": command("convert", file, folder / "{id}.inkml"),
        "`enroll` from files": command("enroll", "{id}", *reference_files, "--consent", "form"),
        "`verify` of a file": command("verify", "{id}", file),
        "`Admin.enroll`": lambda turn: admin.enroll(f"{name}-{turn}", references, consent="form"),
        "`Client.verify` at a pad": at_the_pad,
        "`users export`": command("users", "export", "{id}", folder / "{id}.export"),
        "`users erase`": command("users", "erase", "{id}", "--yes"),
    }
    return {label: least_s(sandbox, action) for label, action in actions.items()}


def main():
    inputs = {"usual": map(Writer(1).genuine, range(6)), "large": map(longest, range(13))}
    settings = f"[verifier]\n{NO_RATE_LIMIT}\nanswer_within_s = 30"
    with (
        tempfile.TemporaryDirectory() as home,
        Sandbox(Path(home), settings, pad=False) as sandbox,
        quick_pad(sandbox) as pad,
    ):
        usual, large = (measure(sandbox, pad, name, list(each)) for name, each in inputs.items())
    print("| Through | Usual, s | Large, s |\n|---|---|---|")
    for label in usual:
        print(f"| {label} | {usual[label]:.2f} | {large[label]:.2f} |")


if __name__ == "__main__":
    main()
