"""The corpora, each writer with a model that never saw that writer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from paraph.errors import InputError
from paraph.formats import read_signature
from paraph.signature import Signature
from paraph_tools.evaluation.corpora import Writer, find_writers
from paraph_tools.evaluation.protocols import Plan, enrollments, split_writers
from paraph_tools.evaluation.rates import Scored
from paraph_tools.evaluation.scoring import Fold, scored
from paraph_tools.evaluation.trials import Measured, Runner, measure
from paraph_tools.training.trainers import train
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.model import write_model
from paraph_verifier.matching.motion.method import Motion
from paraph_verifier.matching.pipeline import Pipeline

METHOD = "motion"
FOLDS = 4
TASK_1, TASK_2, SUSIG, SIGCOMP = "SVC2004 Task 1", "SVC2004 Task 2", "SUSIG Visual", "SigComp2011"


class Panel:
    def __init__(self, folder: Path, models: Path, jobs: int | None = None) -> None:
        """`models` keeps the models of SVC2004's folds. Those that are missing are trained."""
        self.read = cache(read_signature)
        self.features = cache(lambda pipeline, path: pipeline.features(self.read(path)))
        self.runner = Runner(jobs=jobs, read=self.read)
        svc = find_writers(folder / "svc2004")
        tasks = [[w for w in svc if w.corpus == task] for task in sorted({w.corpus for w in svc})]
        if len(tasks) != 2:
            raise InputError(f"{folder / 'svc2004'} must hold both tasks of SVC2004")
        self.corpora = {
            TASK_1: tasks[0],
            TASK_2: tasks[1],
            SUSIG: [w for w in find_writers(folder / "susig-visual") if w.has_sessions],
            SIGCOMP: find_writers(folder / "sigcomp2011-dutch"),
        }
        self._shipped = Matcher(METHOD)
        self._matchers: dict[Writer, Matcher] = {}
        models.mkdir(parents=True, exist_ok=True)
        for number, fold in enumerate(split_writers(svc, FOLDS)):
            path = models / f"fold-{number}.npz"
            if not path.exists():
                write_model(path, train(Motion(), [w for w in svc if w not in fold], self.runner))
            self._matchers |= dict.fromkeys(fold, Matcher(model=path))

    def matcher_of(self, writer: Writer) -> Matcher:
        return self._matchers.get(writer, self._shipped)

    def pipeline_of(self, writer: Writer) -> Pipeline:
        return self.matcher_of(writer).pipeline({Signature}, Signature)

    def measure(
        self, corpus: str, plan: Plan, change: Callable[[Signature], Signature] | None = None
    ) -> list[Measured]:
        """`change` alters every signature that is no one's reference."""
        writers, runner = self.corpora[corpus], self.runner
        tests = enrollments(writers, self.pipeline_of(writers[0]).method, plan)
        if change:
            enrolled = {sample.path for test in tests for sample in test.references}
            runner = replace(
                runner, read=lambda p: self.read(p) if p in enrolled else change(self.read(p))
            )
        measured = []
        for pipeline in dict.fromkeys(map(self.pipeline_of, writers)):
            own = [test for test in tests if self.pipeline_of(test.writer) is pipeline]
            measured += measure(pipeline.method, own, runner)
        return sorted(measured, key=lambda each: writers.index(each.writer))

    def score(self, measured: Sequence[Measured]) -> Scored:
        return scored(measured, [Fold([m.writer], self.pipeline_of(m.writer)) for m in measured])


def rows_of(scores: Scored, rows: Sequence[int], score: Sequence[float]) -> Scored:
    """Some of the trials, with new scores."""
    kept = list(rows)
    return Scored(scores.writer[kept], scores.truth[kept], np.array(score), scores.distances[kept])
