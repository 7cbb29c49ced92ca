"""What every decoder gives."""

from enum import Enum
from typing import NamedTuple, Protocol


class Pen(Enum):
    INK = "ink"
    UP = "up"  # hovering, out of range, or erasing
    PALM = "palm"  # up, and the stroke that ends here was a resting hand
    LOST = "lost"  # samples are missing here


class Sample(NamedTuple):
    """`x` and `y` count from the top left in one unit, and mean something only for ink."""

    time_s: float
    pen: Pen
    x: float = 0.0
    y: float = 0.0
    pressure: float = 0.0

    def __repr__(self) -> str:
        # Pen data must not reach a log or a traceback.
        return f"<Sample {self.pen.value}>"


class Surface(NamedTuple):
    """`stamped`: a sample's time is when it was taken, not when it was read."""

    width: float
    height: float
    units_per_mm: float | None = None
    stamped: bool = False


class Decoder(Protocol):
    """Takes a serial stream in any pieces, or one HID report at a time."""

    surface: Surface

    def feed(self, chunk: bytes, time_s: float) -> list[Sample]: ...
