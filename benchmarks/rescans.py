"""Whether a page that is fed to the scanner again, at another angle, is read alike and caught.

    python benchmarks/rescans.py CORPORA FOLDER

It takes the first genuine page of each writer from the FOLDER of pages.py.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from pages import REFERENCES, composed, conditions
from PIL import Image

from paraph.errors import InputError
from paraph.formats import read_specimen
from paraph.scan import Scan
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.replay import fingerprint, is_replay

WRITERS, PROBES = range(26, 56), 10
DEGREES = (1, 10, 90, 180)


def rescanned(scan, degrees, path):
    page = Image.frombytes("L", (scan.width, scan.height), scan.grey)
    page = page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    page.save(path, quality=75, dpi=(scan.dpi, scan.dpi))
    return read_specimen(path)


def main(corpora, folder):
    matcher, counts = Matcher(), defaultdict(Counter)
    for writer in WRITERS:
        pages = composed(corpora, folder, writer, WRITERS, PROBES)
        originals = [read_specimen(Path(page.original)) for page in pages[:REFERENCES]]
        references = matcher.prepare(originals, Scan)
        first = read_specimen(Path(pages[REFERENCES].path))
        for degrees in (0, *DEGREES):
            scan = rescanned(first, degrees, folder / "again.jpg") if degrees else first
            try:
                outcome = str(matcher.decide(references, scan).outcome)
                is_caught = is_replay(fingerprint(scan), [fingerprint(first)])
            except InputError:
                counts[conditions(writer)[-1], degrees]["error"] += 1
                continue
            counts[conditions(writer)[-1], degrees].update(
                [outcome, "caught" if is_caught else f"missed and {outcome}"]
            )
    for (framing, degrees), counted in sorted(counts.items()):
        print(f"{framing} turned by {degrees} degrees:", dict(sorted(counted.items())))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
