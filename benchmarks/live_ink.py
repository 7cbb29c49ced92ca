"""Whether signatures that are rebuilt from live ink would open a door.

    python -m benchmarks.live_ink CORPUS...

Each writer enrolls with the first five signatures. The next ones, where they are accepted, go
through the capture daemon's live ink on a pad that is twice as wide as they are.
"""

import argparse
from collections import Counter
from pathlib import Path

from paraph.formats import read_signature
from paraph.outcome import Outcome
from paraph.signature import Signature
from paraph_daemon.live_ink import LiveInk
from paraph_drivers.samples import Pen, Sample
from paraph_tools.evaluation.corpora import find_writers
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.replay import fingerprint, is_replay
from tests.rebuilding import by_arrival, by_spacing


def batches_of(signature):
    live, batches = LiveInk(2 * (max(signature.x) - min(signature.x))), []
    left, top = min(signature.x), max(signature.y)

    def flush():
        due_s = live.due_s
        batches.append((due_s, sum(live.take(), ())))

    for stroke in signature.strokes():
        for number, (time_s, x, y, _) in enumerate(stroke):
            if time_s > live.due_s:
                flush()
            live.extend(Sample(time_s, Pen.INK, x - left, top - y), starts=not number)
    flush()
    return [batch for batch in batches if batch[1]]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--probes", type=int, default=5, help="of each writer")
    options, matcher = parser.parse_args(), Matcher()
    print("| Corpus | Rebuilt | Signatures | Match | Match, and pass the replay check |")
    print("|---|---|---|---|---|")
    for corpus in options.corpora:
        tally = Counter()
        for writer in find_writers(corpus):
            own = [read_signature(each.path) for each in writer.genuine[: 5 + options.probes]]
            references = matcher.prepare(own[:5], Signature)
            for signature in own[5:]:
                if matcher.decide(references, signature).outcome is not Outcome.ACCEPT:
                    continue
                tally["signatures"] += 1
                for rebuild in (by_spacing, by_arrival):
                    copy = rebuild(batches_of(signature))
                    if matcher.decide(references, copy).outcome is Outcome.ACCEPT:
                        tally[rebuild, "match"] += 1
                        is_new = not is_replay(fingerprint(copy), [fingerprint(signature)])
                        tally[rebuild, "pass"] += is_new
        for rebuild in (by_spacing, by_arrival):
            counts = (tally["signatures"], tally[rebuild, "match"], tally[rebuild, "pass"])
            print("|", " | ".join(map(str, (corpus.name, rebuild.__name__, *counts))), "|")


if __name__ == "__main__":
    main()
