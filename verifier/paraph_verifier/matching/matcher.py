"""Picks the method that suits the references and the probe, and decides."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from paraph.errors import InputError
from paraph.scan import Scan, Specimen
from paraph.settings.verifier import Strictness
from paraph.signature import Point, Signature
from paraph_verifier.matching.model import Model, read_model, shipped_model
from paraph_verifier.matching.pipeline import (
    Decision,
    Pipeline,
    ReferenceSet,
    check_reference_count,
)
from paraph_verifier.matching.registry import default_method, load_method
from paraph_verifier.matching.replay import fingerprint, is_replay
from paraph_verifier.matching.upside_down import may_be_upside_down

__all__ = ["Decision", "Matcher", "ReferenceSet"]


class Matcher:
    """`method` or `model` replaces the default for the kinds of specimen that it handles.

    Threads may share one matcher and its reference sets.
    """

    def __init__(
        self,
        method: str | None = None,
        model: Path | Model | None = None,
        strictness: Strictness = "balanced",
    ) -> None:
        self.strictness = strictness
        self._defaults: dict[str, Pipeline] = {}
        self.chosen = load_pipeline(method, model, strictness) if method or model else None

    def warm_up(self, *, scans: bool = False) -> None:
        """Load the models and their kernels, so that the first decision is as quick as any.

        Those for scans cost memory, so they wait for a scan unless chosen or asked for.
        """
        loops = practice_signatures()
        trials: list[tuple[Sequence[Specimen], Specimen]] = [
            (loops[1:], loops[0]),
            (loops[1:], msgspec.structs.replace(loops[0], pressure=None)),
        ]
        if scans or (self.chosen and self.chosen.method.probe_kind is Scan):
            from paraph_verifier.matching.scans.rendering import render

            pictures = [render(each) for each in loops]
            trials += [(pictures[1:], pictures[0]), (loops[1:], pictures[0])]
        for references, probe in trials:
            self.decide(self.prepare(references, type(probe)), probe)
            is_replay(fingerprint(probe), [fingerprint(probe)])

    def pipeline(
        self, reference_kinds: Collection[type[Specimen]], probe_kind: type[Specimen]
    ) -> Pipeline:
        """A probe meets references of its own kind if there are any."""
        if self.chosen and self.chosen.suits(reference_kinds, probe_kind):
            return self.chosen
        kind = probe_kind if probe_kind in reference_kinds else next(iter(reference_kinds))
        name = default_method(kind, probe_kind)
        if name not in self._defaults:
            self._defaults[name] = load_pipeline(name, None, self.strictness)
        return self._defaults[name]

    def prepare(self, references: Sequence[Specimen], probe_kind: type[Specimen]) -> ReferenceSet:
        check_reference_count(len(references))
        pipeline = self.pipeline(set(map(type, references)), probe_kind)
        suited = [each for each in references if isinstance(each, pipeline.method.reference_kind)]
        prepared = pipeline.prepare([pipeline.features(reference) for reference in suited])
        return replace(prepared, may_be_upside_down=may_be_upside_down(suited[0]))

    def decide(self, reference_set: ReferenceSet, probe: Specimen) -> Decision:
        pipeline = reference_set.pipeline
        return pipeline.decide(reference_set, pipeline.probe_features(probe), probe)


def load_pipeline(
    method: str | None, given: Path | Model | None, strictness: Strictness
) -> Pipeline:
    """With the `given` model or its file, or else the one that ships for `method`."""
    name = load_method(method).name if method else None
    model = read_model(given) if isinstance(given, Path) else given or shipped_model(name or "")
    if name not in (None, model.method):
        raise InputError(f"the model {given} is for the method {model.method}, not {name}")
    return Pipeline(model, strictness)


def practice_signatures() -> list[Signature]:
    """Four scribbles that resemble each other, to warm up on."""
    return [_loops(turns) for turns in (4.0, 4.2, 4.4, 4.6)]


def _loops(turns: float) -> Signature:
    def press(angle: float) -> float:
        return 0.5 + 0.3 * math.sin(0.7 * angle)

    angles = [turns * math.tau * step / 150 for step in range(150)]
    points = [
        Point(step / 100, 90 * angle + 300 * math.cos(angle), 500 * math.sin(angle), press(angle))
        for step, angle in enumerate(angles)
    ]
    return Signature.from_strokes([points[:70], points[80:]])
