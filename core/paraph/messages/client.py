"""Messages between a client and a verifier. A connection has one request open at a time."""

from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta

from paraph.messages.base import InkPoints, Message, PadInfo, PadName, Refusal
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph.scan import Place

MAX_TIMEOUT_S = 600
MAX_REFERENCE_LENGTH = 200

Timeout = Annotated[float, Meta(gt=0, le=MAX_TIMEOUT_S)]
PinDigits = Annotated[str, Meta(pattern="^[0-9]{1,16}$")]
Reference = Annotated[str, Meta(max_length=MAX_REFERENCE_LENGTH)]


class Claim(Message, frozen=True):
    """Ask `user` to sign. With a `reference`, the result carries a receipt."""

    user: str
    pad: PadName | None = None
    timeout_s: Timeout | None = None
    reference: Reference | None = None
    picture: bool = False
    # Take a signature even from an id that nobody has, so that an onlooker cannot tell.
    conceal: bool = False
    # A badge names the person in place of `user`, unless the door has a list of its own. Then
    # `user` is whom that list gives, or empty.
    badge: Annotated[str, Meta(max_length=256)] | None = None
    has_list: bool = False


class Cancel(Message, frozen=True):
    pass


class Clear(Message, frozen=True):
    """Drop the ink so far and start the signature again."""


class FinishSignature(Message, frozen=True):
    """The signer has pressed Done."""


class TypedPin(Message, frozen=True):
    """In place of a signature, after a badge."""

    digits: PinDigits

    def __repr__(self) -> str:
        return "<TypedPin>"


class GetStatus(Message, frozen=True):
    pass


class Prompt(Message, frozen=True):
    """The pad is ready for signature `number` of `total`. Any ink shown so far is void.

    `reason` and `message` say why a signature is asked for again. `left_s` is the time for it.
    """

    pad: PadInfo
    number: int = 1
    total: int = 1
    reason: Reason | None = None
    message: str | None = None
    left_s: float | None = None


class Ink(Message, frozen=True):
    points: InkPoints


class Working(Message, frozen=True):
    """The request is still open. Its absence tells the client that the verifier is gone.

    `answer_bytes` announces an answer that may take long to arrive.
    """

    answer_bytes: int = 0


class Fresh(Message, frozen=True):
    """The accept that follows holds until `for_s` after the request was sent, and no longer."""

    for_s: float


class Receipt(msgspec.Struct, frozen=True):
    """`signature` is base64 of the Ed25519 signature over the UTF-8 bytes of the JSON `payload`."""

    payload: str
    signature: str


class Result(Message, frozen=True, omit_defaults=True):
    """How an attempt ended. Only an admin gets `score`."""

    outcome: Outcome
    reason: Reason | None = None
    message: str | None = None
    tries_left: int | None = None  # before the next delay
    retry_after_s: float | None = None  # absent from a `locked` that needs an admin
    receipt: Receipt | None = None
    picture_svg: str | None = None
    score: float | None = None
    review: str | None = None  # where an uncertain scan waits
    place: Place | None = None  # where the signature was found on a scan
    user: str | None = None  # who holds the badge, on an accept or a lockout
    name: str | None = None  # theirs, on an accept

    @classmethod
    def of(cls, reason: Reason, message: str | None = None, **details: Any) -> Self:
        return cls(reason.outcome, reason, message or reason.text, **details)

    @property
    def accepted(self) -> bool:
        return self.outcome is Outcome.ACCEPT


class Status(Message, frozen=True):
    """`receipt_key` is base64 of the Ed25519 public key. Only an admin gets `users`."""

    version: str
    pads: tuple[PadInfo, ...]
    receipt_key: str
    method: str
    strictness: str
    users: int | None = None


Event = Prompt | Ink
Button = Cancel | Clear | FinishSignature | TypedPin
FromClient = Claim | Button | GetStatus
ToClient = Prompt | Ink | Working | Fresh | Result | Status | Refusal
