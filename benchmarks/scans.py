"""The figures of docs/research/scans.md.

    python benchmarks/scans.py CORPORA [STUDY...]

CORPORA holds cedar, svc2004 and sigcomp2009-pairs. Without a study's name, all of them run.
"""

import argparse
import time
import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from paraph.formats import read_specimen
from paraph.scan import Scan
from paraph_tools.evaluation.corpora import find_writers
from paraph_tools.evaluation.protocols import Plan, Protocol, Truth, split_writers
from paraph_tools.evaluation.rates import equal_error_rate, equal_error_rate_per_writer
from paraph_tools.evaluation.renderings import suited_to
from paraph_tools.evaluation.scoring import enrollments_within, refit_folds, score_with, scored
from paraph_tools.evaluation.trials import Runner, measure
from paraph_tools.simulated import scan_faults as faults
from paraph_verifier.matching.matcher import Matcher, load_pipeline
from paraph_verifier.matching.pipeline import Pipeline
from paraph_verifier.matching.registry import load_method

TUNING, REPORTING = range(1, 26), range(26, 56)
STRANGERS = 10
FOLDS = 4


@cache
def pipeline(name):
    return load_pipeline(name, None, "balanced")


def report(label, trials, thresholds):
    kinds = [kind for kind in (Truth.SKILLED, Truth.RANDOM) if kind in trials.truth]
    figures = [f"{kind.name.lower()} EER {equal_error_rate(trials, kind)}" for kind in kinds]
    if Truth.SKILLED in kinds:
        figures.append(f"skilled per writer {equal_error_rate_per_writer(trials)}")
    for kind in (Truth.GENUINE, *kinds):
        scores = trials.score[trials.truth == kind]
        shares = 100 * np.histogram(scores, [-np.inf, *thresholds, np.inf])[0] / len(scores)
        figures.append(f"{kind.name.lower()} rejected, uncertain, accepted {shares.round(1)}")
    print(label, *figures, sep="\n    ", flush=True)


def on_cedar(corpora, name, numbers, references, label="", read=read_specimen, scorer=None):
    writers = [each for each in find_writers(corpora / "cedar") if int(each.name) in numbers]
    plan = Plan(references=references, strangers=STRANGERS)
    trials = score_with(scorer or pipeline(name), writers, plan, replace(RUNNER, read=read))
    label = f"{name}, CEDAR {numbers[0]}-{numbers[-1]}, {references} references {label}"
    report(label, trials, pipeline(name).thresholds)
    return trials


def on_svc2004(corpora, name):
    """The protocol of Qiao et al. Each writer is scored by a model fitted on other people."""
    method, plan = load_method(name), Plan(Protocol.MIXED, references=10, draws=1, strangers=5)
    for task in ("Task1", "Task2"):
        writers, runner = suited_to(method, find_writers(corpora / "svc2004" / task), RUNNER)
        groups = split_writers(writers, FOLDS)
        measured = measure(method, enrollments_within(groups, method, plan), runner)
        trials = scored(measured, refit_folds(groups, method, measured))
        report(f"{name}, SVC2004 {task}, 10 references", trials, method.thresholds["balanced"])


def thresholds(corpora):
    """The scores that given shares of the tuning writers' trials fall beyond."""
    percents = np.array([0.5, 1, 2, 3, 5, 10])
    for name in ("elastic", "envelope"):
        trials = on_cedar(corpora, name, TUNING, 5)
        genuine, skilled = (trials.score[trials.truth == t] for t in (Truth.GENUINE, Truth.SKILLED))
        print(f"    {percents} % of genuine lie below", np.percentile(genuine, percents).round(1))
        print("    and of skilled above", np.percentile(skilled, 100 - percents).round(1))


def cedar(corpora):
    for name, references in (("elastic", 5), ("elastic", 12), ("envelope", 5)):
        on_cedar(corpora, name, REPORTING, references)


def shape(corpora):
    """The default model, with no heed to stroke weight."""
    model = pipeline("elastic").model
    classifier = {**model.classifier, "weights": model.classifier["weights"] * [1, 0]}
    scorer = Pipeline(replace(model, classifier=classifier))
    on_cedar(corpora, "elastic", REPORTING, 5, "by shape alone", scorer=scorer)


def degraded(corpora):
    def read(path):
        random = np.random.default_rng(zlib.crc32(path.name.encode()))
        return faults.degraded(read_specimen(path), random)

    on_cedar(corpora, "elastic", REPORTING, 5, "with every fault", read)


def other_pen(corpora):
    """The references as they are, and every probe as if from a broader pen."""

    def read(path):
        scan = read_specimen(path)
        is_reference = path.stem.startswith("original") and int(path.stem.split("_")[-1]) <= 5
        return scan if is_reference else faults.scan_of(faults.broadened(faults.pixels_of(scan)))

    on_cedar(corpora, "elastic", REPORTING, 5, "with probes 2 px broader", read)


def brightness(corpora):
    matcher, moves = Matcher(), []
    for writer in find_writers(corpora / "cedar")[REPORTING[0] - 1 :]:
        references = matcher.prepare([read_specimen(s.path) for s in writer.genuine[:5]], Scan)
        for sample in (writer.genuine[5], writer.forgeries[0]):
            grey = faults.pixels_of(read_specimen(sample.path)) / 255
            papers = [faults.scan_of(40 + grey * (paper - 40)) for paper in (255, 220, 140)]
            moves.append(np.ptp([matcher.decide(references, each).score for each in papers]))
    print(f"paper of 255, 220 and 140 moves the score by at most {max(moves):.3f}")


def rendered(corpora):
    for name in ("elastic-pen", "qiao"):
        on_svc2004(corpora, name)


def table_2(corpora):
    for name in ("position", "angle", "shape-context", "online-context"):
        on_svc2004(corpora, name)


def pairs(corpora):
    writers = find_writers(corpora / "sigcomp2009-pairs")
    for name in ("elastic-pen", "qiao"):
        trials = score_with(pipeline(name), writers, Plan(strangers=STRANGERS), RUNNER)
        report(f"{name}, SigComp2009 pairs, 5 references", trials, pipeline(name).thresholds)


def timing(corpora):
    """CPU time on one thread, from the file to the decision."""
    for corpus, names, counts in (
        ("cedar", ("elastic", "envelope"), (5, 12)),
        ("sigcomp2009-pairs", ("elastic-pen", "qiao"), (5, 10)),
    ):
        writers = find_writers(corpora / corpus)[-11:]
        for name, count in ((name, count) for name in names for count in counts):
            times_ms = np.array([_times_ms(name, writer, count) for writer in writers][1:])
            (preparing, deciding), worst = np.median(times_ms, axis=0), times_ms[:, 1].max()
            print(
                f"{name}, {corpus}, {count} references: prepared in {preparing:.0f} ms; "
                f"a scan takes {deciding:.0f} ms, at worst {worst:.0f}"
            )


def _times_ms(name, writer, count):
    matcher, kind = Matcher(name), pipeline(name).method.reference_kind
    specimens = [read_specimen(s.path) for s in writer.genuine if s.kind is kind][:count]
    probe = [sample.path for sample in writer.genuine if sample.kind is Scan][-1]
    start = time.process_time()
    references = matcher.prepare(specimens, Scan)
    prepared = time.process_time()
    matcher.decide(references, read_specimen(probe))
    return 1000 * (prepared - start), 1000 * (time.process_time() - prepared)


STUDIES = {
    "thresholds": thresholds,
    "cedar": cedar,
    "shape": shape,
    "degraded": degraded,
    "other-pen": other_pen,
    "brightness": brightness,
    "rendered": rendered,
    "table-2": table_2,
    "pairs": pairs,
    "timing": timing,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=", ".join(STUDIES))
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    if unknown := set(arguments.studies) - set(STUDIES):
        parser.error(f"there is no study {unknown.pop()!r}")
    RUNNER = Runner(arguments.jobs)
    for study in arguments.studies or STUDIES:
        STUDIES[study](arguments.corpora)
