"""Paraph's own JSON. It holds all that a `Signature` does."""

from typing import Literal

import msgspec

from paraph.errors import InputError
from paraph.formats.options import ReadOptions
from paraph.signature import Signature

VERSION = 1


class _Header(msgspec.Struct):
    format: str | None = None
    version: int = VERSION


class _Document(msgspec.Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    format: Literal["paraph-signature"]
    version: int
    pad: str | None = None
    units_per_mm: float | None = None
    time_s: tuple[float, ...] | None = None
    x: tuple[float, ...]
    y: tuple[float, ...]
    pressure: tuple[float, ...] | None = None
    down: tuple[bool, ...]


def parse(text: str, options: ReadOptions) -> Signature:
    header = msgspec.json.decode(text, type=_Header, strict=False)
    if header.format != "paraph-signature":
        raise InputError(
            'this JSON is neither Paraph\'s, which has "format": "paraph-signature", '
            "nor signature_pad's, which is a list of strokes"
        )
    if header.version != VERSION:
        raise InputError(f"this is version {header.version} of the format; Paraph reads {VERSION}")
    file = msgspec.json.decode(text, type=_Document, strict=False)
    return Signature(
        file.time_s, file.x, file.y, file.down, file.pressure, file.pad, file.units_per_mm
    )


def encode(signature: Signature) -> bytes:
    document = _Document(
        format="paraph-signature", version=VERSION, **msgspec.structs.asdict(signature)
    )
    # One member to a line keeps the file small, yet readable.
    members = msgspec.to_builtins(document, enc_hook=float).items()
    lines = (b'  "%s": %s' % (name.encode(), msgspec.json.encode(value)) for name, value in members)
    return b"{\n" + b",\n".join(lines) + b"\n}\n"
