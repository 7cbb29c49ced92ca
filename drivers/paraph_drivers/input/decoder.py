"""Events into frames, and a sample for each frame."""

from collections.abc import Callable, Iterable

from paraph.errors import InputError
from paraph_drivers.input.codes import (
    EV_ABS,
    EV_KEY,
    EV_SYN,
    SLOT_AXES,
    SYN_DROPPED,
    SYN_MT_REPORT,
    SYN_REPORT,
)
from paraph_drivers.input.description import Description
from paraph_drivers.input.multitouch import Multitouch
from paraph_drivers.input.pointer import Pointer
from paraph_drivers.input.protocol_a import ContactTracker
from paraph_drivers.input.state import Event, InputState
from paraph_drivers.samples import Pen, Sample
from paraph_drivers.tip import TipThresholds


class InputDecoder:
    """`query` asks the kernel for the present state. A recording has nobody to ask."""

    def __init__(
        self,
        device: Description,
        thresholds: TipThresholds | None = None,
        query: Callable[[], InputState] | None = None,
    ) -> None:
        if device.kind is None:
            raise InputError(f"{device.name} is neither a pen nor a touchscreen")
        self._tracker = ContactTracker(device) if device.has_protocol_a else None
        self._tool = (Multitouch if device.is_multitouch or self._tracker else Pointer)(
            device, thresholds
        )
        self.surface = self._tool.geometry.surface
        self._query = query
        values = {code: axis.value for code, axis in device.axes.items()}
        self._state = query() if query else InputState(values)
        self._dropped = False

    def feed(self, events: Iterable[Event]) -> list[Sample]:
        samples = []
        for time_s, kind, code, value in events:
            if kind == EV_SYN:
                samples += self._synchronise(time_s, code)
            elif self._dropped and self._query:
                continue  # the rest of a broken frame
            elif kind == EV_ABS and code in SLOT_AXES:
                (self._tracker.set_axis if self._tracker else self._state.set_slot_axis)(
                    code, value
                )
            elif kind == EV_ABS:
                self._state.axes[code] = value
            elif kind == EV_KEY:
                (self._state.keys.add if value else self._state.keys.discard)(code)
        return samples

    def _synchronise(self, time_s: float, code: int) -> list[Sample]:
        if code == SYN_REPORT:
            return [self._end_frame(time_s)]
        if code == SYN_DROPPED:
            self._dropped = True
            return [Sample(time_s, Pen.LOST)]
        if code == SYN_MT_REPORT and self._tracker:
            self._tracker.end_contact()
        return []

    def _end_frame(self, time_s: float) -> Sample:
        if self._dropped and self._query:
            self._state = self._query()
        self._dropped = False
        if self._tracker:
            self._tracker.end_frame(self._state)
        return self._tool.sample(time_s, self._state)
