"""Whether the nib touches, and how hard."""

from typing import NamedTuple

MAX_WEAR = 0.2  # libinput's limit: more than this in the air is a fault, not wear


class TipThresholds(NamedTuple):
    """Shares of the pressure range. The gap between them keeps a light stroke in one piece."""

    press: float
    release: float


DEFAULT_THRESHOLDS = TipThresholds(0.05, 0.01)  # as in libinput


class Tip:
    """Trusts the pad's own tip switch, unless it has thresholds or finds the nib worn."""

    def __init__(self, thresholds: TipThresholds | None = None) -> None:
        self._thresholds = thresholds
        self._wear = 0.0
        self._down = False

    def learn_wear(self, pressure_in_air: float) -> None:
        self._wear = pressure_in_air if pressure_in_air <= MAX_WEAR else 0.0

    def contact(self, switch: bool, pressure: float) -> float | None:
        """The pressure from 0 to 1 while the nib touches, else None."""
        pressure = 0.0 if pressure < 0 else 1.0 if pressure > 1 else pressure
        thresholds = self._thresholds
        if self._wear and not thresholds:
            self._wear = min(self._wear, pressure)
            pressure = (pressure - self._wear) / (1 - self._wear)
            thresholds = DEFAULT_THRESHOLDS
        if thresholds:
            switch = pressure > (thresholds.release if self._down else thresholds.press)
        self._down = switch
        return pressure if switch else None

    def leave(self) -> None:
        self._down = False
