"""Messages between a capture daemon and a verifier."""

from typing import Annotated

from msgspec import Meta

from paraph.messages.base import InkPoints, Message, PadInfo, PadName, Refusal
from paraph.reasons import Reason
from paraph.signature import Signature

MAX_PADS_PER_DAEMON = 64
LIFT_S = 0.04  # a pen that stays up this long has been lifted, and its ink is sent for a look

Nonce = Annotated[bytes, Meta(min_length=16, max_length=16)]
Label = Annotated[str, Meta(max_length=100)]
Elapsed = Annotated[float, Meta(ge=0, le=1e6)]


class Arm(Message, frozen=True):
    """Take one signature. It replaces an earlier `Arm` of that pad by the same verifier."""

    pad: PadName
    nonce: Nonce
    timeout_s: float


class Finish(Message, frozen=True):
    """The signer is done, so do not wait for the pause."""

    nonce: Nonce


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
    version: Label = ""
    host: Label = ""


class Armed(Message, frozen=True):
    """The pad keeps ink from now on."""

    nonce: Nonce


class PadInk(Message, frozen=True):
    nonce: Nonce
    points: InkPoints


class Lifted(Message, frozen=True):
    """The ink so far. The signer was still there `elapsed_s` after the pad was armed."""

    nonce: Nonce
    signature: Signature
    elapsed_s: Elapsed


class Signed(Message, frozen=True):
    """The completed signature, with `elapsed_s` as in `Lifted`."""

    nonce: Nonce
    signature: Signature
    elapsed_s: Elapsed


class Spoiled(Message, frozen=True):
    """The ink so far is dropped, and the pad stays armed; `Armed` follows once the pen pauses."""

    nonce: Nonce
    reason: Reason


class Unavailable(Message, frozen=True):
    """The pad is not, or is no longer, armed with this nonce."""

    nonce: Nonce
    reason: Reason


ToPad = Arm | Finish | Disarm | Received | Beat | Refusal
FromPad = Pads | Armed | PadInk | Lifted | Signed | Spoiled | Unavailable
