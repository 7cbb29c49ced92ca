"""Recognising a disguised copy of an earlier specimen, from a small fingerprint of each.

No hand repeats itself as closely as a copy does. A fingerprint is one byte for its kind and a
coarse outline; it has no size, duration, pressure or pauses.
"""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from paraph.scan import Scan, Specimen

PEN, SCAN = b"p", b"s"


def fingerprint(specimen: Specimen) -> bytes:
    kind = SCAN if isinstance(specimen, Scan) else PEN
    return kind + bytes(_module(kind).outline(specimen))


def is_replay(fingerprint: bytes, known: Sequence[bytes]) -> bool:
    return unlikeness(fingerprint, known) < 1


def unlikeness(fingerprint: bytes, known: Sequence[bytes]) -> float:
    """From the closest known fingerprint of its kind, as a multiple of what a copy may differ."""
    kind = fingerprint[:1]
    outlines = [each[1:] for each in known if each[:1] == kind and len(each) == len(fingerprint)]
    if not outlines:
        return float("inf")
    return float(_module(kind).unlikeness(fingerprint[1:], outlines))


def _module(kind: bytes) -> Any:
    # Scans need OpenCV, which a site without them never loads.
    return import_module(f"{__name__}.{'scan' if kind == SCAN else 'pen'}")
