"""The keys and axes of an input device at one instant."""

from dataclasses import dataclass, field

from paraph_drivers.input import codes

MAX_SLOTS = 256

Event = tuple[float, int, int, int]  # time, type, code, value


@dataclass
class InputState:
    axes: dict[int, int]
    keys: set[int] = field(default_factory=set)
    slots: dict[int, dict[int, int]] = field(default_factory=dict)

    def set_slot_axis(self, code: int, value: int) -> None:
        if 0 <= (slot := self.axes.get(codes.ABS_MT_SLOT, 0)) < MAX_SLOTS:
            self.slots.setdefault(slot, {})[code] = value
