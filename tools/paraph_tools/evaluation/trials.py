"""Running a method over enrollments: each file is read once, each reference set prepared once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from paraph.errors import InputError
from paraph.formats import read_specimen
from paraph.scan import Specimen
from paraph_tools.evaluation.corpora import CorpusWriter
from paraph_tools.evaluation.protocols import Enrollment
from paraph_tools.parallel import parallel_map
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.method import Comparison, Example, Method

Item = TypeVar("Item")
Result = TypeVar("Result")

FILES_PER_TASK = 20


@dataclass(frozen=True)
class Runner:
    """How work is done. Studies change `read` to alter each specimen on its way in."""

    jobs: int | None = None
    read: Callable[[Path], Specimen] = read_specimen
    progress: Callable[[Iterable[Any], str, int], Iterable[Any]] = lambda steps, label, total: steps
    unusable: dict[Path, str] = field(default_factory=dict)

    def titled(self, title: str) -> "Runner":
        return replace(self, progress=lambda s, label, n: self.progress(s, f"{title}: {label}", n))

    def map(
        self, work: Callable[[Item], Result], items: Sequence[Item], label: str
    ) -> Iterator[Result]:
        return iter(self.progress(parallel_map(work, items, self.jobs), label, len(items)))


@dataclass(frozen=True)
class Measured:
    """An enrollment as a method sees it, before any classifier. None marks an unusable probe."""

    enrollment: Enrollment
    pairs: Floats
    comparisons: list[Comparison | None]

    @property
    def writer(self) -> CorpusWriter:
        return self.enrollment.writer

    @property
    def example(self) -> Example:
        probes = zip(self.comparisons, self.enrollment.probes, strict=True)
        return Example(self.pairs, [(each, truth) for each, (_, truth) in probes if each])


def measure(
    method: Method[Any, Any], enrollments: Sequence[Enrollment], runner: Runner
) -> list[Measured]:
    """An enrollment with an unusable reference is left out; `runner.unusable` says why."""
    features = _features(method, enrollments, runner)
    usable = [e for e in enrollments if all(sample.path in features for sample in e.references)]

    def compare(gathered: Any, path: Path) -> Comparison | None:
        try:
            return method.compare(gathered, features[path]) if path in features else None
        except InputError:
            return None

    def run(index: int) -> tuple[Floats, list[Comparison | None]]:
        references = [features[sample.path] for sample in usable[index].references]
        gathered = method.gather(references)
        comparisons = [compare(gathered, sample.path) for sample, _ in usable[index].probes]
        return method.among(gathered, references), comparisons

    results = runner.map(run, range(len(usable)), "Aligning")
    return [Measured(each, *result) for each, result in zip(usable, results, strict=True)]


def _features(
    method: Method[Any, Any], enrollments: Sequence[Enrollment], runner: Runner
) -> dict[Path, Any]:
    paths = sorted(
        {sample.path for each in enrollments for sample in each.references}
        | {sample.path for each in enrollments for sample, _ in each.probes}
    )

    def extract(path: Path) -> Any:
        try:
            return method.features(runner.read(path))
        except InputError as error:
            return error if str(path) in str(error) else InputError(f"{path}: {error}")

    tasks = [
        paths[start : start + FILES_PER_TASK] for start in range(0, len(paths), FILES_PER_TASK)
    ]
    results = runner.map(lambda task: [extract(path) for path in task], tasks, "Reading")
    found = dict(zip(paths, [each for result in results for each in result], strict=True))
    runner.unusable.update({p: str(f) for p, f in found.items() if isinstance(f, InputError)})
    return {path: each for path, each in found.items() if not isinstance(each, InputError)}
