"""Real signatures as touch events on the signer's page, against the outcomes of their files.

    python -m benchmarks.kiosk CORPUS...

Each writer enrolls twice with the first five signatures: from the files, and by touch in Chromium.
Then later signatures and skilled forgeries go both ways, each as a first signature. It plays in
real time, and takes about ten minutes.
"""

import argparse
import itertools
import sys
import tempfile
from collections import Counter
from pathlib import Path

from paraph.client import Refused
from paraph.formats import read_signature
from paraph_tools.evaluation.corpora import find_writers
from paraph_tools.simulated.sandbox import Sandbox
from tests.browser.chromium import chromium
from tests.browser.touch import Finger
from tests.peers import NO_RATE_LIMIT
from tests.terminal.rig import Door

LEAST_AGREEMENT = 0.95
# A file never refreshes the references, so neither may a touch.
SETTINGS = f"[verifier]\nrefresh = false\n{NO_RATE_LIMIT}\n[capture.screen]\n"


class Kiosk:
    def __init__(self, door, page, senses_pressure):
        self.door, self.page, self.finger = door, page, Finger(page, senses_pressure)
        self.till, self.numbers = door.till("kiosk"), itertools.count()
        page.goto(f"{door.url}/#{door.keys.page}")
        page.wait_for_selector("[data-state=idle]")

    def sell(self, signatures, **fields):
        """The outcome. It is cancelled if more signatures are asked for."""
        reference, http = str(next(self.numbers)), self.door.http
        with self.door.screens() as screens:
            self.door.sell(self.till, reference, wait=0, timeout_s=120, **fields)
            for signature in [*signatures, None]:
                if next(screens)["state"] != "signing" or signature is None:
                    break
                self.page.wait_for_selector("[data-state=signing]")
                self.page.wait_for_timeout(100)
                self.finger.write(signature, "#ink")
                self.page.evaluate("document.querySelector('#done').click()")
        return http.delete(f"/v1/attempts/{reference}", headers=self.till).json()["outcome"]


def compare(kiosk, admin, writer, name, probes):
    """For each probe, whether the file and the touch were accepted."""
    own, forged = (
        [read_signature(each.path) for each in files]
        for files in (writer.genuine, writer.forgeries)
    )
    try:
        admin.enroll(f"{name} file", own[:5], consent="a public corpus")
    except Refused:
        return
    if kiosk.sell(own[:5], kind="enroll", id=name) != "enrolled":
        print(f"{name} could not enroll by touch, which counts against each probe")
        yield from [(True, False)] * (2 * probes)
        return
    for signature in own[-probes:] + forged[:probes]:
        by_file = admin.submit(f"{name} file", signature).accepted
        yield by_file, kiosk.sell([signature], id=name) == "accept"
        for user in (name, f"{name} file"):
            admin.unlock(user)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--writers", type=int, default=5, help="of each corpus")
    parser.add_argument("--probes", type=int, default=5, help="genuine, and as many forged")
    parser.add_argument("--pressure", action="store_true", help="the screen senses pressure")
    options, pairs = parser.parse_args(), Counter()
    with (
        tempfile.TemporaryDirectory() as home,
        Sandbox(Path(home), SETTINGS, pad=False) as sandbox,
        chromium() as browser,
    ):
        sandbox.start("capture", wait=False)
        with Door(sandbox, "outcome_s = 600", SETTINGS) as door:
            page = browser.new_page(viewport={"width": 1280, "height": 800}, has_touch=True)
            kiosk, admin = Kiosk(door, page, options.pressure), sandbox.admin()
            for corpus in options.corpora:
                found = find_writers(corpus)
                for writer in found[:: len(found) // options.writers][: options.writers]:
                    name = f"{corpus.name} {writer.name}"
                    pairs.update(compare(kiosk, admin, writer, name, options.probes))
                    print(name, dict(pairs), file=sys.stderr, flush=True)
    agreed = pairs[True, True] + pairs[False, False]
    print(f"{agreed} of {pairs.total()} got the outcome of their files")
    print(f"accepted only as a file: {pairs[True, False]}; only by touch: {pairs[False, True]}")
    return agreed < LEAST_AGREEMENT * pairs.total()


if __name__ == "__main__":
    sys.exit(main())
