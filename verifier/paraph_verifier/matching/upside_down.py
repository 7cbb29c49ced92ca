"""Profiles that Paraph 0.1 imported from SUSIG files, which it read upside down.

A stored reference does not name its file, and another source can leave the same marks. So such
references stay as they are, and a probe meets them both ways up. A forger gains nothing by that:
a signature upside down is as unlike the references as a stranger's.
"""

from msgspec.structs import replace

from paraph.scan import Specimen
from paraph.signature import Signature


def may_be_upside_down(reference: Specimen) -> bool:
    """Whether it has the marks of a SUSIG file: no pad, and whole units counted from the top."""
    return (
        isinstance(reference, Signature)
        and (reference.pad, reference.units_per_mm) == (None, None)
        and reference.pressure is not None
        and all(y >= 0 and y % 1 == 0 for y in reference.y)
        # Its pressures were whole numbers over 127, or over their peak if that was higher.
        and (
            max(reference.pressure) == 1
            or all(abs(127 * p - round(127 * p)) < 1e-3 for p in reference.pressure)
        )
    )


def upside_down(signature: Signature) -> Signature:
    return replace(signature, y=tuple(-y for y in signature.y))
