"""How long signers wait after their last lift, and what ending early costs them.

    python benchmarks/ending.py CORPORA/svc2004/Task1 CORPORA/susig-visual ...

Each genuine signature goes through the simulated pad's packets, the ISDV4 decoder and the
daemon's own `Attempt`, on a simulated clock that delivers packets as the daemon's loop does.
The decision's time is real CPU time.
"""

import argparse
import random
import time
from pathlib import Path
from statistics import mean, median, quantiles
from typing import NamedTuple

from paraph.errors import InputError
from paraph.formats import read_signature
from paraph.messages.pad import Arm, Signed
from paraph.outcome import Outcome
from paraph.settings.capture import CaptureSettings
from paraph.signature import Signature
from paraph_daemon.attempt import Attempt, Contact
from paraph_daemon.service import GATHER_S
from paraph_drivers import isdv4
from paraph_drivers.samples import Pen
from paraph_drivers.strokes import to_signature
from paraph_tools.evaluation.corpora import find_writers
from paraph_tools.simulated.encoders import isdv4_reply
from paraph_tools.simulated.hand import Hand
from paraph_tools.simulated.pad import LIMITS, packet_of
from paraph_verifier.ending_hint import hint_for
from paraph_verifier.matching.matcher import Matcher

REFERENCES = 5
WAKING_S = 0.001  # at most, for the daemon to be scheduled


class Played(NamedTuple):
    reads: list  # the time and the samples of each of the daemon's reads
    lifted_s: float
    whole: Signature


class Trial(NamedTuple):
    wait_s: float
    is_cut: bool
    rejected_whole: bool
    rejected: bool


def play(hand, path, chance):
    period_s, frames = hand.write(read_signature(path))
    decoder = isdv4.Isdv4Decoder([isdv4_reply(LIMITS)])
    reads, sent, now_s = [], 0, 0.0
    while sent < len(frames):
        now_s = max(now_s, sent * period_s) + chance.uniform(0, WAKING_S)
        due = int(now_s / period_s) + 1
        reads.append((now_s, decoder.feed(b"".join(map(packet_of, frames[sent:due])), now_s)))
        sent, now_s = due, now_s + chance.uniform(*GATHER_S)
    lifted_s = period_s * max(tick for tick, frame in enumerate(frames) if frame.down)
    samples = [sample for _, read in reads for sample in read]
    first = next(at for at, sample in enumerate(samples) if sample.pen is Pen.INK)
    return Played(reads, lifted_s, to_signature(samples[first:], decoder.surface, "pad"))


def capture(played, hint, settings):
    """When the signature was sent, and what it held. None if the daemon would ask again."""
    surface, sent = isdv4.Isdv4Decoder([isdv4_reply(LIMITS)]).surface, []
    attempt = Attempt(
        Arm("pad", bytes(16), 600, hint), surface, Contact(), settings, sent.append, 0
    )
    for read_s, samples in [*played.reads, (599, [])]:
        if (now_s := attempt.due_s) < read_s:
            attempt.advance(now_s)
            return now_s, sent[-1].signature if isinstance(sent[-1], Signed) else None
        attempt.feed(samples)
    raise AssertionError("the signature never ended")


def splits(writer, every_enrollment):
    """References from one session and probes from the other; without sessions, the rest."""
    pen = [sample for sample in writer.genuine if sample.kind is Signature]
    starts = range(0, len(pen) - REFERENCES + 1, REFERENCES) if every_enrollment else [0]
    for start in starts:
        references = pen[start : start + REFERENCES]
        sessions = {sample.session for sample in references} if writer.has_sessions else ()
        yield references, [s for s in pen if s not in references and s.session not in sessions]


def try_writer(writer, matcher, settings, every_enrollment):
    hand, chance = Hand(LIMITS.x, LIMITS.y, isdv4.UNITS_PER_MM), random.Random(writer.name)
    pen = [sample for sample in writer.genuine if sample.kind is Signature]
    played = {sample: play(hand, sample.path, chance) for sample in pen}
    for enrolled, probes in splits(writer, every_enrollment):
        references = [played[sample].whole for sample in enrolled]
        prepared, hint = matcher.prepare(references, Signature), hint_for(references)

        def is_rejected(signature, prepared=prepared):
            try:
                return (
                    not signature or matcher.decide(prepared, signature).outcome != Outcome.ACCEPT
                )
            except InputError:
                return True

        for probe in map(played.get, probes):
            sent_s, signature = capture(probe, hint, settings)
            start_s = time.process_time()
            rejected = is_rejected(signature)
            wait_s = sent_s - probe.lifted_s + time.process_time() - start_s
            yield Trial(wait_s, sent_s < probe.lifted_s, is_rejected(probe.whole), rejected)


def row(name, trials):
    # A signature that was cut short counts as the longest wait.
    waits_s = [60 if trial.is_cut else trial.wait_s for trial in trials]
    cut, before, after = (100 * mean(column) for column in list(zip(*trials, strict=True))[1:])
    most_s = quantiles(waits_s, n=10)[-1]
    return (
        f"| {name} | {len(trials)} | {median(waits_s):.2f} s | {most_s:.2f} s "
        f"| {cut:.2f}% | {before:.2f}% | {after:.2f}% |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--every-enrollment", action="store_true", help="not just the first five")
    parser.add_argument("--no-hint", action="store_true", help="as with end_early = false")
    options = parser.parse_args()
    matcher, settings = Matcher(), CaptureSettings(end_early=not options.no_hint)
    matcher.warm_up()
    print("| Corpus | Tries | Median wait | 90% within | Cut short | FRR whole | FRR ended |")
    print("|---|---|---|---|---|---|---|")
    everything = []
    for corpus in options.corpora:
        writers = find_writers(corpus)
        writers = [writer for writer in writers if writer.has_sessions] or writers
        trials = [
            trial
            for writer in writers
            for trial in try_writer(writer, matcher, settings, options.every_enrollment)
        ]
        everything += trials
        print(row(corpus.name, trials), flush=True)
    print(row("All", everything))


if __name__ == "__main__":
    main()
