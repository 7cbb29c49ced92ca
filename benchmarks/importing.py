"""Wall time of `paraph enroll --from DIR` for many synthetic people, and of running it again."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from paraph.formats import encode_signature
from paraph_tools.simulated.sandbox import Sandbox
from paraph_tools.synthetic import Writer


def write_people(folder, people, format):
    for number in range(people):
        person, writer = folder / f"person-{number}", Writer(number)
        person.mkdir(parents=True)
        for index in range(5):
            (person / f"{index}.sample").write_bytes(
                encode_signature(writer.genuine(index), format)
            )


def cpu_s(verifier):
    """Of the verifier so far, and of the commands that have ended."""
    user, system = Path(f"/proc/{verifier.pid}/stat").read_text().split()[13:15]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"), usage.ru_utime + usage.ru_stime


def time_import(title, folder, sandbox):
    command = [sys.executable, "-m", "paraph_cli", "enroll", "--from", folder, "--json"]
    environment = {**os.environ, "PARAPH_HOME": str(sandbox.home)}
    before, start = cpu_s(sandbox.processes["serve"]), time.perf_counter()
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
    wall_s, after = time.perf_counter() - start, cpu_s(sandbox.processes["serve"])
    counts = ", ".join(f"{len(who)} {what}" for what, who in json.loads(done.stdout).items())
    print(
        f"{title}: {wall_s:.1f} s (CPU: verifier {after[0] - before[0]:.1f} s, "
        f"command {after[1] - before[1]:.1f} s); {counts}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1000)
    parser.add_argument("--format", default="paraph", help="as for `paraph convert --to`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "people")
        write_people(folder, options.people, options.format)
        with Sandbox(Path(scratch, "home"), pad=False) as sandbox:
            time_import("import", folder, sandbox)
            time_import("again", folder, sandbox)


if __name__ == "__main__":
    main()
