"""From a device's raw axes to one unit, counted from the top left."""

from paraph.errors import InputError
from paraph_drivers.input.description import Axis, Description
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.tip import Tip, TipThresholds
from paraph_drivers.wacom4 import MM_PER_INCH


class Geometry:
    """Turns the raw values of three axes into a sample."""

    def __init__(
        self, device: Description, axes: tuple[int, int, int], thresholds: TipThresholds | None
    ) -> None:
        self._codes = axes
        x, y, pressure = (device.axes.get(code, Axis()) for code in axes)
        if x.maximum <= x.minimum or y.maximum <= y.minimum:
            raise InputError(f"{device.name} declares no range for its position")
        quirks = device.quirks
        is_measured = x.resolution > 0 and y.resolution > 0
        units_per_mm = x.resolution / (MM_PER_INCH if quirks.resolution_per_inch else 1)
        self._left, self._top = x.minimum, y.minimum
        self._stretch = x.resolution / y.resolution if is_measured else 1.0
        self.surface = Surface(
            width=x.maximum - x.minimum,
            height=(y.maximum - y.minimum) * self._stretch,
            units_per_mm=units_per_mm if is_measured else None,
            stamped=True,
        )
        self._no_pressure = max(pressure.minimum, 0)  # -1 means "no stylus"
        self._pressure_range = max(pressure.maximum - self._no_pressure, 1)
        if quirks.press_release and not thresholds:
            thresholds = TipThresholds(*map(self._share, quirks.press_release))
        self.tip = Tip(thresholds if pressure.maximum > 0 else None)

    def pressure(self, values: dict[int, int]) -> float:
        return self._share(values.get(self._codes[2], 0))

    def sample(self, time_s: float, values: dict[int, int], switch: bool) -> Sample:
        force = self.tip.contact(switch, self.pressure(values))
        if force is None:
            return Sample(time_s, Pen.UP)
        x = values.get(self._codes[0], 0) - self._left
        y = values.get(self._codes[1], 0) - self._top
        return Sample(time_s, Pen.INK, x, y * self._stretch, force)

    def _share(self, pressure: int) -> float:
        return max(pressure - self._no_pressure, 0) / self._pressure_range
