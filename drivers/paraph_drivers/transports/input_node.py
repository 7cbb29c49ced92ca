"""A /dev/input/event node, held exclusively, on the monotonic clock and with no fuzz."""

import fcntl
import struct
import time
from array import array
from contextlib import ExitStack, suppress

import evdev

from paraph_drivers.input import codes
from paraph_drivers.input.decoder import InputDecoder
from paraph_drivers.input.description import Axis, Description
from paraph_drivers.input.state import MAX_SLOTS, Event, InputState
from paraph_drivers.samples import Sample
from paraph_drivers.tip import TipThresholds
from paraph_drivers.transports.device import Device, drain

EVENT = struct.Struct("llHHi")
# The evdev library wraps neither. The size of the second goes in bits 16 to 29.
EVIOCSCLOCKID, EVIOCGMTSLOTS = 0x400445A0, 0x8000450A


class InputDevice(Device):
    def __init__(self, path: str, thresholds: TipThresholds | None) -> None:
        self._node: evdev.InputDevice[str] = evdev.InputDevice(path)
        self._fuzz: dict[int, int] = {}
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            fcntl.ioctl(self.fileno(), EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
            self.description = self._describe()
            self._decoder = InputDecoder(self.description, thresholds, self._query)
            self._node.grab()
            # The kernel swallows movements below the fuzz, which is the slow part of a signature.
            for code, axis in self.description.axes.items():
                if axis.fuzz:
                    self._node.set_absinfo(code, fuzz=0)
                    self._fuzz[code] = axis.fuzz
            on_failure.pop_all()
        self.surface = self._decoder.surface

    def fileno(self) -> int:
        return self._node.fd

    def read_raw(self) -> list[bytes]:
        return drain(self.fileno(), 256 * EVENT.size)

    def decode(self, chunks: list[bytes], time_s: float) -> list[Sample]:
        return self._decoder.feed(unpack_events(chunks))

    def close(self) -> None:
        with suppress(OSError):  # it may be gone
            for code, fuzz in self._fuzz.items():
                self._node.set_absinfo(code, fuzz=fuzz)
        self._node.close()

    def _describe(self) -> Description:
        node = self._node
        capabilities = node.capabilities(absinfo=False)
        return Description(
            name=node.name,
            bus=node.info.bustype,
            vendor=node.info.vendor,
            product=node.info.product,
            keys=frozenset(capabilities.get(codes.EV_KEY, ())),
            axes={code: Axis(*node.absinfo(code)) for code in capabilities.get(codes.EV_ABS, ())},
            properties=frozenset(node.input_props()),
        )

    def _query(self) -> InputState:
        axes = self.description.axes
        values = {code: self._node.absinfo(code).value for code in axes}
        state = InputState(values, set(self._node.active_keys()))
        if self.description.is_multitouch:
            count = min(axes[codes.ABS_MT_SLOT].maximum + 1, MAX_SLOTS)
            for code in axes.keys() & codes.SLOT_AXES:
                slots = array("i", [code] + [0] * count)
                fcntl.ioctl(self.fileno(), EVIOCGMTSLOTS | len(slots) * slots.itemsize << 16, slots)
                for slot, value in enumerate(slots[1:]):
                    state.slots.setdefault(slot, {})[code] = value
        return state


def unpack_events(chunks: list[bytes]) -> list[Event]:
    return [
        (seconds + microseconds / 1e6, kind, code, value)
        for seconds, microseconds, kind, code, value in EVENT.iter_unpack(b"".join(chunks))
    ]
