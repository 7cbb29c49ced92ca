"""Which references make a profile that protects its owner."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraph.errors import InputError
from paraph.reasons import Reason
from paraph.scan import Specimen
from paraph.signature import Signature
from paraph_verifier.matching.matcher import Matcher, ReferenceSet
from paraph_verifier.matching.replay import fingerprint, is_replay
from paraph_verifier.matching.trajectory import ink_of

LEAST_TURNS = 1.6  # a line has none, a circle or a cross about one, a short name three or more
STEPS_ACROSS = 24  # bends smaller than this share of the signature are tremor, not shape
MOST_STEPS = 20_000


@dataclass(frozen=True)
class Flaw:
    reason: Reason
    message: str
    index: int | None  # the specimen to ask for again; None refuses the whole set


def find_flaw(
    matcher: Matcher, specimens: Sequence[Specimen], *, complete: bool, kept: int = 0
) -> Flaw | None:
    """The first thing wrong with specimens of one kind, of which the first `kept` are enrolled.

    Until the set is `complete`, each is judged alone, since nothing shows yet which one is odd.
    """
    kind = type(specimens[0])
    pipeline = matcher.pipeline({kind}, kind)
    features, known = [], []
    for index, specimen in enumerate(specimens):
        try:
            features.append(pipeline.features(specimen))
        except InputError as error:
            if index < kept:
                raise
            return Flaw(Reason.UNUSABLE, str(error), index)
        known.append(fingerprint(specimen))
        if index >= kept and (flaw := _flaw_alone(specimen, known)):
            return flaw
    return _flaw_among(pipeline.prepare(features), kept) if complete else None


def _flaw_alone(specimen: Specimen, fingerprints: Sequence[bytes]) -> Flaw | None:
    *earlier, own = fingerprints
    if isinstance(specimen, Signature) and turns_of(specimen) < LEAST_TURNS:
        message = "this is so simple that anyone could copy it; sign with more letters"
        return Flaw(Reason.TOO_SIMPLE, message, len(earlier))
    if is_replay(own, earlier):
        return Flaw(
            Reason.DUPLICATE, "this is a copy of another reference; sign afresh", len(earlier)
        )
    return None


def turns_of(signature: Signature) -> float:
    """How far the pen's heading swings in all, in full turns, the moves between strokes too."""
    ink = ink_of(signature)
    points = ink.x + 1j * ink.y
    travelled = np.append(0, np.abs(np.diff(points)).cumsum())
    steps = STEPS_ACROSS * travelled[-1] / math.hypot(np.ptp(ink.x), np.ptp(ink.y))
    marks = np.linspace(0, travelled[-1], min(int(steps), MOST_STEPS))
    moves = np.diff(np.interp(marks, travelled, points))
    return float(np.abs(np.angle(moves[1:] * moves[:-1].conj())).sum() / math.tau)


def _flaw_among(references: ReferenceSet, kept: int) -> Flaw | None:
    """A majority has to agree, and the rest to resemble it, so two odd ones cannot hide."""
    pipeline, features = references.pipeline, references.features
    core = _core(references, kept)
    agreed = pipeline.prepare([features[index] for index in core])
    limits, spread = pipeline.model.limits, agreed.statistics.spread[0] / pipeline.model.typical[0]
    if not kept and spread > (limits.most_spread or math.inf):
        message = (
            "the signatures differ so much from each other that a forger would pass; "
            "choose one way of signing, and enroll again"
        )
        return Flaw(Reason.INCONSISTENT, message, None)
    rest = [index for index in range(len(features)) if index not in core]
    scores = {index: pipeline.decide(agreed, features[index]).score for index in rest}
    if not scores:
        return None
    worst = min(scores, key=scores.__getitem__)
    if scores[worst] < limits.odd_score or _is_unlike_the_others(references, worst):
        which = f"signature {worst - kept + 1} of {len(features) - kept}"
        return Flaw(Reason.ODD, f"{which} is unlike the others; sign as you usually do", worst)
    return None


def _is_unlike_the_others(references: ReferenceSet, index: int) -> bool:
    """All the others judge more surely than a majority, so here the bar can be higher."""
    pipeline, others = references.pipeline, list(references.features)
    if (least := pipeline.model.limits.unlike_score) is None:
        return False
    doubted = others.pop(index)
    return pipeline.decide(pipeline.prepare(others), doubted).score < least


def _core(references: ReferenceSet, kept: int) -> list[int]:
    """Those already enrolled, or else the closest-knit majority."""
    if kept:
        return list(range(kept))
    distances = references.statistics.pairs[:, :, 0]
    circles = distances.argsort(axis=1)[:, : len(distances) // 2 + 1]
    return sorted(min(circles.tolist(), key=lambda core: distances[np.ix_(core, core)].sum()))
