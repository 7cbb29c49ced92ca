"""Multitouch protocol A, which lists all contacts in each frame, without saying which is which."""

from itertools import count, product
from math import dist

from paraph_drivers.input import codes
from paraph_drivers.input.description import Description
from paraph_drivers.input.state import InputState

MAX_CONTACTS = 32
LONGEST_STEP = 0.25  # of the screen's width, in one frame

Values = dict[int, int]


class ContactTracker:
    """Puts the contacts into slots, as protocol B would have."""

    def __init__(self, device: Description) -> None:
        x = device.axes[codes.ABS_MT_POSITION_X]
        self._reach = LONGEST_STEP * (x.maximum - x.minimum)
        self._has_switch = codes.BTN_TOUCH in device.keys
        self._listed: list[Values] = []
        self._open: Values = {}
        self._slots: dict[int, Values] = {}
        self._numbers = count()

    def set_axis(self, code: int, value: int) -> None:
        self._open[code] = value

    def end_contact(self) -> None:
        values, self._open = self._open, {}
        has_place = {codes.ABS_MT_POSITION_X, codes.ABS_MT_POSITION_Y} <= values.keys()
        if has_place and values.get(codes.ABS_MT_PRESSURE, 1) and len(self._listed) < MAX_CONTACTS:
            self._listed.append(values)

    def end_frame(self, state: InputState) -> None:
        self.end_contact()
        listed, self._listed = self._listed, []
        if self._has_switch and codes.BTN_TOUCH not in state.keys:
            listed = []
        pairs = product(self._slots.items(), enumerate(listed))
        steps = sorted((self._step(old, new), slot, at) for (slot, old), (at, new) in pairs)
        slots: dict[int, int] = {}  # by place in the list
        for step, slot, at in steps:
            if step <= self._reach and at not in slots and slot not in slots.values():
                slots[at] = slot
        self._slots = {
            slots[at] if at in slots else next(self._numbers): values
            for at, values in enumerate(listed)
        }
        state.slots = {
            slot: values | {codes.ABS_MT_TRACKING_ID: slot} for slot, values in self._slots.items()
        }

    def _step(self, old: Values, new: Values) -> float:
        if old.get(codes.ABS_MT_TRACKING_ID) != new.get(codes.ABS_MT_TRACKING_ID):
            return float("inf")
        places = [(v[codes.ABS_MT_POSITION_X], v[codes.ABS_MT_POSITION_Y]) for v in (old, new)]
        return dist(*places)
