"""Messages between a capture daemon and a verifier."""

from typing import Annotated

import msgspec
from msgspec import Meta

from paraph.messages.base import InkPoints, Message, PadInfo, PadName, Refusal
from paraph.reasons import Reason
from paraph.signature import Signature

MAX_PADS_PER_DAEMON = 64
MAX_GRACE_S = 10
LIFT_S = 0.04  # a pen that stays up this long has been lifted, and its ink is sent for a look

Nonce = Annotated[bytes, Meta(min_length=16, max_length=16)]


class EndingHint(msgspec.Struct, frozen=True):
    """What the profile says of this writer, so that the daemon can end a signature early.

    It holds no shape, since it travels to the door.
    """

    strokes: int
    ink_s: float  # with the pen down
    last_stroke_s: float
    late_pause_s: float  # the longest pause in the later part of any reference


class Arm(Message, frozen=True):
    """Take one signature. It replaces an earlier `Arm` of that pad by the same verifier."""

    pad: PadName
    nonce: Nonce
    timeout_s: float
    hint: EndingHint | None = None
    # The signer is still finishing something else: keep no ink until the pen has paused.
    after_pause: bool = False


class Disarm(Message, frozen=True):
    nonce: Nonce


class Received(Message, frozen=True):
    """Stop resending `Signed`."""

    nonce: Nonce


class Beat(Message, frozen=True):
    """Sent about twice a second while a pad is armed. It needs no answer."""


class Pads(Message, frozen=True):
    """Every pad of this daemon, sent on each connection and each change."""

    pads: Annotated[tuple[PadInfo, ...], Meta(max_length=MAX_PADS_PER_DAEMON)]


class Armed(Message, frozen=True):
    """The pad keeps ink from now on."""

    nonce: Nonce


class PadInk(Message, frozen=True):
    nonce: Nonce
    points: InkPoints


class Signed(Message, frozen=True):
    """A completed signature. `grace_s` is how much longer the full pause would have waited."""

    nonce: Nonce
    signature: Signature
    grace_s: Annotated[float, Meta(ge=0, le=MAX_GRACE_S)] = 0.0


class Resumed(Message, frozen=True):
    """The pen came back within `grace_s`, so the signature was cut short."""

    nonce: Nonce


class Spoiled(Message, frozen=True):
    """The ink so far is dropped, and the pad stays armed; `Armed` follows once the pen pauses."""

    nonce: Nonce
    reason: Reason


class Unavailable(Message, frozen=True):
    """The pad is not, or is no longer, armed with this nonce."""

    nonce: Nonce
    reason: Reason


ToPad = Arm | Disarm | Received | Beat | Refusal
FromPad = Pads | Armed | PadInk | Signed | Resumed | Spoiled | Unavailable
