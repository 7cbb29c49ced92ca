"""The corpora, each writer with a model that never saw that writer."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from paraph.errors import InputError
from paraph.formats import corpus_text, read_signature
from paraph_tools import training
from paraph_tools.evaluation import protocols
from paraph_tools.evaluation.corpora import CorpusWriter, find_writers
from paraph_tools.evaluation.pads import Change
from paraph_tools.evaluation.protocols import Plan, split_writers
from paraph_tools.evaluation.rates import Scored
from paraph_tools.evaluation.scoring import Fold, fit_folds, refit_folds, score_folds
from paraph_tools.evaluation.trials import Runner, measure
from paraph_tools.training.fitting import training_enrollments
from paraph_tools.training.motion.training import synthetic_network, train_motion
from paraph_verifier import matching
from paraph_verifier.matching.model import Model, read_model, shipped_model, write_model
from paraph_verifier.matching.motion.method import Motion
from paraph_verifier.matching.pipeline import Pipeline

FOLDS = 4
TASK_1, TASK_2, SUSIG, SIGCOMP = "SVC2004 Task 1", "SVC2004 Task 2", "SUSIG Visual", "SigComp2011"

Row = Sequence[object]
Judges = dict[str, list[Fold]]  # for each corpus, who scores its writers


class Study:
    def __init__(self, folder: Path, models: Path, jobs: int | None = None) -> None:
        """`models` keeps the models that the study trains, for its next run."""
        self.read = cache(read_signature)
        self.runner = Runner(jobs=jobs, read=self.read)
        self._models = models
        self._svc = find_writers(folder / "svc2004")
        self._tasks = sorted({writer.corpus for writer in self._svc})
        if len(self._tasks) != 2:
            raise InputError(f"{folder / 'svc2004'} must hold both tasks of SVC2004")
        self._groups = split_writers(self._svc, FOLDS)
        self.unseen = {
            SUSIG: [w for w in find_writers(folder / "susig-visual") if w.has_sessions],
            SIGCOMP: find_writers(folder / "sigcomp2011-dutch"),
        }

    def judges(self, seed: int = 0) -> Judges:
        """Seed 0 is that of the shipped model."""
        folds = fit_folds(self._groups, lambda seen: self._trained(seen, seed))
        whole = self._trained(self._svc, seed) if seed else shipped_model(Motion.family)
        return self._by_corpus(folds, whole)

    def synthetic_judges(self) -> Judges:
        """With a network that met no real signature. SVC2004 stands in for the site's corpus."""
        method = synthetic_network(self.runner, 0)
        wanted = [each for group in self._groups for each in training_enrollments(method, group)]
        folds = refit_folds(self._groups, method, measure(method, wanted, self.runner))
        return self._by_corpus(folds, folds[0].pipeline.model)

    def score(self, folds: Sequence[Fold], plan: Plan) -> Scored:
        return score_folds(folds, plan, self.runner)

    def changing(self, change: Change, spared: Collection[Path] = ()) -> Runner:
        """A runner that changes each signature on its way in."""
        return replace(
            self.runner,
            read=lambda path: self.read(path) if path in spared else change(self.read(path)),
        )

    def _by_corpus(self, folds: Sequence[Fold], whole: Model) -> Judges:
        tasks = {
            name: [Fold([w for w in group if w.corpus == task], judge) for group, judge in folds]
            for name, task in zip((TASK_1, TASK_2), self._tasks, strict=True)
        }
        return tasks | {name: [Fold(each, Pipeline(whole))] for name, each in self.unseen.items()}

    def _trained(self, writers: Sequence[CorpusWriter], seed: int) -> Model:
        path = self._models / model_name(writers, seed)
        if not path.exists():
            self._models.mkdir(parents=True, exist_ok=True)
            write_model(path, train_motion(Motion(), writers, self.runner, seed))
        return read_model(path)


def model_name(writers: Sequence[CorpusWriter], seed: int) -> str:
    """It changes with the writers and with the code, so no stale model is ever taken."""
    digest = hashlib.sha256(repr([(w.corpus, w.name) for w in writers]).encode())
    for path in source_files():
        digest.update(path.read_bytes())
    return f"seed-{seed}-{digest.hexdigest()[:16]}.npz"


def source_files() -> Iterable[Path]:
    """Those that read, match and train."""
    for package in (matching, training):
        yield from sorted(Path(*package.__path__).glob("*.py"))
        yield from sorted(Path(*package.__path__).glob("motion/*.py"))
    yield from map(Path, (corpus_text.__file__, protocols.__file__))
