"""A signature inside whatever a web application has wrapped and encoded it in."""

import base64
import html
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote

import msgspec

from paraph.errors import InputError

MAX_ENCODINGS = 4  # one within another
SHORTEST_ENCODED = 24
# How JSON begins as a string, a data URL, base64, percent-encoding or the field of a form.
ENCODED = re.compile(
    rb'"\s*(\[|\{|data:)|"?(data:|W3s|W1t7|Wwog|eyJ|ewog|%5B|%7B)|[\w.%&=-]+=%[57]B'
)

_PLAIN = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*(\{\s*"format"\s*:\s*"paraph-signature"'
    rb'|\[\s*\{\s*"(points|penColor|color|dotSize)")'
)
_NO_TIMES = "It holds no times, so it cannot be verified; save a picture, or use signature_pad"

Found = tuple[str, str, Any]  # where, in which format, and its content
Check = Callable[[bytes], None]


def unwrap(name: str, content: bytes, check_size: Check) -> tuple[str, bytes]:
    """The format and content of the one signature. Without one, what was given."""
    if _PLAIN.match(content):
        return name, content
    text = content.decode("utf-8-sig", "replace")
    found = list(_search(text, "", MAX_ENCODINGS, check_size))
    readable = [each for each in found if each[1] in ("paraph", "signature-pad")]
    if len(readable) > 1:
        places = ", ".join(where[:40] for where, _, _ in readable[:3])
        raise InputError(f"it holds {len(readable)} signatures ({places}); save one to a file")
    if readable:
        return readable[0][1], msgspec.json.encode(readable[0][2])
    if found:
        raise InputError(found[0][1])
    return name, content


def _search(value: Any, where: str, encodings: int, check_size: Check) -> Iterator[Found]:
    if kind := _kind(value):
        yield where, kind, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(inner, dict | list | str):
                yield from _search(inner, f"{where}/{key}", encodings, check_size)
    elif isinstance(value, str) and encodings and len(value) >= SHORTEST_ENCODED:
        inner = _decoded(value.strip(), check_size)
        yield from _search(inner, where, encodings - 1, check_size)


def _kind(value: Any) -> str | None:
    """A format that can be read, or else the refusal of one that cannot."""
    if isinstance(value, dict):
        return "paraph" if value.get("format") == "paraph-signature" else None
    if isinstance(value, str):
        return _kind_of_text(value)
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict) and isinstance(first.get("points"), list):
        return "signature-pad"
    if isinstance(first, list) and first and isinstance(first[0], dict) and "time" in first[0]:
        return "signature-pad"
    if isinstance(first, dict) and {"lx", "ly", "mx", "my"} <= first.keys():
        return f"this is the JSON of jQuery Signature Pad. {_NO_TIMES}"
    if isinstance(first, dict) and all(isinstance(first.get(axis), list) for axis in "xy"):
        return f"this is jSignature's native format. {_NO_TIMES}"
    return None


def _kind_of_text(text: str) -> str | None:
    head = text[:40].lstrip('"').removeprefix("data:")
    if head.startswith("image/jsignature"):
        return f"this is jSignature's base30 format. {_NO_TIMES}"
    if head.startswith("image/"):
        return "it holds a picture as a data URL, and no pen data; save that URL alone to a file"
    return None


def _decoded(text: str, check_size: Check) -> object:
    if text.startswith(("[", "{", '"')):
        check_size(text.encode(errors="replace"))
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(text)
        return html.unescape(text) if "&" in text else None
    if text.startswith("data:"):
        return text.partition(",")[2]
    if text.startswith("%"):
        return unquote(text)
    if "=%" in text:
        return dict(parse_qsl(text, max_num_fields=1000))
    with suppress(ValueError):
        return base64.urlsafe_b64decode(text + "==").decode()
    return None
