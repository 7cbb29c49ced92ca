"""Recognising a copy of an earlier specimen."""

import hashlib
from collections.abc import Sequence

import msgspec

from paraph.scan import Scan, Specimen


def fingerprint(specimen: Specimen) -> bytes:
    ink = specimen.grey if isinstance(specimen, Scan) else (specimen.x, specimen.y)
    return hashlib.sha256(msgspec.msgpack.encode(ink)).digest()


def is_replay(fingerprint: bytes, known: Sequence[bytes]) -> bool:
    return fingerprint in known
