"""Receipts: the verifier's signed word on an attempt, which anyone can check."""

import base64
import hashlib
import json
import unicodedata
from typing import Literal

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from paraph.errors import InputError
from paraph.messages.client import Receipt
from paraph.outcome import Outcome


class BadReceipt(InputError):
    pass


InkSource = Literal["pad", "screen", "app", "scan", "file"]


class Shown(msgspec.Struct, frozen=True):
    """What the till gave to be shown. Without `on_page`, no signer's page was there to show it."""

    name: str | None
    detail: str | None
    consent: str | None
    on_page: bool


class Statement(msgspec.Struct, frozen=True, tag_field="format", tag="paraph-receipt-1"):
    """`time` is RFC 3339 in UTC. `serial` names the audit record.

    A capture has no `id`. Earlier releases stated nothing after `picture_sha256`.
    """

    id: str | None
    reference: str
    time: str
    outcome: Outcome
    serial: int
    picture_sha256: str | None = None
    ink_from: InkSource = "pad"
    verified: bool | None = None
    pad: str | None = None
    till: str | None = None
    shown: Shown | None = None
    document_sha256: str | None = None


def picture_digest(picture_svg: str) -> str:
    return hashlib.sha256(picture_svg.encode()).hexdigest()


def sign_receipt(statement: Statement, key: Ed25519PrivateKey) -> Receipt:
    payload = msgspec.json.encode(statement)
    return Receipt(payload.decode(), base64.b64encode(key.sign(payload)).decode())


def check_receipt(receipt: Receipt, public_key: str, picture_svg: str | None = None) -> Statement:
    """What the receipt states. Raises `BadReceipt` unless the verifier signed just that."""
    try:
        key = Ed25519PublicKey.from_public_bytes(base64.b64decode(public_key, validate=True))
    except ValueError:
        raise InputError("the public key must be 32 bytes in base64") from None
    try:
        key.verify(base64.b64decode(receipt.signature, validate=True), receipt.payload.encode())
    except (InvalidSignature, ValueError):
        raise BadReceipt("the receipt was changed, or another key signed it") from None
    statement = msgspec.json.decode(receipt.payload, type=Statement)
    if picture_svg is not None and picture_digest(picture_svg) != statement.picture_sha256:
        raise BadReceipt("the picture is not the one that the receipt binds")
    return statement


class _Answer(msgspec.Struct):
    receipt: Receipt
    picture_svg: str | None = None


def check_answer(text: str, public_key: str) -> Statement:
    """Like `check_receipt`, for the JSON that holds one. What that says besides must agree."""
    try:
        outer = json.loads(text, object_pairs_hook=_without_repeats)
        answer = msgspec.convert(outer, _Answer)
    except (RecursionError, msgspec.ValidationError) as error:
        raise InputError(str(error)) from None
    statement = check_receipt(answer.receipt, public_key, answer.picture_svg)
    # `time` is left out: a terminal states there when it heard the answer.
    signed = msgspec.to_builtins(statement) | {"accepted": statement.outcome is Outcome.ACCEPT}
    del signed["time"]
    for name in signed.keys() & outer.keys():
        if _composed(outer[name]) != _composed(signed[name]):
            raise BadReceipt(f"the file's `{name}` is not the one that the verifier signed")
    return statement


def _without_repeats(members: list[tuple[str, object]]) -> dict[str, object]:
    """Programs differ in which of two members of one name they believe."""
    if len(dict(members)) < len(members):
        raise BadReceipt("the file states one member twice")
    return dict(members)


def _composed(value: object) -> object:
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value
