"""Signature files. Formats end here: the rest of Paraph sees `Signature` and `Scan` alone.

Each format is a module with `parse`, `encode` or both, imported when a file needs it.
"""

import codecs
import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from paraph.errors import InputError
from paraph.files import write_private
from paraph.formats.options import NO_OPTIONS, ReadOptions
from paraph.scan import Specimen
from paraph.signature import Signature

__all__ = [
    "FORMATS",
    "NO_OPTIONS",
    "ReadOptions",
    "encode_signature",
    "format_for",
    "read_file",
    "read_signature",
    "read_specimen",
    "write_signature",
]

MAX_FILE_BYTES = 16 << 20  # of a pen file; the longest signature takes under half of it


class Format(NamedTuple):
    module: str
    title: str
    suffixes: tuple[str, ...] = ()  # those that choose it for writing


FORMATS = {
    "paraph": Format("native", "Paraph JSON", (".json",)),
    "iso": Format("iso19794", "ISO/IEC 19794-7:2007", (".iso", ".sdi")),
    "inkml": Format("inkml", "W3C InkML", (".inkml", ".ink")),
    "signature-pad": Format("signature_pad", "signature_pad JSON"),
    "csv": Format("table", "CSV", (".csv",)),
    "svg": Format("svg", "SVG", (".svg",)),
    "png": Format("png", "PNG", (".png",)),
    "corpus": Format("corpus_text", "corpus text"),
}


def read_specimen(path: Path, options: ReadOptions = NO_OPTIONS) -> Specimen:
    return read_file(path, options)[1]


def read_signature(path: Path, options: ReadOptions = NO_OPTIONS) -> Signature:
    specimen = read_specimen(path, options)
    if not isinstance(specimen, Signature):
        raise InputError(f"{path} is an image, but a pen signature is needed here")
    return specimen


def read_file(path: Path, options: ReadOptions = NO_OPTIONS) -> tuple[str, Specimen]:
    """The name of the file's format, which its content tells, and what it holds."""
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if not content.startswith((b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")):
            return _parse(content, path.suffix.lower(), options)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    from paraph.formats.images import Crop, read_scan

    return "image", read_scan(path, Crop.parse(options.crop) if options.crop else None)


def _parse(content: bytes, suffix: str, options: ReadOptions) -> tuple[str, Signature]:
    text = content.decode("utf-8-sig")
    if text.lstrip().startswith("{"):
        return "paraph", import_module("paraph.formats.native").parse(text, options)
    return "corpus", import_module("paraph.formats.corpus_text").parse(text)


def format_for(path: Path) -> str:
    for name, format in FORMATS.items():
        if path.suffix.lower() in format.suffixes:
            return name
    known = ", ".join(format.suffixes[0] for format in FORMATS.values() if format.suffixes)
    raise InputError(f"{path}: the name does not tell which format to write; end it in {known}")


def encode_signature(signature: Signature, format: str = "paraph") -> bytes:
    content: bytes = import_module(f"{__name__}.{FORMATS[format].module}").encode(signature)
    return content


def write_signature(
    path: Path, signature: Signature, format: str | None = None, *, replace: bool = False
) -> None:
    """Write a private file, in the format that its suffix names unless `format` is given."""
    content = encode_signature(signature, format or format_for(path))
    try:
        write_private(path, content, replace=replace)
    except FileExistsError:
        raise InputError(f"{path} exists already; choose another name") from None
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
