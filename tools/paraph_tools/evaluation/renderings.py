"""Pen corpora for the methods that need scans: each track is drawn as it would look on paper."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from paraph.errors import InputError
from paraph.scan import Scan, Specimen
from paraph.signature import Signature
from paraph_tools.evaluation.corpora import RENDERED, CorpusFile, CorpusWriter
from paraph_tools.evaluation.trials import Runner
from paraph_verifier.matching.method import Method


def suited_to(
    method: Method[Any, Any], writers: Sequence[CorpusWriter], runner: Runner
) -> tuple[list[CorpusWriter], Runner]:
    """The corpus as it is, or with a rendering beside each track if it has none of the scans."""
    kinds = {sample.kind for writer in writers for sample in writer.genuine}
    if Signature not in kinds and Signature in (method.reference_kind, method.probe_kind):
        raise InputError(f"the method {method.family} needs pen signatures; the corpus has none")
    if Scan in kinds or method.probe_kind is not Scan:
        return list(writers), runner

    from paraph_verifier.matching.scans.rendering import render

    sources: dict[Path, Path] = {}

    def with_twins(samples: Sequence[CorpusFile]) -> tuple[CorpusFile, ...]:
        twins = [replace(sample, path=sample.path.with_suffix(".png")) for sample in samples]
        sources.update({twin.path: each.path for twin, each in zip(twins, samples, strict=True)})
        return tuple(sample for pair in zip(samples, twins, strict=True) for sample in pair)

    def read(path: Path) -> Specimen:
        specimen = runner.read(sources.get(path, path))
        return render(specimen) if path in sources and isinstance(specimen, Signature) else specimen

    doubled = [
        replace(
            writer,
            genuine=with_twins(writer.genuine),
            forgeries=with_twins(writer.forgeries),
            corpus=writer.corpus + RENDERED,
        )
        for writer in writers
    ]
    return doubled, replace(runner, read=read)
