"""Pens and single-touch screens: one position, and a key for contact."""

from paraph_drivers.input import codes
from paraph_drivers.input.description import Description, PadKind
from paraph_drivers.input.geometry import Geometry
from paraph_drivers.input.state import InputState
from paraph_drivers.samples import Pen, Sample
from paraph_drivers.tip import TipThresholds


class Pointer:
    def __init__(self, device: Description, thresholds: TipThresholds | None) -> None:
        x, y = device.quirks.position_axes or (codes.ABS_X, codes.ABS_Y)
        if x not in device.axes or y not in device.axes:
            x, y = codes.ABS_X, codes.ABS_Y
        self.geometry = Geometry(device, (x, y, codes.ABS_PRESSURE), thresholds)
        self._switch = codes.BTN_TOUCH if codes.BTN_TOUCH in device.keys else codes.BTN_LEFT
        self._is_touchscreen = device.kind is PadKind.TOUCHSCREEN
        self._inkless = frozenset() if self._is_touchscreen else codes.OTHER_TOOLS
        distance = device.axes.get(codes.ABS_DISTANCE)
        self._far = (distance.minimum + distance.maximum) / 2 if distance else None
        self._had_pen = self._had_switch = self._has_left = False

    def sample(self, time_s: float, state: InputState) -> Sample:
        keys, geometry = state.keys, self.geometry
        switch, has_pen = self._switch in keys, not keys.isdisjoint(codes.PEN_TOOLS)
        if has_pen and not self._had_pen:
            self._look_for_wear(state)
        if has_pen or (switch and not self._had_switch):
            self._has_left = False  # some pens have no tool bit, so fresh contact counts too
        elif self._had_pen:
            self._has_left = True  # its position may be zeroed while contact is still set
        self._had_pen, self._had_switch = has_pen, switch
        is_away = not switch if self._is_touchscreen else self._has_left
        if is_away or not keys.isdisjoint(self._inkless):
            geometry.tip.leave()
            return Sample(time_s, Pen.UP)
        return geometry.sample(time_s, state.axes, switch)

    def _look_for_wear(self, state: InputState) -> None:
        """Pressure from a pen that enters range far above the pad comes from a worn nib."""
        if self._far and state.axes.get(codes.ABS_DISTANCE, 0) >= self._far:
            self.geometry.tip.learn_wear(self.geometry.pressure(state.axes))
