"""The capture daemon's loop."""

import logging
import os
import random
import time
from collections.abc import Container
from importlib.metadata import version
from math import ceil, inf

import zmq

from paraph.errors import InputError
from paraph.link import Change, open_links
from paraph.messages.base import Role
from paraph.messages.pad import Arm, Disarm, Finish, Pads, Received, ToPad, Unavailable
from paraph.places import Places
from paraph.reasons import Reason
from paraph.service import Watchdog, notify
from paraph.settings import Settings
from paraph_daemon.hotplug import Hotplug
from paraph_daemon.open_pads import OpenPads
from paraph_daemon.opening import describe_failure
from paraph_daemon.pad import Pad
from paraph_daemon.verifier import Verifier

log = logging.getLogger(__name__)

# Waking costs far more than a sample does, so a moving pen is read about 40 times a second. The
# wait varies, so that some reads come just after a sample whatever the pad's rate: they time it.
GATHER_S = (0.019, 0.029)
LEAST_SUSPEND_S = 0.5


class CaptureDaemon:
    def __init__(self, places: Places, settings: Settings) -> None:
        links = open_links(Role.PAD, ToPad, places, settings.site)
        self._version = version("paraph")
        self._verifiers = [Verifier(link) for link in links]
        self._open_pads = OpenPads(settings.capture, self._on_pads_changed)
        self._hotplug = Hotplug() if settings.capture.discover or settings.capture.pad else None
        self._watchdog = Watchdog()
        self._suspended_s = time_suspended_s()
        self._poller = self._new_poller()

    def run(self) -> None:
        notify("READY=1")
        try:
            while True:
                self._turn()
        finally:
            notify("STOPPING=1")
            for pad in self._open_pads.pads.values():
                pad.close()

    def _turn(self) -> None:
        wait_s = self._due_s() - time.monotonic()
        ready = dict(self._poller.poll(None if wait_s == inf else ceil(max(wait_s, 0) * 1000)))
        now_s = time.monotonic()
        self._watchdog.feed()
        self._recover_from_suspend(now_s)
        # Pads come first: what they hold predates an `Arm`, and may show that a pause is over.
        pen_moves = False
        for pad in list(self._open_pads.pads.values()):
            has_data = pad.device.fileno() in ready
            pen_moves |= has_data
            if has_data or now_s >= pad.due_s:
                self._serve(pad, now_s)
        for verifier in self._verifiers:
            if not ready.keys().isdisjoint(verifier.link.sockets):
                for item in verifier.receive(now_s):
                    self._obey(verifier, item, now_s)
        self._tend_open_pads(ready.keys(), now_s)
        if pen_moves:
            next_s = min(now_s + random.uniform(*GATHER_S), self._due_s())
            time.sleep(max(next_s - time.monotonic(), 0))

    def _tend_open_pads(self, ready: Container[object], now_s: float) -> None:
        if self._open_pads.opened_fd in ready:
            self._open_pads.collect(now_s)
        if self._hotplug and self._hotplug.fileno() in ready:
            self._hotplug.drain()
            self._open_pads.look_again()
        if now_s >= self._open_pads.due_s:
            self._open_pads.refresh(now_s)

    def _due_s(self) -> float:
        pads = self._open_pads.pads.values()
        return min(self._watchdog.due, self._open_pads.due_s, *[pad.due_s for pad in pads])

    def _serve(self, pad: Pad, now_s: float) -> None:
        try:
            pad.read()
            pad.advance(now_s)
        except (OSError, InputError) as error:  # it is gone, or sends what no pen can
            self._open_pads.reopen(pad, describe_failure(error), now_s)

    def _obey(self, verifier: Verifier, item: ToPad | Change, now_s: float) -> None:
        pads = self._open_pads.pads
        match item:
            case Arm() if item.pad in pads:
                pads[item.pad].arm(item, verifier, now_s)
            case Arm():
                verifier.send(Unavailable(item.nonce, Reason.PAD_UNPLUGGED))
            case Finish() | Received() | Disarm():
                for pad in pads.values():
                    pad.obey(item, verifier, now_s)
            case Change.DISCONNECTED:
                for pad in pads.values():
                    pad.forget(verifier)
            case Change.CONNECTED:
                self._announce(verifier)

    def _recover_from_suspend(self, now_s: float) -> None:
        """A tablet forgets its set-up when it loses power, and may wake in mid-packet."""
        before_s = self._suspended_s
        self._suspended_s = max(before_s, time_suspended_s())
        if self._suspended_s - before_s > LEAST_SUSPEND_S:
            for pad in list(self._open_pads.pads.values()):
                self._open_pads.reopen(pad, "the machine was suspended", now_s)

    def _on_pads_changed(self) -> None:
        self._poller = self._new_poller()
        notify(f"STATUS=Pads: {', '.join(self._open_pads.pads) or 'none'}")
        for verifier in self._verifiers:
            self._announce(verifier)

    def _announce(self, verifier: Verifier) -> None:
        pads = tuple(pad.info for pad in self._open_pads.pads.values())
        verifier.send(Pads(pads, self._version, os.uname().nodename))

    def _new_poller(self) -> zmq.Poller:
        poller = zmq.Poller()
        sockets = [socket for verifier in self._verifiers for socket in verifier.link.sockets]
        devices = [pad.device.fileno() for pad in self._open_pads.pads.values()]
        hotplug = [self._hotplug.fileno()] if self._hotplug else []
        for source in (self._open_pads.opened_fd, *hotplug, *devices, *sockets):
            poller.register(source, zmq.POLLIN)
        return poller


def time_suspended_s() -> float:
    # In this order, a stall between the two readings can only make it too low.
    return time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
