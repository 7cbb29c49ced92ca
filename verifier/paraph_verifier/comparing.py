"""Decisions on files, which remember what was prepared for earlier ones."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from paraph.errors import InputError
from paraph.formats import ReadOptions, read_specimen
from paraph.scan import Specimen
from paraph_verifier.matching.matcher import Decision, Matcher, ReferenceSet
from paraph_verifier.matching.pipeline import Pipeline, check_reference_count
from paraph_verifier.matching.registry import KIND_NAMES
from paraph_verifier.reference_files import read_reference

FILES_KEPT = 1024
REFERENCE_SETS_KEPT = 64


class _File:
    """A file's kind and features. The specimen, which may be large, is dropped once described."""

    def __init__(self, path: str, read: Callable[[str], Specimen]) -> None:
        self._path, self._read = path, read
        self._specimen: Specimen | None = read(path)
        self.kind = type(self._specimen)
        self._features: dict[Pipeline, Any] = {}

    def features(self, pipeline: Pipeline) -> Any:
        if pipeline not in self._features:
            specimen, self._specimen = self._specimen or self._read(self._path), None
            try:
                self._features[pipeline] = pipeline.features(specimen)
            except InputError as error:
                raise InputError(f"{self._path}: {error}") from None
        return self._features[pipeline]


class Comparer:
    def __init__(self, matcher: Matcher, reading: ReadOptions) -> None:
        self.matcher, self.reading = matcher, reading
        self._file = lru_cache(FILES_KEPT)(lambda path: _File(path, self.read))
        self._reference_set = lru_cache(REFERENCE_SETS_KEPT)(self._prepare)

    def read(self, path: str) -> Specimen:
        return read_specimen(Path(path), self.reading)

    def decide(self, references: Sequence[str], probe: str) -> tuple[ReferenceSet, Decision]:
        file = self._file(probe)
        reference_set = self._reference_set(tuple(references), file.kind)
        pipeline = reference_set.pipeline
        return reference_set, pipeline.decide(reference_set, file.features(pipeline))

    def _reference(self, path: str) -> _File:
        if self.reading.crop or self.reading.page or self.reading.blank:  # chosen for the probe
            return _File(path, lambda path: read_reference(Path(path), self.reading))
        return self._file(path)

    def _prepare(self, paths: tuple[str, ...], probe_kind: type[Specimen]) -> ReferenceSet:
        check_reference_count(len(paths))
        files = [self._reference(path) for path in paths]
        kinds = {file.kind for file in files}
        chosen = self.matcher.chosen
        if chosen and not chosen.suits(kinds, probe_kind):
            method = chosen.method
            raise InputError(
                f"the method {method.family} checks a {KIND_NAMES[method.probe_kind]} against "
                f"{KIND_NAMES[method.reference_kind]}s; drop --method and --model"
            )
        pipeline = self.matcher.pipeline(kinds, probe_kind)
        kind = pipeline.method.reference_kind
        return pipeline.prepare([file.features(pipeline) for file in files if file.kind is kind])
