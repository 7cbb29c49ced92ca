"""An ISO/IEC 19794-7 record inside a CBEFF or a vendor's wrapper."""

import base64
import re
from itertools import islice

from paraph.errors import InputError

_RECORD = re.compile(rb"S[DC][ID]\x00[ 0]\d0\x00")
_BASE64_RECORD = re.compile(rb"(?:^|[>\"',])\s*(U0RJAC[A-Za-z0-9+/\s]+|U0RJAD[A-Za-z0-9+/\s]+)")
_CBEFF_XML = re.compile(rb"<(\w+:)?BIR[\s>]")


def is_wrapped(head: bytes, suffix: str) -> bool:
    marks = (_RECORD, _BASE64_RECORD, _CBEFF_XML)
    return suffix in (".cbeff", ".bir") or any(mark.search(head) for mark in marks)


def record_in(content: bytes) -> bytes:
    """From its start to the end of the wrapper."""
    records = [content[found.start() :] for found in islice(_RECORD.finditer(content), 2)]
    records += [base64.b64decode(text + b"==") for text in _BASE64_RECORD.findall(content)[:2]]
    if len(records) > 1:
        raise InputError("this wrapper holds several ISO/IEC 19794-7 records; save one to a file")
    if not records:
        raise InputError(
            "this is a CBEFF record (ISO/IEC 19785), but its data is encrypted or is not "
            "ISO/IEC 19794-7; export the signature in the 2007 edition's full format"
        )
    return records[0]
