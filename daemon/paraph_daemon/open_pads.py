"""Keeps the wanted pads open, through unplugging, errors and suspend."""

import logging
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from queue import SimpleQueue

from paraph.messages.pad import MAX_PADS_PER_DAEMON
from paraph.settings.capture import CaptureSettings, SerialPad
from paraph_daemon.discovery import Found, find_pads
from paraph_daemon.opening import describe_failure, open_pad
from paraph_daemon.pad import Pad
from paraph_daemon.udev import Seen
from paraph_drivers.transports.device import Device

log = logging.getLogger(__name__)

FIRST_RETRY_S = 0.1
LAST_RETRY_S = 30.0
UDEV_SETTLES_S = 1.0  # a new node exists a moment before udev gives it our group
LAST_NAMED_PORT_RETRY_S = 2.0  # udev does not tell when a tablet is put on a serial line


@dataclass
class _Slot:
    found: Found
    pad: Pad | None = None
    retry_s: float = -inf
    delay_s: float = FIRST_RETRY_S
    complaint: str | None = None


class OpenPads:
    """Each pad is opened in a thread of its own. `opened_fd` becomes readable when one is done."""

    def __init__(self, settings: CaptureSettings, on_change: Callable[[], None]) -> None:
        self.pads: dict[str, Pad] = {}
        self.opened_fd = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self.due_s = -inf
        self._settings = settings
        self._on_change = on_change
        self._slots: dict[Seen, _Slot] = {}
        self._problems: set[tuple[str, str]] = set()
        self._opened: SimpleQueue[tuple[_Slot, Device | Exception]] = SimpleQueue()

    def look_again(self) -> None:
        """Something was plugged in or out: try at once whatever has failed so far."""
        for slot in self._slots.values():
            if slot.retry_s < inf:
                slot.retry_s, slot.delay_s = -inf, FIRST_RETRY_S
        self.due_s = -inf

    def refresh(self, now_s: float) -> None:
        """Call it at `due_s`. It looks before it opens, as a node may pass to another device."""
        self._want(find_pads(self._settings))
        for slot in self._slots.values():
            if now_s >= slot.retry_s:
                slot.retry_s = inf
                threading.Thread(target=self._open, args=(slot,), daemon=True).start()
        self.due_s = min((slot.retry_s for slot in self._slots.values()), default=inf)

    def collect(self, now_s: float) -> None:
        os.eventfd_read(self.opened_fd)
        while not self._opened.empty():
            slot, outcome = self._opened.get()
            found = slot.found
            if self._slots.get(found.device) is not slot:
                if isinstance(outcome, Device):
                    outcome.close()
            elif isinstance(outcome, PermissionError) and slot.delay_s < UDEV_SETTLES_S:
                self._retry_later(slot, now_s)
            elif not isinstance(outcome, Device):
                self._complain(slot, describe_failure(outcome), now_s)
            elif found.name in self.pads:
                outcome.close()
                self._complain(slot, "another pad has its name", now_s)
            else:
                slot.pad = Pad(found.name, found.device.model, outcome, self._settings)
                slot.complaint, slot.delay_s = None, FIRST_RETRY_S
                self.pads[found.name] = slot.pad
                log.info(
                    "pad %s is ready: %s on %s", found.name, found.device.model, found.device.node
                )
                self._on_change()

    def reopen(self, pad: Pad, why: str, now_s: float) -> None:
        for slot in self._slots.values():
            if slot.pad is pad:
                self._close(slot, why)
                self._retry_later(slot, now_s)

    def _want(self, pads: list[Found]) -> None:
        problems = {(found.name, found.problem) for found in pads if found.wanted and found.problem}
        for name, problem in problems - self._problems:
            log.warning("pad %s cannot be used: %s", name, problem)
        self._problems = problems
        usable = [found for found in pads if not found.problem][:MAX_PADS_PER_DAEMON]
        wanted = {found.device: found for found in usable}
        for device, slot in list(self._slots.items()):
            # An open pad keeps its name, whatever else comes or goes.
            if device not in wanted or (slot.pad is None and slot.found != wanted[device]):
                self._close(self._slots.pop(device), "it is gone")
        for device, found in wanted.items():
            self._slots.setdefault(device, _Slot(found))

    def _open(self, slot: _Slot) -> None:
        try:
            self._opened.put((slot, open_pad(slot.found)))
        except Exception as error:  # one odd device must not take the others down
            self._opened.put((slot, error))
        os.eventfd_write(self.opened_fd, 1)

    def _close(self, slot: _Slot, why: str) -> None:
        if slot.pad:
            log.warning("pad %s is closed: %s", slot.found.name, why)
            self.pads.pop(slot.found.name).close()
            slot.pad = None
            self._on_change()

    def _complain(self, slot: _Slot, complaint: str, now_s: float) -> None:
        if complaint != slot.complaint:
            slot.complaint = complaint
            log.warning(
                "cannot open pad %s on %s: %s", slot.found.name, slot.found.device.node, complaint
            )
        self._retry_later(slot, now_s)

    def _retry_later(self, slot: _Slot, now_s: float) -> None:
        slot.retry_s = now_s + slot.delay_s
        found = slot.found
        is_named_port = isinstance(found.options, SerialPad) or found.device.driver == "screen"
        longest_s = LAST_NAMED_PORT_RETRY_S if is_named_port else LAST_RETRY_S
        slot.delay_s = min(2 * slot.delay_s, longest_s)
        self.due_s = min(self.due_s, slot.retry_s)
