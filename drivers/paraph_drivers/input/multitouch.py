"""Multitouch. One contact is followed, so no other finger or palm moves the line."""

from paraph_drivers.input import codes
from paraph_drivers.input.description import Description
from paraph_drivers.input.geometry import Geometry
from paraph_drivers.input.state import InputState
from paraph_drivers.samples import Pen, Sample
from paraph_drivers.tip import TipThresholds

Contact = tuple[int, int]  # slot and tracking id


class Multitouch:
    def __init__(self, device: Description, thresholds: TipThresholds | None) -> None:
        axes = (codes.ABS_MT_POSITION_X, codes.ABS_MT_POSITION_Y, codes.ABS_MT_PRESSURE)
        self.geometry = Geometry(device, axes, thresholds)
        self._followed: Contact | None = None
        # Contacts that landed beside the followed one, or were palms, never write.
        self._bystanders: set[Contact] = set()

    def sample(self, time_s: float, state: InputState) -> Sample:
        tools = {
            (slot, values[codes.ABS_MT_TRACKING_ID]): values.get(codes.ABS_MT_TOOL_TYPE)
            for slot, values in state.slots.items()
            if values.get(codes.ABS_MT_TRACKING_ID, -1) >= 0
        }
        self._bystanders &= tools.keys()
        self._bystanders |= {each for each, tool in tools.items() if tool == codes.MT_TOOL_PALM}
        pens = [
            each for each in tools.keys() - self._bystanders if tools[each] == codes.MT_TOOL_PEN
        ]
        followed = self._followed
        if followed and followed not in tools:
            return self._let_go(time_s, Pen.UP)
        if followed and (followed in self._bystanders or (pens and followed not in pens)):
            self._bystanders.add(followed)
            return self._let_go(time_s, Pen.PALM)
        self._followed = followed or min(pens or tools.keys() - self._bystanders, default=None)
        if self._followed is None:
            return Sample(time_s, Pen.UP)
        self._bystanders |= tools.keys() - {self._followed}
        return self.geometry.sample(time_s, state.slots[self._followed[0]], True)

    def _let_go(self, time_s: float, pen: Pen) -> Sample:
        self._followed = None
        self.geometry.tip.leave()
        return Sample(time_s, pen)
