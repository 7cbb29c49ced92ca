"""What a user may have to say about a file, because the file itself does not."""

from pathlib import Path
from typing import Literal, NamedTuple

TimeUnit = Literal["s", "ms", "us", "ns"]
YAxis = Literal["up", "down"]

PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}


class ReadOptions(NamedTuple):
    """Each fills a gap. What a file says of itself always stands, so a call may mix formats."""

    time_unit: TimeUnit | None = None
    y_axis: YAxis | None = None
    rate_hz: float | None = None
    full_pressure: float | None = None
    crop: str | None = None  # LEFT,TOP,WIDTH,HEIGHT of an image
    page: int | None = None  # of a PDF or TIFF, from 1
    blank: Path | None = None  # an unsigned scan of the form


NO_OPTIONS = ReadOptions()
