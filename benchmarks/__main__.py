"""`make bench`: every figure of docs/performance.md, in one run. Use a quiet machine."""

import argparse
import subprocess
import sys
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds the corpora")
    corpora = parser.parse_args().corpora
    names = ("svc2004/Task1", "svc2004/Task2", "susig-visual", "sigcomp2011-dutch")
    pens = [corpora / name for name in names]
    runs = {
        "dtw": [],
        "compare": pens,
        "agreement": pens,
        "service": [corpora / "susig-visual"],
        "door": pens[2:],
        "capture": [],
        "live_ink": pens,
        "importing": [],
        "throughput": [],
        "accepts": [],
        "trail": [],
        "sizes": [],
        "desk": [],
        "api": [],
        "kiosk": pens[2:],
    }
    failed = []
    for name, arguments in runs.items():
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments]).returncode:
            failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
