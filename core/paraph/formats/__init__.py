"""Signature files. Formats end here: the rest of Paraph sees `Signature` and `Scan` alone.

Each format is a module that is imported when a file needs it.
"""

import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import msgspec

from paraph.errors import InputError
from paraph.files import write_private
from paraph.formats import iso_wrappers, web_exports
from paraph.formats.options import NO_OPTIONS, ReadOptions
from paraph.scan import Specimen
from paraph.signature import Signature

__all__ = [
    "FORMATS",
    "NO_OPTIONS",
    "ReadOptions",
    "decode_signature",
    "encode_signature",
    "format_for",
    "read_file",
    "read_signature",
    "read_specimen",
    "write_signature",
]

MAX_FILE_BYTES = 16 << 20  # of a pen file; the longest signature takes under half of it
# Parsing takes some 80 bytes for each value and 250 for each list or object, so they are counted
# first. A file of 120,000 points, the most that is read, stays below both limits.
MAX_VALUES = 2_000_000
MAX_BRACKETS = 400_000
_SEPARATORS_TO_SPACE = bytes(32 if byte in b",;" or byte <= 32 else 120 for byte in range(256))
HEAD_BYTES = 4096  # enough to tell the format


class Format(NamedTuple):
    title: str
    module: str
    suffixes: tuple[str, ...] = ()  # those that choose it for writing
    parser: str = "parse"


FORMATS = {
    "paraph": Format("Paraph JSON", "native", (".json",)),
    "iso": Format("ISO/IEC 19794-7:2007", "iso19794", (".iso", ".sdi")),
    "inkml": Format("W3C InkML", "inkml", (".inkml", ".ink")),
    "signature-pad": Format("signature_pad JSON", "signature_pad"),
    "csv": Format("CSV", "table", (".csv",)),
    "svg": Format("SVG", "svg", (".svg",)),
    "png": Format("PNG", "png", (".png",)),
    "svc2004": Format("SVC2004 text", "corpus_text", parser="parse_svc2004"),
    "susig": Format("SUSIG text", "corpus_text", parser="parse_susig"),
    "sigcomp": Format("SigComp text", "corpus_text", parser="parse_sigcomp"),
    "image": Format("image", "images"),
}


def read_specimen(path: Path | str, options: ReadOptions = NO_OPTIONS) -> Specimen:
    return read_file(Path(path), options)[1]


def read_signature(path: Path, options: ReadOptions = NO_OPTIONS) -> Signature:
    specimen = read_specimen(path, options)
    if not isinstance(specimen, Signature):
        raise InputError(f"{path} is an image, but a pen signature is needed here")
    return specimen


def read_file(path: Path, options: ReadOptions = NO_OPTIONS) -> tuple[str, Specimen]:
    """The name of the file's format, and what the file holds."""
    from paraph.formats import images

    try:
        with path.open("rb") as stream:
            head = stream.read(HEAD_BYTES)
            if not images.is_image(head):
                name = _identify(head, path.suffix.lower())
                content = head + stream.read(MAX_FILE_BYTES)
                if name in ("paraph", "signature-pad") and len(content) <= MAX_FILE_BYTES:
                    name, content = web_exports.unwrap(name, content, check_counts)
                return name, decode_signature(content, name, options)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except RecursionError:
        raise InputError(f"{path}: it is nested too deeply") from None
    except (ValueError, msgspec.DecodeError) as error:
        raise InputError(f"{path}: {error}".replace("`$.", "`")) from None
    crop = images.Crop.parse(options.crop) if options.crop else None
    if options.blank:
        return "image", images.read_filled_form(path, options.blank, crop, options.page)
    return "image", images.read_scan(path, crop, options.page)


def _identify(head: bytes, suffix: str) -> str:
    """By content where that tells. Bare columns of numbers could mean anything."""
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not text and len(head) < HEAD_BYTES:
        raise InputError("the file is empty")
    if head.startswith((b"SDI\0", b"SCD\0")) or iso_wrappers.is_wrapped(head, suffix):
        return "iso"
    if text.startswith(b"<") or suffix == ".inkml":
        return "inkml"
    if b"\0" in head:
        raise InputError(
            "it is in no format that Paraph reads; save text as UTF-8, a workbook as CSV, "
            "and a picture as PNG, JPEG, TIFF or PDF"
        )
    if text.startswith(b"{"):
        return "paraph"
    if re.match(rb'\[\s*([\[\]{"]|$)', text) or web_exports.ENCODED.match(text):
        return "signature-pad"
    if suffix == ".json":
        raise InputError("it is not JSON, which starts with { or [")
    lowered = text.lower()
    if b"tstamp" in lowered and b"endpts" in lowered:
        return "susig"
    if suffix in (".csv", ".tsv") or (b"x" in lowered and b"y" in lowered and _has_header(text)):
        return "csv"
    return "sigcomp" if suffix == ".hwr" else "svc2004"


def _has_header(text: bytes) -> bool:
    from paraph.formats.table import find_header

    return find_header(text.decode(errors="replace").splitlines()) is not None


def decode_signature(content: bytes, name: str, options: ReadOptions = NO_OPTIONS) -> Signature:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"it is over {MAX_FILE_BYTES >> 20} MB, far too large for one signature")
    if name != "iso":
        check_counts(content)
    parse = getattr(import_module(f"{__name__}.{FORMATS[name].module}"), FORMATS[name].parser)
    # Only digits and names in ASCII matter, so a title in another encoding does no harm.
    source = content if name in ("iso", "inkml") else content.decode("utf-8-sig", "replace")
    signature: Signature = parse(source, options)
    return signature


def check_counts(text: bytes) -> None:
    if text.count(b"[") + text.count(b"{") > MAX_BRACKETS:
        raise InputError(f"it has more than {MAX_BRACKETS:,} lists, far too many for one signature")
    if text.translate(_SEPARATORS_TO_SPACE).count(b" x") > MAX_VALUES:
        raise InputError(f"it has more than {MAX_VALUES:,} values, far too many for one signature")


def format_for(path: Path) -> str:
    for name, format in FORMATS.items():
        if path.suffix.lower() in format.suffixes:
            return name
    known = ", ".join(format.suffixes[0] for format in FORMATS.values() if format.suffixes)
    raise InputError(f"{path}: the name does not tell the format; end it in one of {known}")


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
