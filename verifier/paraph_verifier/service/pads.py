"""Which pads are connected, and who holds each."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from paraph.messages import pad as m
from paraph.messages.base import Message, PadInfo, Refusal
from paraph.reasons import Reason
from paraph_verifier.service.listener import Peer
from paraph_verifier.service.session import Ended, Session
from paraph_verifier.service.sitting import Sitting

log = logging.getLogger(__name__)

MAX_PADS = 4096


class Pads:
    def __init__(self) -> None:
        self._daemons: dict[Peer, tuple[PadInfo, ...]] = {}
        self._by_name: dict[str, tuple[PadInfo, Peer]] = {}
        self._sittings: dict[str, Sitting] = {}

    def hear(self, daemon: Peer, message: Message, own_pad: str | None) -> None:
        if isinstance(message, m.Pads):
            self._announce(daemon, message.pads, own_pad)
            return
        if isinstance(message, m.Signed):
            daemon.send(m.Received(message.nonce))
        for sitting in self._sittings_at(daemon):
            if sitting.nonce == getattr(message, "nonce", None):
                sitting.session.post(message)

    def turn_away(self, daemon: Peer, refusal: Refusal) -> None:
        for sitting in self._sittings_at(daemon):
            sitting.session.end(refusal.reason, f"the pad: {refusal.message}")
        if refusal.reason is not Reason.FAULT:
            self._drop(daemon)

    def connected(self, only: str | None = None) -> list[PadInfo]:
        if only is not None:
            while (found := self._by_name.get(only)) and not self._is_there(found[1]):
                pass
            return [found[0]] if found else []
        for daemon in list(self._daemons):
            self._is_there(daemon)
        return [self._by_name[name][0] for name in sorted(self._by_name)]

    def choose(self, wanted: str | None, own_pad: str | None) -> PadInfo:
        if own_pad is not None and wanted not in (None, own_pad):
            raise Ended(Reason.WRONG_PAD, f"this key may only use the pad {own_pad}")
        name = own_pad or wanted
        match self.connected(name):
            case [pad]:
                return pad
            case []:
                advice = "check that it is plugged in and that `paraph capture` runs"
                what = f"the pad {name} is not" if name else "no pad is"
                raise Ended(Reason.NO_PAD, f"{what} connected; {advice}")
            case several:
                names = ", ".join(pad.name for pad in several[:10])
                raise Ended(Reason.SEVERAL_PADS, f"name one of the pads: {names}")

    @contextmanager
    def hold(self, session: Session, pad: PadInfo) -> Iterator[Sitting]:
        if pad.name in self._sittings:
            raise Ended(Reason.PAD_BUSY)
        if pad.name not in self._by_name:
            raise Ended(Reason.PAD_UNPLUGGED)
        sitting = self._sittings[pad.name] = Sitting(session, *self._by_name[pad.name])
        try:
            yield sitting
        finally:
            del self._sittings[pad.name]
            if sitting.nonce:
                sitting.daemon.send(m.Disarm(sitting.nonce))

    def beat(self) -> None:
        for daemon in {sitting.daemon for sitting in self._sittings.values()}:
            self._is_there(daemon)

    def _is_there(self, daemon: Peer) -> bool:
        if not (is_there := daemon.send(m.Beat())):
            self._drop(daemon)
        return is_there

    def _sittings_at(self, daemon: Peer) -> list[Sitting]:
        held = (self._sittings.get(pad.name) for pad in self._daemons.get(daemon, ()))
        return [sitting for sitting in held if sitting and sitting.daemon == daemon]

    def _announce(self, daemon: Peer, pads: tuple[PadInfo, ...], own_pad: str | None) -> None:
        allowed = tuple(pad for pad in pads if own_pad in (None, pad.name))
        if len(allowed) < len(pads):
            log.warning("the key of pad %r was used for another pad", own_pad)
            advice = "give the pad that name in the settings"
            daemon.send(
                Refusal(Reason.WRONG_PAD, f"this key only serves the pad {own_pad}; {advice}")
            )
        if len(self._daemons) + len(self._by_name) >= 2 * MAX_PADS:
            self.connected()
        if len(self._daemons) + len(self._by_name) >= 2 * MAX_PADS and daemon not in self._daemons:
            daemon.send(Refusal(Reason.TOO_MANY_PADS, f"a verifier serves at most {MAX_PADS} pads"))
            return
        self._drop(daemon, keeping={pad.name for pad in allowed})
        if allowed:
            self._daemons[daemon] = allowed
            self._by_name |= {pad.name: (pad, daemon) for pad in allowed}

    def _drop(self, daemon: Peer, keeping: set[str] | None = None) -> None:
        for sitting in self._sittings_at(daemon):
            if sitting.pad.name not in (keeping or ()):
                sitting.session.end(Reason.PAD_UNPLUGGED)
        for pad in self._daemons.pop(daemon, ()):
            if self._by_name.get(pad.name, (None, None))[1] == daemon:
                del self._by_name[pad.name]
                self._fall_back(pad.name)

    def _fall_back(self, name: str) -> None:
        """The newest daemon to announce a name has it; when it goes, an older one gets it back."""
        for daemon, pads in self._daemons.items():
            self._by_name |= {pad.name: (pad, daemon) for pad in pads if pad.name == name}
