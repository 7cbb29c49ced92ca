"""A verifier, as the capture daemon sees it."""

import logging
from math import inf

from paraph.link import Change, Link
from paraph.messages.base import Refusal
from paraph.messages.pad import FromPad, Lifted, PadInk, Signed, ToPad

log = logging.getLogger(__name__)

SILENCE_S = 3.0
COMPLAINT_S = 60.0
_REFUSED = (
    "refused this door's key: it is unknown or revoked. "
    "Issue one with `paraph keys issue NAME --role pad`"
)
_NO_HANDSHAKE = "does not answer: it or its store is stalled, or it serves another site"


class Verifier:
    def __init__(self, link: Link[ToPad]) -> None:
        self.link = link
        self._heard_s = -inf
        self._complained_s = -inf

    def is_alive(self, now_s: float) -> bool:
        return self.link.connected and now_s - self._heard_s < SILENCE_S

    def send(self, message: FromPad) -> None:
        # None may wait for a frozen verifier: `Signed` is resent, and the rest is free to drop.
        self.link.send(message, droppable=isinstance(message, PadInk | Lifted | Signed))

    def receive(self, now_s: float) -> list[ToPad | Change]:
        arrived = self.link.receive()
        for item in arrived:
            if isinstance(item, Change):
                self._log_change(item, now_s)
                continue
            self._heard_s = now_s
            if isinstance(item, Refusal):
                log.error("the verifier at %s refuses: %s", self.link.endpoint, item.message)
        return arrived

    def _log_change(self, change: Change, now_s: float) -> None:
        if change is Change.CONNECTED:
            log.info("connected to the verifier at %s", self.link.endpoint)
        elif change is Change.DISCONNECTED:
            log.warning("lost the verifier at %s; waiting for it", self.link.endpoint)
        elif now_s - self._complained_s >= COMPLAINT_S and self.link.endpoint.startswith("tcp"):
            self._complained_s = now_s
            complaint = _REFUSED if change is Change.REFUSED else _NO_HANDSHAKE
            log.error("the verifier at %s %s", self.link.endpoint, complaint)
