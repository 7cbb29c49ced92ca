"""What `evaluate` and `train` do first: find the writers, and set up the work."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from rich.console import Console
from rich.progress import track

from paraph.formats import ReadOptions, read_specimen
from paraph.scan import Scan
from paraph.signature import Signature
from paraph_tools.evaluation.corpora import CorpusWriter
from paraph_tools.evaluation.trials import Runner
from paraph_verifier.matching.registry import default_method

UNUSABLE_SHOWN = 5
PROGRESS_EVERY_S = 10


def best_method(writers: Sequence[CorpusWriter]) -> str:
    """A corpus of pen tracks with scans is one of scans against pen references."""
    kinds = {sample.kind for writer in writers for sample in writer.genuine}
    return default_method(
        Signature if Signature in kinds else Scan, Scan if Scan in kinds else Signature
    )


@contextmanager
def working(jobs: int | None, reading: ReadOptions) -> Iterator[Runner]:
    """Shows progress, and at the end the files that could not be used."""
    runner = Runner(jobs, partial(read_specimen, options=reading), _progress)
    try:
        yield runner
    finally:
        _report_unusable(runner)


def _progress(steps: Iterable[Any], label: str, total: int) -> Iterable[Any]:
    if not sys.stderr.isatty():
        return _logged(steps, label, total)
    # No refreshing thread: the workers are forked meanwhile.
    console = Console(stderr=True)
    return track(steps, label, total, console=console, transient=True, auto_refresh=False)


def _logged(steps: Iterable[Any], label: str, total: int) -> Iterator[Any]:
    print(f"{label}...", file=sys.stderr)
    shown_s = time.monotonic()
    for done, step in enumerate(steps):
        if time.monotonic() > shown_s + PROGRESS_EVERY_S:
            print(f"{label}: {done / total:.0%}", file=sys.stderr)
            shown_s = time.monotonic()
        yield step


def _report_unusable(runner: Runner) -> None:
    for reason in list(runner.unusable.values())[:UNUSABLE_SHOWN]:
        print(f"unusable: {reason}", file=sys.stderr)
    if len(runner.unusable) > UNUSABLE_SHOWN:
        print(f"and {len(runner.unusable) - UNUSABLE_SHOWN} more unusable files", file=sys.stderr)
