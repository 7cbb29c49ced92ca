"""What the messages of all three roles share."""

from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec import Meta

from paraph.reasons import Reason
from paraph.signature import MAX_PAD_NAME

MAX_INK_POINTS = 512
LIVE_INK_PERIOD_S = 0.25  # any quicker, and the times of arrival would show how the pen moved

PadName = Annotated[str, Meta(min_length=1, max_length=MAX_PAD_NAME)]
Note = Annotated[str, Meta(max_length=500)]

# x from the left and y from the top, both as shares of the pad's width, and whether the point
# starts a stroke. There is no time and no pressure.
Share = Annotated[float, Meta(ge=-10, le=10)]
InkPoint = tuple[Share, Share, bool]
InkPoints = Annotated[tuple[InkPoint, ...], Meta(max_length=MAX_INK_POINTS)]


class Role(StrEnum):
    PAD = "pad"
    CLIENT = "client"
    ADMIN = "admin"


class Message(msgspec.Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    pass


class Refusal(Message, frozen=True):
    """The verifier will not or cannot do what was asked. `index`: of the specimen at fault."""

    reason: Reason
    message: str
    index: int | None = None


class PadInfo(msgspec.Struct, frozen=True):
    name: PadName
    description: Note = ""
    aspect: Annotated[float, Meta(gt=0, le=10)] = 0.5  # height over width
    width_mm: Annotated[float, Meta(gt=0)] | None = None
    is_screen: bool = False  # the signer's page


def encode(message: Message) -> bytes:
    return msgspec.msgpack.encode(message)
