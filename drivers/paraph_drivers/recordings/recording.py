"""A device recording, after the daemon's own decoder has read it."""

from collections.abc import Iterable
from functools import cached_property

from paraph.settings.capture import Axes
from paraph.signature import Point, Signature
from paraph_drivers.axes import upright_samples, upright_surface
from paraph_drivers.input.decoder import InputDecoder
from paraph_drivers.input.description import Description
from paraph_drivers.input.state import Event
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.strokes import to_strokes


class Recording:
    def __init__(self, format: str, device: str, surface: Surface, samples: list[Sample]) -> None:
        self.format, self.device, self.surface, self.samples = format, device, surface, samples

    @cached_property
    def strokes(self) -> list[list[Point]]:
        """Of the whole recording, however long its pauses. Hover and eraser leave none."""
        return to_strokes(self.samples, self.surface)

    @property
    def losses(self) -> int:
        """How often samples were lost."""
        return sum(sample.pen is Pen.LOST for sample in self.samples)

    def upright(self, axes: Axes) -> "Recording":
        samples = upright_samples(self.samples, self.surface, axes)
        return Recording(self.format, self.device, upright_surface(self.surface, axes), samples)

    def signature(self) -> Signature:
        return Signature.from_strokes(self.strokes, units_per_mm=self.surface.units_per_mm)


def decode_events(format: str, device: Description, events: Iterable[Event]) -> Recording:
    decoder = InputDecoder(device)
    return Recording(format, device.name, decoder.surface, decoder.feed(events))
