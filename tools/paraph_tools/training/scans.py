"""Training `elastic` on a pen corpus, whose plain renderings would show no stroke weight."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from paraph.scan import Scan, Specimen
from paraph.signature import Signature
from paraph_tools.evaluation.corpora import CorpusWriter
from paraph_tools.evaluation.trials import Runner
from paraph_tools.training.fitting import train_classifier
from paraph_verifier.matching.method import Method
from paraph_verifier.matching.model import Model

OTHER_PEN_SHARE = 0.35  # so that the model learns not to lean on one pen's marks


def train_elastic(
    method: Method[Any, Any], writers: Sequence[CorpusWriter], runner: Runner, seed: int
) -> Model:
    return train_classifier(method, writers, inked(writers, runner, seed), seed)


def inked(writers: Sequence[CorpusWriter], runner: Runner, seed: int) -> Runner:
    """A runner on which simulated pens draw the rendered twins. Real scans stay as they are."""
    from paraph_tools.simulated.ballpoint import Ballpoint  # needs the scans extra

    tracks = {
        sample.path.with_suffix(".png"): (writer, sample.path)
        for writer in writers
        for sample in (*writer.genuine, *writer.forgeries)
        if sample.kind is Signature
    }

    def seeded(text: str) -> np.random.Generator:
        return np.random.default_rng([seed, zlib.crc32(text.encode())])

    def read(path: Path) -> Specimen:
        if path not in tracks or path.exists():
            return runner.read(path)
        writer, track = tracks[path]
        specimen, random = runner.read(track), seeded(track.name)
        is_forged = any(track == sample.path for sample in writer.forgeries)
        pen = Ballpoint.drawn(random if is_forged else seeded(writer.name))
        if random.random() < OTHER_PEN_SHARE:
            pen = Ballpoint.drawn(random)._replace(grip=pen.grip)
        return specimen if isinstance(specimen, Scan) else pen.write(specimen, random)

    return replace(runner, read=read)
