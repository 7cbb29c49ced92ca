"""Telling the store which pads and capture daemons this verifier sees."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress

from paraph.errors import Fault
from paraph.messages.admin import Done
from paraph.messages.doors import Doors, ListDoors, RetireDoor
from paraph.messages.pad import Beat, Pads
from paraph_verifier.fleet import MAX_DOORS, Fleet, Sighting
from paraph_verifier.service.listener import Peer
from paraph_verifier.service.pads import ConnectedPads
from paraph_verifier.service.session import Session
from paraph_verifier.service.workers import Workers
from paraph_verifier.store.doors import KnownDoor

log = logging.getLogger(__name__)

SETTLE_S = 1.0  # a loose cable causes no more than one write in this time


class DoorWatch:
    def __init__(self, fleet: Fleet, pads: ConnectedPads, workers: Workers) -> None:
        self._fleet = fleet
        self._pads = pads
        self._workers = workers
        self._daemons: dict[Peer, str] = {}
        self._announced: dict[str, KnownDoor] = {}
        self._present: frozenset[str] = frozenset()
        self._changed = asyncio.Event()
        self._turn = asyncio.Lock()

    def hear(self, peer: Peer, message: Pads, own_pad: str | None) -> None:
        self._daemons[peer] = daemon = f"key {own_pad}" if own_pad else f"host {message.host}"
        for pad in message.pads:
            if own_pad in (None, pad.name) and len(self._announced) < MAX_DOORS:
                facts = (pad.description, daemon, message.host, message.version)
                self._announced[pad.name] = KnownDoor(pad.name, *facts)
        self._changed.set()

    async def run(self, period_s: float) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), period_s)
            await asyncio.sleep(SETTLE_S)
            self._changed.clear()
            try:
                await self._record()
            except Fault as fault:
                log.error("%s", fault)
            except Exception:
                log.exception("the state of the doors could not be saved")

    async def list_doors(self, session: Session, request: ListDoors) -> Doors:
        return await self._workers.run_admin(self._fleet.doors, await self._record(if_new=True))

    async def retire(self, session: Session, request: RetireDoor) -> Done:
        seen, actor = await self._record(if_new=True), session.caller.actor
        await self._workers.run_admin(
            self._fleet.retire, seen, request.name, request.replaced_by, actor
        )
        return Done()

    async def _record(self, *, if_new: bool = False) -> Sighting:
        async with self._turn:
            before, seen = self._present, self._look()
            if not if_new or seen.announced or seen.lost_samples or seen.pads != before:
                await self._workers.run_admin(self._fleet.record, seen)
            # Only now, so that what could not be written is offered again.
            self._pads.lost_samples -= seen.lost_samples
            for name, door in seen.announced.items():
                if self._announced.get(name) is door:
                    del self._announced[name]
            return seen

    def _look(self) -> Sighting:
        self._daemons = {peer: name for peer, name in self._daemons.items() if peer.send(Beat())}
        pads = frozenset(pad.name for pad in self._pads.connected())
        for name in sorted(pads - self._present):
            log.info("the pad %r is connected", name)
        for name in sorted(self._present - pads):
            log.warning("the pad %r has gone", name)
        self._present = pads
        daemons = frozenset(self._daemons.values())
        return Sighting(pads, daemons, dict(self._announced), Counter(self._pads.lost_samples))
