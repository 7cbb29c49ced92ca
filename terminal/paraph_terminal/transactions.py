"""The API's attempts, remembered by reference so that a repeated request starts no second one."""

import time
from collections import OrderedDict
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta

from paraph.messages.client import MAX_REFERENCE_LENGTH, Receipt, Timeout
from paraph.names import user_id
from paraph.outcome import Outcome
from paraph.web.exchange import Problem, Strict
from paraph_terminal.signing_request import SigningRequest

MAX_REMEMBERED = 10_000
REMEMBER_S = 24 * 3600
PICTURE_S = 15 * 60

Line = Annotated[str, Meta(min_length=1, max_length=MAX_REFERENCE_LENGTH)]
Detail = Annotated[str, Meta(min_length=1, max_length=80)]


class AttemptRequest(Strict, frozen=True):
    """A request for a signature."""

    id: Annotated[Line, Meta(description="The enrolled person.")]
    reference: Annotated[Line, Meta(description="Names the transaction. Use each once.")]
    name: Annotated[Line | None, Meta(description="Shown in place of the id.")] = None
    detail: Annotated[Detail | None, Meta(description="Shown too, such as the amount.")] = None
    picture: Annotated[bool, Meta(description="Bind a picture on accept.")] = False
    timeout_s: Annotated[Timeout | None, Meta(description="Seconds allowed for signing.")] = None

    def __post_init__(self) -> None:
        user_id(self.id)
        # The reference becomes part of a URL's path.
        if not self.reference.isprintable() or {".", ".."} & set(self.reference.split("/")):
            raise ValueError("`reference` must be printable, and no part of it `.` or `..`")


class AttemptReport(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where an attempt stands. Only an `ended` one has an `outcome`."""

    id: str
    reference: str
    state: Literal["open", "ended"]
    outcome: Outcome | None = None
    reason: str | None = None
    message: str | None = None
    tries_left: int | None = None
    retry_after_s: float | None = None
    receipt: Receipt | None = None
    picture_svg: str | None = None


class Remembered(NamedTuple):
    request: AttemptRequest
    attempt: SigningRequest
    started: float

    def report(self) -> AttemptReport:
        request, result = self.request, self.attempt.result
        if result is None:
            return AttemptReport(request.id, request.reference, "open")
        shared = set(result.__struct_fields__) & set(AttemptReport.__struct_fields__)
        fields = {name: getattr(result, name) for name in shared}
        return AttemptReport(request.id, request.reference, "ended", **fields)


class Transactions:
    def __init__(self) -> None:
        self._known: OrderedDict[str, Remembered] = OrderedDict()
        self._pictured: OrderedDict[str, Remembered] = OrderedDict()

    def find(self, reference: str) -> Remembered | None:
        return self._known.get(reference)

    def get(self, reference: str) -> Remembered:
        if transaction := self.find(reference):
            return transaction
        raise Problem(404, "unknown-reference", "no attempt with that reference is remembered")

    def add(self, request: AttemptRequest, attempt: SigningRequest) -> Remembered:
        transaction = Remembered(request, attempt, time.monotonic())
        self._known[request.reference] = transaction
        if request.picture:
            self._pictured[request.reference] = transaction
        if len(self._known) > MAX_REMEMBERED:
            self._pictured.pop(self._known.popitem(last=False)[0], None)
        return transaction

    def forget_old(self, now: float) -> None:
        for transaction in _take_older(self._pictured, now - PICTURE_S):
            if result := transaction.attempt.result:
                transaction.attempt.result = msgspec.structs.replace(result, picture_svg=None)
        _take_older(self._known, now - REMEMBER_S)


def _take_older(table: OrderedDict[str, Remembered], limit: float) -> list[Remembered]:
    taken = []
    while (oldest := next(iter(table.values()), None)) and oldest.started < limit:
        if oldest.attempt.result is None:
            break
        taken.append(table.popitem(last=False)[1])
    return taken
