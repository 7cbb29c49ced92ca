"""How long a pen sample takes to become ink on the signer's page.

The path is the real one: a simulated serial pad, the capture daemon, the verifier, the terminal
and headless Chromium. The clock stops when the page has stroked the point onto its canvas, in an
animation frame. A display adds its own delay. Run from the source folder:

    python -m benchmarks.ink
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from paraph_tools.simulated.sandbox import Sandbox
from tests.browser.chromium import chromium
from tests.peers import enroll
from tests.terminal.rig import Door

LIMIT_MS = 50
PERIOD_S = 0.005
COLUMNS, STEP = 200, 0.004  # each sample has its own place, far enough from the last to be shown

# Notes when each point is first painted. Both ends read the machine's wall clock.
PROBE = """
window.painted = [];
const pen = CanvasRenderingContext2D.prototype;
let points = [];
for (const name of ["lineTo", "quadraticCurveTo"]) {
  const real = pen[name];
  pen[name] = function (...values) { points.push(values); real.apply(this, values); };
}
const stroke = pen.stroke;
pen.stroke = function () {
  stroke.call(this);
  for (const [x, y] of points.slice(painted.length)) painted.push([x, y, Date.now() + 0.5]);
  points = [];
};
"""


def place(number):
    row, column = divmod(number, COLUMNS)
    column = COLUMNS - 1 - column if row % 2 else column
    return round(0.1 + STEP * column, 3), round(0.05 + 0.02 * row, 3)


def write(pad, samples):
    """One stroke, to and fro. Returns when each place was touched, in milliseconds."""
    touched, start = {}, time.monotonic()
    for number in range(samples):
        time.sleep(max(0, start + number * PERIOD_S - time.monotonic()))
        touched[place(number)] = time.time() * 1000
        pad.touch(*place(number))
    return touched


def measure(door, page, reference, samples):
    door.ask("ada", reference)
    page.wait_for_selector("[data-state=signing]")
    page.evaluate("painted.length = 0")
    touched = write(door.sandbox.pad, samples)
    time.sleep(0.5)
    painted = page.evaluate("painted")
    door.http.delete(f"/v1/attempts/{reference}")
    door.sandbox.pad.lift()
    page.wait_for_selector("[data-state=cancelled]")
    return [when - touched[round(x, 3), round(y, 3)] for x, y, when in painted]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--attempts", type=int, default=5)
    parser.add_argument("--samples", type=int, default=600, help="in each attempt, up to 4000")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as home,
        Sandbox(Path(home)) as sandbox,
        Door(sandbox) as door,
        chromium() as browser,
    ):
        enroll(sandbox.admin(), "ada")
        page = browser.new_page(viewport={"width": 800, "height": 480})
        page.add_init_script(PROBE)
        page.goto(f"{door.url}/#{door.keys.page}")
        page.wait_for_selector("[data-state=idle]")
        time.sleep(2)  # the browser's start-up
        delays = [
            delay
            for attempt in range(options.attempts)
            for delay in measure(door, page, f"ink-{attempt}", options.samples)
        ]
    centiles = statistics.quantiles(delays, n=100)
    print(f"{len(delays)} of {options.attempts * options.samples} samples became ink")
    print(
        f"sample to canvas: median {centiles[49]:.1f} ms, 95% {centiles[94]:.1f} ms, "
        f"99% {centiles[98]:.1f} ms, most {max(delays):.1f} ms (limit for 99%: {LIMIT_MS} ms)"
    )
    return centiles[98] > LIMIT_MS


if __name__ == "__main__":
    sys.exit(main())
