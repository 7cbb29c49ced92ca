"""The methods by name. Each is imported when first used, since some need heavy libraries."""

from collections.abc import Sequence
from typing import Any

from paraph.errors import InputError, missing_extra
from paraph.scan import Scan, Specimen
from paraph.signature import Signature
from paraph_verifier.matching.arrays import Arrays
from paraph_verifier.matching.method import Method

# The best method for each kind of reference and kind of probe.
DEFAULTS: dict[tuple[type[Specimen], type[Specimen]], str] = {
    (Signature, Signature): "motion",
    (Scan, Scan): "elastic",
    (Signature, Scan): "elastic-pen",
}

PAPERS = ("kholmatov", "envelope", "qiao", "position", "angle", "shape-context", "online-context")
FAMILIES = (*DEFAULTS.values(), *PAPERS)

KIND_NAMES = {Signature: "pen signature", Scan: "scan"}
SCANS_EXTRA = ("PIL", "cv2")


def load_method(name: str, learned: Arrays | None = None) -> Method[Any, Any]:
    """The method called `family` or `family:option:...`."""
    family, *options = (word.strip() for word in name.lower().split(":"))
    if family not in FAMILIES:
        raise InputError(f"there is no method {family!r}; choose from {', '.join(FAMILIES)}")
    try:
        classes = _classes_beside(family)
    except ModuleNotFoundError as error:
        if error.name in SCANS_EXTRA:
            raise missing_extra("scans", f"the method {family}") from None
        raise
    return next(each for each in classes if each.family == family)(options, learned)


def _classes_beside(family: str) -> Sequence[type[Method[Any, Any]]]:
    """The methods of the module that holds `family`."""
    match family:
        case "motion":
            from paraph_verifier.matching.motion.method import Motion

            return [Motion]
        case "elastic" | "elastic-pen":
            from paraph_verifier.matching.scans.elastic import Elastic, ElasticPen

            return [Elastic, ElasticPen]
        case "kholmatov":
            from paraph_verifier.matching.papers.kholmatov.method import Kholmatov

            return [Kholmatov]
        case "envelope":
            from paraph_verifier.matching.papers.envelope import Envelope

            return [Envelope]
        case "qiao":
            from paraph_verifier.matching.papers.qiao.method import Qiao

            return [Qiao]
        case _:
            from paraph_verifier.matching.papers.qiao import online

            return [online.Position, online.Angle, online.ShapeContext, online.OnlineContext]


def default_method(reference_kind: type[Specimen], probe_kind: type[Specimen]) -> str:
    if (reference_kind, probe_kind) not in DEFAULTS:
        raise InputError(
            f"a {KIND_NAMES[probe_kind]} cannot be checked against {KIND_NAMES[reference_kind]}s"
        )
    return DEFAULTS[reference_kind, probe_kind]
