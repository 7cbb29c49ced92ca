"""Decisions on files, which remember what was prepared for earlier ones."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from paraph.errors import InputError
from paraph.formats import ReadOptions, read_specimen
from paraph.scan import Scan, Specimen
from paraph.signature import Signature
from paraph_verifier.matching.matcher import Decision, Matcher, ReferenceSet
from paraph_verifier.matching.pipeline import Pipeline, check_reference_count
from paraph_verifier.matching.registry import KIND_NAMES
from paraph_verifier.reference_files import read_reference

FILES_KEPT = {Signature: 4096, Scan: 512}
REFERENCE_SETS_KEPT = 64


class Comparer:
    def __init__(self, matcher: Matcher, reading: ReadOptions) -> None:
        self.matcher, self.reading = matcher, reading
        self._in_hand: dict[str, Specimen] = {}
        self._ahead: dict[str, Any] = {}
        self._kind = lru_cache(16 * FILES_KEPT[Signature])(lambda path: type(self.read(path)))
        self._features = {kind: lru_cache(n)(self._extract) for kind, n in FILES_KEPT.items()}
        self._reference_set = lru_cache(REFERENCE_SETS_KEPT)(self._prepare)

    def read(self, path: str) -> Specimen:
        if path not in self._in_hand:
            self._in_hand[path] = read_specimen(Path(path), self.reading)
        return self._in_hand[path]

    def put_down(self) -> None:
        """Let go of the specimens that were read. Their features stay."""
        self._in_hand.clear()

    def look_ahead(self, paths: Iterable[str]) -> None:
        """Read pen files, then extract their features: a third faster than taking turns.

        They are for probes that come only once, so they are not kept. A failure is left for
        `decide` to meet again and report.
        """
        self._ahead.clear()
        for path in paths:
            with suppress(Exception):
                if self._kind(path) is not Signature:
                    return
        for path in list(self._in_hand):
            with suppress(Exception):
                self._ahead[path] = self._extract(
                    self.matcher.pipeline({Signature}, Signature), path
                )

    def decide(self, references: Sequence[str], probe: str) -> tuple[ReferenceSet, Decision]:
        kind = self._kind(probe)
        reference_set = self._reference_set(tuple(references), kind)
        pipeline = reference_set.pipeline
        ahead = self._ahead
        features = ahead[probe] if probe in ahead else self._features[kind](pipeline, probe)
        return reference_set, pipeline.decide(reference_set, features)

    def _prepare(self, paths: tuple[str, ...], probe_kind: type[Specimen]) -> ReferenceSet:
        check_reference_count(len(paths))
        apart: dict[str, Specimen] = {}
        if self.reading.crop or self.reading.page:  # they were chosen for the probe
            apart = {path: read_reference(Path(path), self.reading) for path in paths}
        kinds = {path: type(apart[path]) if apart else self._kind(path) for path in paths}
        chosen = self.matcher.chosen
        if chosen and not chosen.suits(set(kinds.values()), probe_kind):
            method = chosen.method
            raise InputError(
                f"the method {method.family} checks a {KIND_NAMES[method.probe_kind]} against "
                f"{KIND_NAMES[method.reference_kind]}s; drop --method and --model"
            )
        pipeline = self.matcher.pipeline(set(kinds.values()), probe_kind)
        kind = pipeline.method.reference_kind
        suited = [path for path in paths if kinds[path] is kind]
        if apart:
            return pipeline.prepare([self._extract(pipeline, path, apart[path]) for path in suited])
        return pipeline.prepare([self._features[kind](pipeline, path) for path in suited])

    def _extract(self, pipeline: Pipeline, path: str, specimen: Specimen | None = None) -> Any:
        specimen = specimen or self.read(path)
        try:
            return pipeline.features(specimen)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
