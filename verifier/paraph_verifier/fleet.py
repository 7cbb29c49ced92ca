"""The state of every door that should be there, whichever verifier it talks to."""

import math
from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from paraph.client import Refused
from paraph.messages import doors as m
from paraph.outcome import Outcome
from paraph.reasons import Reason
from paraph_verifier.staff import move_door
from paraph_verifier.store import audit, doors, peer_keys
from paraph_verifier.store.clock import DAY_S
from paraph_verifier.store.door_counts import DoorCounts
from paraph_verifier.store.doors import DOOR, PRESENCE, KnownDoor, Presence
from paraph_verifier.store.records import Transaction
from paraph_verifier.store.store import Store

MAX_DOORS = 10_000
STALE_S = 20.0  # another verifier that has written nothing for this long has stopped


class Sighting(NamedTuple):
    """What this verifier sees now, and what it has heard since the last sighting."""

    pads: frozenset[str]
    daemons: frozenset[str]
    announced: dict[str, KnownDoor]
    lost_samples: Counter[str]


class Fleet:
    """`identity` tells this verifier from the others of its site, across restarts."""

    def __init__(self, store: Store, identity: str, counts: DoorCounts) -> None:
        self._store = store
        self._identity = identity
        self._counts = counts

    def record(self, seen: Sighting) -> None:
        with self._store.writing() as transaction:
            own, now = doors.record_name(transaction, self._identity), transaction.now
            former = transaction.get(PRESENCE, own)
            gone = former.pads - seen.pads if former else frozenset()
            room = MAX_DOORS - transaction.count(DOOR)
            for name in sorted({*gone, *seen.announced, *seen.lost_samples}):
                known, announced = doors.find(transaction, name), seen.announced.get(name)
                room -= known is None
                if (door := announced or known) and (known or room >= 0):
                    lost = seen.lost_samples[name] + (known.lost_samples if known else 0)
                    at = former.date if former and not announced else now
                    at = max(at, (known and known.last_seen) or at)
                    doors.save(transaction, replace(door, last_seen=at, lost_samples=lost))
            presence = Presence(seen.pads, seen.daemons, now, transaction.clock_s)
            transaction.put(PRESENCE, own, presence)

    def doors(self, seen: Sighting) -> m.Doors:
        with self._store.reading() as transaction:
            now, presences = transaction.now, self._presences(transaction, seen)
            live = [each for each in presences if transaction.clock_s - each.clock_s < STALE_S]
            known = doors.expected(transaction)
            counts = self._counts.between(transaction, now - m.RECENT_DAYS * DAY_S, math.inf)
        signed = {(pad, outcome): count for pad, outcome, is_pin, count in counts if not is_pin}

        def describe(door: KnownDoor) -> m.Door:
            dates = [each.date for each in presences if door.name in each.pads]
            last_seen = max(filter(None, [door.last_seen, *dates]), default=None)
            accepted = signed.get((door.name, Outcome.ACCEPT), 0)
            rejected = signed.get((door.name, Outcome.REJECT), 0)
            rate = rejected / (accepted + rejected) if accepted + rejected else None
            facts = (door.description, door.host, door.version, last_seen, door.lost_samples)
            return m.Door(door.name, _state(door, live), *facts, accepted, rejected, rate)

        return m.Doors(tuple(map(describe, known)))

    def retire(self, seen: Sighting, name: str, replaced_by: str | None, actor: str) -> None:
        with self._store.writing() as transaction:
            if keys := [key.name for key in peer_keys.listed(transaction) if key.pad == name]:
                cause = f"the door {name} still has the keys {', '.join(keys)}"
                raise Refused(Reason.BAD_REQUEST, f"{cause}; run `paraph keys revoke` on each")
            if doors.find(transaction, name) is None:
                raise Refused(Reason.BAD_REQUEST, f"there is no door {name}; see `paraph status`")
            for each in self._presences(transaction, seen):
                if name in each.pads and transaction.clock_s - each.clock_s < STALE_S:
                    raise Refused(Reason.BAD_REQUEST, f"the pad {name} is connected; unplug it")
            move_door(transaction, name, replaced_by, actor)
            transaction.delete(DOOR, doors.record_name(transaction, name))
            entry = audit.Entry("retire-door", None, "done", pad=name, actor=actor)
            audit.append(transaction, entry)

    def _presences(self, transaction: Transaction, seen: Sighting) -> list[Presence]:
        own = doors.record_name(transaction, self._identity)
        found = [Presence(seen.pads, seen.daemons, transaction.now, transaction.clock_s)]
        for name, each in transaction.scan(PRESENCE):
            if each and name != own:
                # A file has one verifier, so any other presence came with a restore.
                found.append(
                    replace(each, clock_s=-math.inf) if self._store.database.path else each
                )
        return found


def _state(door: KnownDoor, live: list[Presence]) -> m.DoorState:
    if any(door.name in each.pads for each in live):
        return "ready"
    if any(door.daemon in each.daemons for each in live):
        return "pad-missing"
    return "offline" if door.last_seen else "never-seen"
