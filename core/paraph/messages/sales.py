"""Messages about sales. A sale is whatever a till asks a signature for, under a reference."""

import os
from enum import StrEnum
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from paraph.messages.base import Message, Note, PadName
from paraph.messages.client import FromClient, Reference, Result, Timeout, ToClient
from paraph.scan import Specimen

TILL_KEY_PREFIX = "till_"
TICKET_PREFIX = "ticket_"
TERMINAL_KEY_PREFIX = "terminal_"
TICKET_START_S = 300  # then it can only read its sale
TICKET_READ_S = 3600
MAX_KEY_LENGTH = 8192
MAX_KEEP_DAYS = 3660
MAX_SUBMITTED_BYTES = 15 * 2**20

SaleKind = Literal["verify", "capture", "enroll"]
Key = Annotated[str, Meta(max_length=MAX_KEY_LENGTH)]
Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]


def new_attempt_name() -> str:
    return os.urandom(16).hex()


class Scope(StrEnum):
    VERIFY = "verify"
    CAPTURE = "capture"
    ENROLL = "enroll"
    LOOKUP = "lookup"
    SUBMIT = "submit"
    TICKET = "ticket"


class Sale(msgspec.Struct, frozen=True, omit_defaults=True):
    """With `own_ink`, the till brings the signatures. `ink_sha256` tells them from others."""

    kind: SaleKind
    reference: Reference
    user: str | None = None
    name: Reference | None = None
    detail: Reference | None = None
    consent: Note | None = None
    document_sha256: Digest | None = None
    picture: bool = False
    keep_days: Annotated[float, Meta(gt=0, le=MAX_KEEP_DAYS)] | None = None
    timeout_s: Timeout | None = None
    own_ink: bool = False
    scan: bool = False
    ink_sha256: Digest | None = None

    def __post_init__(self) -> None:
        if (self.user is None) != (self.kind == "capture"):
            raise ValueError("a capture has no `id`, and every other kind needs one")
        if self.consent is not None and self.kind != "enroll":
            raise ValueError("only an enrollment has `consent`")
        if self.kind == "enroll" and (self.picture or self.keep_days):
            raise ValueError("an enrollment has no `picture` and no `keep_days`")
        if self.scan and (self.kind == "capture" or self.picture or not self.own_ink):
            raise ValueError("`scan` is for your own ink, and not for a capture or a `picture`")

    @property
    def scopes(self) -> set[Scope]:
        return {Scope(self.kind), *([Scope.SUBMIT] if self.own_ink else [])}

    def asks_for(self, other: "Sale") -> bool:
        """Whether they are the same. A ticket's sale is fixed before its ink is known."""
        ink_sha256 = self.ink_sha256 or other.ink_sha256
        return msgspec.structs.replace(self, ink_sha256=ink_sha256) == other


class CheckKey(Message, frozen=True):
    key: Key


class FindSale(Message, frozen=True):
    """By `reference`, or by a `sale` that is to start. A ticket needs neither."""

    key: Key
    reference: Reference | None = None
    sale: Sale | None = None


class StartSale(Message, frozen=True):
    """`page_open`: a signer's page is there to show the sale.

    `timeout_s` is the terminal's, for a sale that has none of its own. Sent again with
    `came_late`, it starts nothing, and takes back the accept that reached the terminal too late.
    """

    key: Key
    sale: Sale
    pad: PadName | None = None
    page_open: bool = False
    timeout_s: Timeout | None = None
    specimens: tuple[Specimen, ...] = ()
    attempt: Annotated[str, Meta(pattern="^[0-9a-f]{32}$")] = msgspec.field(
        default_factory=new_attempt_name
    )
    came_late: bool = False


class IssueTicket(Message, frozen=True):
    key: Key
    sale: Sale


class LookUp(Message, frozen=True):
    key: Key
    user: str


class KeyHolds(Message, frozen=True):
    pass


class FoundSale(Message, frozen=True):
    """`name` is the same for a till and its tickets. Only an ended sale has a `result`."""

    name: str
    sale: Sale | None
    result: Result | None


class Ticket(Message, frozen=True):
    ticket: str


class Enrolled(Message, frozen=True):
    is_enrolled: bool


FromTerminal = FromClient | CheckKey | FindSale | StartSale | IssueTicket | LookUp
ToTerminal = ToClient | KeyHolds | FoundSale | Ticket | Enrolled
