"""The ink of one signature while it is being written."""

from math import inf

from paraph.settings.capture import CaptureSettings
from paraph.signature import MAX_SAMPLES, Signature
from paraph_daemon.live_ink import LiveInk
from paraph_drivers.samples import Pen, Sample, Surface

LEAST_SAMPLES = 8
LEAST_SIZE_MM = 3.0
LEAST_SIZE_SHARE = 0.02  # of the pad's width


class Draft:
    """Begins with the first ink. Hover is kept without its position, as it tells the time."""

    def __init__(self, surface: Surface, settings: CaptureSettings) -> None:
        self.samples: list[Sample] = []
        self.live_ink = LiveInk(surface.width)
        self.lifted_s: float | None = None  # after the last stroke
        self.is_down = False
        self._settings = settings

    def add(self, sample: Sample) -> None:
        was_down, self.is_down = self.is_down, sample.pen is Pen.INK
        if self.is_down:
            self.live_ink.extend(sample, starts=not was_down)
        elif was_down and sample.pen is not Pen.PALM:
            self.lifted_s = sample.time_s
        elif self.lifted_s is None:
            self.samples = []
            return
        self.samples.append(sample)

    def lift_lasts_s(self, duration_s: float) -> float:
        """When the pen will have been up for so long, if it stays as it is."""
        return inf if self.is_down or self.lifted_s is None else self.lifted_s + duration_s

    @property
    def due_s(self) -> float:
        """When it is over, if no sample comes: complete if the pen is up, else too long."""
        if self.is_down:
            return self.samples[0].time_s + self._settings.longest_s
        return self.lift_lasts_s(self._settings.pause_s)

    def is_too_long(self, now_s: float) -> bool:
        return len(self.samples) >= MAX_SAMPLES or (self.is_down and now_s >= self.due_s)


def is_stray_tap(signature: Signature, surface: Surface) -> bool:
    least_size = LEAST_SIZE_SHARE * surface.width
    if surface.units_per_mm:
        least_size = min(least_size, LEAST_SIZE_MM * surface.units_per_mm)
    # Each stroke is measured alone: two taps far apart are no signature either.
    size = max(
        max(axis[span]) - min(axis[span])
        for span in signature.stroke_spans()
        for axis in (signature.x, signature.y)
    )
    return sum(signature.down) < LEAST_SAMPLES or size < least_size
