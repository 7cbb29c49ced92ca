"""Which pads are connected, and who holds each."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from paraph.messages import pad as m
from paraph.messages.base import Message, PadInfo, Refusal
from paraph.reasons import Reason
from paraph_verifier.service.lease import PadLease
from paraph_verifier.service.listener import Peer
from paraph_verifier.service.session import Ended, Session

log = logging.getLogger(__name__)

MAX_PADS = 4096


class ConnectedPads:
    """`patience_s` is how long a daemon may take to arm a pad."""

    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self._silent: set[Peer] = set()
        self._waiting: set[Session] = set()
        self._daemons: dict[Peer, tuple[PadInfo, ...]] = {}
        self._by_name: dict[str, tuple[PadInfo, Peer]] = {}
        self._leases: dict[str, PadLease] = {}
        self.lost_samples: Counter[str] = Counter()  # by pad, until it is saved

    def hear(self, daemon: Peer, message: Message, own_pad: str | None) -> None:
        self._silent.discard(daemon)
        if isinstance(message, m.Pads):
            self._announce(daemon, message.pads, own_pad)
            return
        if isinstance(message, m.Signed):
            daemon.send(m.Received(message.nonce))
        for lease in self._leases_at(daemon):
            if lease.nonce == getattr(message, "nonce", None):
                if isinstance(message, m.Spoiled) and message.reason is Reason.LOST_SAMPLES:
                    log.warning("the pad %r lost samples", lease.pad.name)
                    self.lost_samples[lease.pad.name] += 1
                lease.hear(message)

    def turn_away(self, daemon: Peer, refusal: Refusal) -> None:
        self._silent.discard(daemon)
        for lease in self._leases_at(daemon):
            lease.lose(refusal.reason, f"the pad: {refusal.message}")
        if refusal.reason is not Reason.FAULT:
            self._drop(daemon)

    def connected(self, only: str | None = None) -> list[PadInfo]:
        if only is not None:
            while (found := self._by_name.get(only)) and not self._is_there(found[1]):
                pass
            return [found[0]] if found and found[1] not in self._silent else []
        for daemon in list(self._daemons):
            self._is_there(daemon)
        known = (self._by_name[name] for name in sorted(self._by_name))
        return [pad for pad, daemon in known if daemon not in self._silent]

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

    @asynccontextmanager
    async def hold(
        self, session: Session, pad: PadInfo, deadline: float
    ) -> AsyncIterator[PadLease]:
        await self._let_finish(session, pad, deadline)
        if pad.name in self._leases:
            raise Ended(Reason.PAD_BUSY)
        if pad.name not in self._by_name:
            raise Ended(Reason.PAD_UNPLUGGED)
        lease = PadLease(session, *self._by_name[pad.name], self._patience_s)
        self._leases[pad.name] = lease
        try:
            yield lease
        finally:
            del self._leases[pad.name]
            lease.decide()
            if lease.is_silent:
                self._silent.add(lease.daemon)
            if lease.nonce:
                lease.daemon.send(m.Disarm(lease.nonce))
            for waiting in self._waiting:
                waiting.changed.set()

    async def _let_finish(self, session: Session, pad: PadInfo, deadline: float) -> None:
        """The last signer has been answered, and may still be adding a stroke."""
        self._waiting.add(session)
        try:
            while (lease := self._leases.get(pad.name)) and lease.is_finishing:
                if session.ended or asyncio.get_running_loop().time() >= deadline:
                    raise session.ended or Ended(Reason.NO_SIGNATURE)
                await session.until_changed(deadline)
        finally:
            self._waiting.discard(session)

    @property
    def are_held(self) -> bool:
        return bool(self._leases)

    def beat(self) -> None:
        for daemon in {lease.daemon for lease in self._leases.values()}:
            self._is_there(daemon)

    def _is_there(self, daemon: Peer) -> bool:
        if not (is_there := daemon.send(m.Beat())):
            self._drop(daemon)
        return is_there

    def _leases_at(self, daemon: Peer) -> list[PadLease]:
        held = (self._leases.get(pad.name) for pad in self._daemons.get(daemon, ()))
        return [lease for lease in held if lease and lease.daemon == daemon]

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
        for lease in self._leases_at(daemon):
            if lease.pad.name not in (keeping or ()):
                lease.lose(Reason.PAD_UNPLUGGED)
        self._silent.discard(daemon)
        for pad in self._daemons.pop(daemon, ()):
            if self._by_name.get(pad.name, (None, None))[1] == daemon:
                del self._by_name[pad.name]
                self._fall_back(pad.name)

    def _fall_back(self, name: str) -> None:
        """The newest daemon to announce a name has it; when it goes, an older one gets it back."""
        for daemon, pads in self._daemons.items():
            self._by_name |= {pad.name: (pad, daemon) for pad in pads if pad.name == name}
