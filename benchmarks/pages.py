"""Signatures on composed cheques, slips and forms, with no crop: the table of docs/scans.md.

    python benchmarks/pages.py CORPORA FOLDER [--writers 26-55] [--probes 10] [--tuning]

Each CEDAR writer gets one form and one scanner. The owner, the forgers and the strangers all sign
that form. The pages are kept in FOLDER and used again. They show real people's signatures, so keep
them private. The fonts come from these Debian packages, none of which training saw:

    fonts-lato fonts-crosextra-carlito fonts-crosextra-caladea fonts-linuxlibertine fonts-cantarell
    fonts-ebgaramond fonts-comic-neue fonts-dkg-handwriting fonts-breip fonts-kristi fonts-rufscript

`--tuning` gives writers 1-25 two forms each from tuning_forms.py. Make every choice on those.
"""

import argparse
import time
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import tuning_forms

from paraph.errors import InputError
from paraph.formats import read_specimen
from paraph.scan import Place, Scan
from paraph_tools.simulated import documents, forms
from paraph_verifier.matching.matcher import Matcher

PRINT = ("lato", "crosextra", "linux-libertine", "cantarell", "ebgaramond", "comic-neue")
HANDS = ("fifthhorseman/dkg.ttf", "breip/Breip.ttf", "kristi/*.ttf", "rufscript/*.ttf")
FONTS = Path("/usr/share/fonts")
SCANNERS = (("colour", 300), ("grey", 200), ("fax", 200), ("colour", 200), ("pdf", 300))
REFERENCES, STRANGERS, UNSIGNED = 5, 5, 2
TUNING = range(101, 151)  # numbers for writers 1-25, twice over


class Page(NamedTuple):
    truth: str
    path: str
    original: str | None
    place: Place  # at 300 dpi


def composed(corpora, folder, writer, writers, probes):
    index = folder / f"{writer}-{probes}.json"
    if not index.exists():
        index.write_bytes(
            msgspec.json.encode(list(compose(corpora, folder, writer, writers, probes)))
        )
    return msgspec.json.decode(index.read_bytes(), type=list[Page])


def conditions(writer):
    is_cropped = writer % 7 in (0, 3)
    layout = (tuning_forms if writer in TUNING else forms).LAYOUTS[writer % 4]
    scanner = SCANNERS[(writer + 2 * (writer in TUNING[25:])) % 5]
    return layout, *scanner, "loose crop" if is_cropped else "page"


def compose(corpora, folder, writer, writers, probes):
    def signed(kind, owner, number):
        if owner in TUNING:
            half, owner = divmod(owner - TUNING[0], 25)
            owner, number = owner + 1, (number + 11 * half - 1) % 24 + 1
        return next(corpora.glob(f"cedar/*/{kind}_{owner}_{number}.png"))

    printer = tuning_forms if writer in TUNING else forms
    families, scripts = (printer.PRINT, printer.HANDS) if writer in TUNING else (PRINT, HANDS)
    fonts = [path for name in families for path in sorted(FONTS.glob(f"*/{name}/*.[ot]tf"))]
    fonts = [
        path for path in fonts if not any(odd in path.name for odd in ("Initials", "_K", "_I"))
    ]
    hands = [next(FONTS.glob(f"*/{pattern}")) for pattern in scripts]
    layout, scanner, dpi, framing = conditions(writer)
    form = printer.blank_form(layout, fonts, np.random.default_rng(writer))
    others = np.random.default_rng(writer).permutation([n for n in writers if n != writer])
    others = [n for n in others if writer not in TUNING or (n - writer) % 25]
    originals = {
        "reference": [signed("original", writer, n + 1) for n in range(REFERENCES)],
        "genuine": [signed("original", writer, REFERENCES + n + 1) for n in range(probes)],
        "skilled": [signed("forgeries", writer, 24 * n // probes + 1) for n in range(probes)],
        "stranger": [signed("original", other, 1) for other in others[:STRANGERS]],
        "unsigned": [None] * UNSIGNED,
    }
    for truth, paths in originals.items():
        for number, original in enumerate(paths):
            stem = folder / f"{writer}-{truth}-{number}"
            random = np.random.default_rng(zlib.crc32(stem.name.encode()))
            document = documents.fill_in(form, original and read_specimen(original), hands, random)
            if framing != "page":
                document = documents.loosely_cropped(document, random)
            path = documents.scan_to(stem, document, scanner, dpi, random)
            yield Page(truth, str(path), original and str(original), document.place)


def decisions(matcher, paths):
    """The outcome, score and CPU seconds of each path after the references."""
    try:
        references = matcher.prepare([read_specimen(Path(p)) for p in paths[:REFERENCES]], Scan)
    except InputError:
        return [("error", -1000, np.nan)] * (len(paths) - REFERENCES)
    answers = []
    for path in paths[REFERENCES:]:
        start = time.process_time()
        try:
            decision = matcher.decide(references, read_specimen(Path(path)))
            answers.append((decision.outcome, decision.score, time.process_time() - start))
        except InputError:
            answers.append(("error", -1000, np.nan))
    return answers


def equal_error_percent(answers):
    """A page that was refused counts as rejected."""
    genuine, skilled = (np.array([a[1] for a in answers[kind]]) for kind in ("genuine", "skilled"))
    rates = [((genuine < t).mean(), (skilled >= t).mean()) for t in np.r_[genuine, skilled]]
    return 100 * np.mean(min(rates, key=lambda pair: abs(pair[0] - pair[1])))


def report(label, on_pages, clean):
    print(
        f"{label}: skilled EER {equal_error_percent(on_pages):.1f}, "
        f"against {equal_error_percent(clean):.1f} on the clean images"
    )
    for truth, answers in on_pages.items():
        outcomes = [answer[0] for answer in answers]
        counts = [f"{o} {outcomes.count(o)}" for o in ("accept", "uncertain", "reject", "error")]
        print(f"    {truth}, {len(answers)} pages:", ", ".join(counts))
    seconds = [answer[2] for answer in on_pages["genuine"]]
    print(
        f"    file to decision: median {np.nanmedian(seconds):.2f} s, most {np.nanmax(seconds):.2f}"
    )


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--writers", default="26-55")
    parser.add_argument("--probes", type=int, default=10, help="genuine, and as many skilled")
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    first, last = map(int, arguments.writers.split("-"))
    arguments.folder.mkdir(mode=0o700, exist_ok=True)
    matcher, writers = Matcher(), TUNING if arguments.tuning else range(first, last + 1)
    matcher.warm_up(scans=True)
    groups = defaultdict(lambda: (defaultdict(list), defaultdict(list)))
    for writer in writers:
        pages = composed(arguments.corpora, arguments.folder, writer, writers, arguments.probes)
        layout, scanner, dpi, framing = conditions(writer)
        labels = ["all", layout, f"{scanner} at {dpi} dpi", framing]
        labels += ["whole a4 at 300 dpi"] * ((layout, dpi, framing) == ("a4", 300, "page"))
        sides = [page.path for page in pages], [page.original for page in pages if page.original]
        for side, paths in enumerate(sides):
            for page, answer in zip(pages[REFERENCES:], decisions(matcher, paths), strict=False):
                for label in labels:
                    groups[label][side][page.truth].append(answer)
    for label, (on_pages, clean) in groups.items():
        report(label, on_pages, clean)


if __name__ == "__main__":
    main()
