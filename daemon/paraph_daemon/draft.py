"""The ink of one signature while it is being written."""

from paraph.messages.pad import EndingHint
from paraph.settings.capture import CaptureSettings
from paraph.signature import MAX_SAMPLES, Signature
from paraph_daemon.ending import closing_pause_s
from paraph_daemon.live_ink import LiveInk
from paraph_drivers.samples import Pen, Sample, Surface

LEAST_SAMPLES = 8
LEAST_SIZE_MM = 3.0
LEAST_SIZE_SHARE = 0.02  # of the pad's width


class Draft:
    """Begins with the first ink. Hover is kept without its position, as it tells the time."""

    def __init__(
        self, surface: Surface, hint: EndingHint | None, settings: CaptureSettings
    ) -> None:
        self.samples: list[Sample] = []
        self.live_ink = LiveInk(surface.width)
        self._hint = hint if settings.end_early else None
        self._settings = settings
        self._strokes_s: list[float] = []
        self._stroke: list[Sample] = []
        self._ends_s: float | None = None

    def add(self, sample: Sample) -> None:
        if sample.pen is Pen.INK:
            self.live_ink.extend(sample, starts=not self._stroke)
            self._stroke.append(sample)
        elif self._stroke and sample.pen is Pen.PALM:
            self._stroke = []
            if self._ends_s is None:
                self.samples = []
                return
        elif self._stroke:
            self.live_ink.end_stroke(self._stroke[-1])
            self._strokes_s.append(self._stroke[-1].time_s - self._stroke[0].time_s)
            pause_s = closing_pause_s(self._strokes_s, self._hint, self._settings.pause_s)
            self._ends_s = sample.time_s + pause_s
            self._stroke = []
        elif not self.samples:
            return
        self.samples.append(sample)

    @property
    def due_s(self) -> float:
        """When it is over, if no sample comes: complete if the pen is up, else too long."""
        if self._ends_s is not None and not self._stroke:
            return self._ends_s
        return self.samples[0].time_s + self._settings.longest_s if self.samples else float("inf")

    def is_too_long(self, now_s: float) -> bool:
        return len(self.samples) >= MAX_SAMPLES or (bool(self._stroke) and now_s >= self.due_s)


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
