"""The capture daemon's resident memory, idle wake-ups, and CPU with a pen at 200 Hz.

    python benchmarks/capture.py

It runs the real daemon and verifier, and a simulated serial pad that writes synthetic loops.
"""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from paraph.signature import Point, Signature
from paraph_tools.simulated.sandbox import Sandbox

IDLE_S, WRITING_S, RATE_HZ = 10, 15, 200
# A rule makes the daemon watch udev, as it does by default, and still leaves real pads alone.
SETTINGS = """
[capture]
pause_s = 0.25
[[capture.pad]]
match = "no such pad"
ignore = true
"""
EVDEV_COST = """
import paraph_daemon.service
pages = lambda: int(open("/proc/self/statm").read().split()[1])
before = pages()
import paraph_drivers.transports.input_node, resource
print((pages() - before) * resource.getpagesize())
"""


def usage(pid):
    """CPU seconds and times scheduled, over all threads."""
    rows = [path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(row[0]) for row in rows) / 1e9, sum(int(row[2]) for row in rows)


def rates(pid, activity):
    """Percent of a core, and wake-ups a second, during `activity`."""
    (cpu_s, runs), start_s = usage(pid), time.monotonic()
    activity()
    (later_cpu_s, later_runs), span_s = usage(pid), time.monotonic() - start_s
    return 100 * (later_cpu_s - cpu_s) / span_s, (later_runs - runs) / span_s


def resident_mb(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def loops():
    times_s = (tick / RATE_HZ for tick in range(WRITING_S * RATE_HZ))
    points = [Point(t, 6 * t + 5 * math.cos(20 * t), 9 * math.sin(20 * t), 0.5) for t in times_s]
    return Signature.from_strokes([points], units_per_mm=1)


def main():
    with tempfile.TemporaryDirectory() as home, Sandbox(Path(home), SETTINGS) as sandbox:
        pid, admin, signature = sandbox.processes["capture"].pid, sandbox.admin(), loops()
        time.sleep(1)
        idle = rates(pid, lambda: time.sleep(IDLE_S))
        idle_mb = resident_mb(pid)
        playing = sandbox.signing(signature)
        writing = rates(pid, lambda: admin.capture(on_event=playing))
        used_mb = resident_mb(pid)
    evdev_mb = int(subprocess.check_output([sys.executable, "-c", EVDEV_COST])) / 2**20
    print(f"Resident memory: {idle_mb:.1f} MB idle, {used_mb:.1f} MB after a long signature")
    print(f"An evdev pad's library adds {evdev_mb:.1f} MB")
    for name, (percent, wakeups) in {"Idle": idle, f"Pen at {RATE_HZ} Hz": writing}.items():
        print(f"{name}: {percent:.2f}% of a core, {wakeups:.1f} wake-ups a second")


if __name__ == "__main__":
    main()
