"""The score and the fingerprint of a signature or scan that arrives whole."""

from typing import NamedTuple

from paraph.scan import Place, Specimen
from paraph.signature import Signature
from paraph_verifier.matching.matcher import Decision
from paraph_verifier.matching.place import place_of
from paraph_verifier.matching.replay import fingerprint
from paraph_verifier.matching.upside_down import upside_down
from paraph_verifier.profiles import Prepared


class ScoredFile(NamedTuple):
    probe: Specimen
    decision: Decision
    pass_mark: float
    fingerprint: bytes
    known: list[bytes]  # the fingerprints of the references
    place: Place | None


def score_file(prepared: Prepared, probe: Specimen) -> ScoredFile:
    references, known = prepared
    pipeline = references.pipeline
    decision = pipeline.decide(references, pipeline.probe_features(probe), probe)
    matched = upside_down(probe) if decision.upside_down and isinstance(probe, Signature) else probe
    pass_mark = pipeline.thresholds.accept
    return ScoredFile(probe, decision, pass_mark, fingerprint(matched), known, place_of(probe))
