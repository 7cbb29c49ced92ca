"""The methods by name. Each is imported when first used, since some need heavy libraries."""

from importlib import import_module
from typing import Any

from paraph.errors import InputError, missing_extra
from paraph.scan import Scan, Specimen
from paraph.signature import Signature
from paraph_verifier.matching.arrays import Arrays
from paraph_verifier.matching.method import Method

# The family, and its class as "module:name" below this package.
METHODS = {
    "motion": "motion.method:Motion",
    "kholmatov": "kholmatov.method:Kholmatov",
    "elastic": "scans.elastic:Elastic",
    "elastic-pen": "scans.elastic:ElasticPen",
    "envelope": "scans.envelope:Envelope",
    "qiao": "qiao.method:Qiao",
    "position": "qiao.online:Position",
    "angle": "qiao.online:Angle",
    "shape-context": "qiao.online:ShapeContext",
    "online-context": "qiao.online:OnlineContext",
}

# The best method for each kind of reference and kind of probe.
DEFAULTS: dict[tuple[type[Specimen], type[Specimen]], str] = {
    (Signature, Signature): "motion",
    (Scan, Scan): "elastic",
    (Signature, Scan): "elastic-pen",
}

KIND_NAMES = {Signature: "pen signature", Scan: "scan"}
SCANS_EXTRA = ("PIL", "cv2")


def load_method(name: str, learned: Arrays | None = None) -> Method[Any, Any]:
    """The method called `family` or `family:option:...`."""
    family, *options = (word.strip() for word in name.lower().split(":"))
    if family not in METHODS:
        raise InputError(f"there is no method {family!r}; choose from {', '.join(METHODS)}")
    module, class_name = METHODS[family].split(":")
    try:
        method_class = getattr(import_module(f"{__package__}.{module}"), class_name)
    except ModuleNotFoundError as error:
        if error.name in SCANS_EXTRA:
            raise missing_extra("scans", f"the method {family}") from None
        raise
    method: Method[Any, Any] = method_class(options, learned)
    return method


def default_method(reference_kind: type[Specimen], probe_kind: type[Specimen]) -> str:
    if (reference_kind, probe_kind) not in DEFAULTS:
        raise InputError(
            f"a {KIND_NAMES[probe_kind]} cannot be checked against {KIND_NAMES[reference_kind]}s"
        )
    return DEFAULTS[reference_kind, probe_kind]
