"""Signature files. Formats end here: the rest of Paraph sees `Signature` and `Scan` alone."""

from pathlib import Path

from paraph.errors import InputError
from paraph.formats import corpus_text
from paraph.scan import Specimen
from paraph.signature import Signature


def read_signature(path: Path) -> Signature:
    try:
        return corpus_text.parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None


def read_specimen(path: Path) -> Specimen:
    return read_signature(path)
