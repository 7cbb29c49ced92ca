"""What `inspect` says of a signature file, an image or a device recording."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from paraph.errors import InputError, importing_extra
from paraph.formats import FORMATS, ReadOptions, read_file
from paraph.formats.samples import MM_PER_UNIT
from paraph.formats.sketch import printable
from paraph.formats.table import ignored_columns
from paraph.scan import Place, Scan
from paraph.signature import Point, Signature
from paraph_drivers.recordings import is_recording, read_recording

Strokes = Sequence[Sequence[Point]]


class FileFacts(msgspec.Struct, kw_only=True):
    """`samples` are the pen-down ones. An image has neither strokes nor samples."""

    format: str
    device: str | None = None
    strokes: int | None = None
    samples: int | None = None
    duration_s: float | None = None
    rate_hz: float | None = None
    width: float | None = None  # in the file's own units
    height: float | None = None
    units_per_mm: float | None = None
    pressure: tuple[float, float] | None = None  # the least and the most
    place: Place | None = None  # of the signature in an image
    notes: list[str] = msgspec.field(default_factory=list)

    def text(self) -> str:
        size = f"{self.width:g} x {self.height:g}" if self.width is not None else None
        if size and self.units_per_mm:
            width_mm, height_mm = ((n or 0) / self.units_per_mm for n in (self.width, self.height))
            size += f" ({width_mm:.1f} x {height_mm:.1f} mm)"
        pressure = "{:.2f} to {:.2f}".format(*self.pressure) if self.pressure else "none"
        facts = [
            ("format", FORMATS[self.format].title if self.format in FORMATS else self.format),
            ("device", self.device and printable(self.device)),
            ("strokes", self.strokes),
            ("samples", self.samples),
            ("duration", None if self.duration_s is None else f"{self.duration_s:.2f} s"),
            ("rate", self.rate_hz and f"{self.rate_hz:.0f} Hz"),
            ("size", size),
            ("pressure", pressure if self.samples else None),
            ("signature", self.place and f"at {self.place} (left, top, width, height)"),
            *(("note", note) for note in self.notes),
        ]
        return "\n".join(f"{name:10}{value}" for name, value in facts if value is not None)


def describe(path: Path, reading: ReadOptions) -> tuple[FileFacts, Strokes]:
    if is_recording(path):
        recording = read_recording(path)
        description = _of_strokes(recording.format, recording.strokes)
        description.device = recording.device
        description.units_per_mm = recording.surface.units_per_mm
        if recording.losses:
            description.notes.append(f"samples were lost {recording.losses} times")
        return description, recording.strokes
    name, specimen = read_file(path, reading)
    if isinstance(specimen, Scan):
        return _of_scan(name, specimen), ()
    strokes = specimen.strokes()
    description = _of_strokes(name, strokes)
    description.device, description.units_per_mm = specimen.pad, specimen.units_per_mm
    if name == "sigcomp" and reading.rate_hz is None:
        description.notes.append("this layout has no times; for another rate, pass --rate")
    if name == "csv" and path.is_file():
        ignored = ignored_columns(path.read_text(encoding="utf-8-sig", errors="replace"))
        description.notes += [f"ignored columns: {printable(', '.join(ignored))}"] * bool(ignored)
    description.notes += _why_unverifiable(specimen)
    return description, strokes


def _of_scan(format: str, scan: Scan) -> FileFacts:
    with importing_extra("scans", "finding a signature"):
        from paraph_verifier.matching.scans.cleaning import signature_place

    shown = scan.source or scan
    description = FileFacts(format=format, width=shown.width, height=shown.height)
    if scan.dpi:
        description.units_per_mm = scan.dpi * shown.width / scan.width / MM_PER_UNIT["in"]
    try:
        description.place = signature_place(scan)
    except InputError as error:
        description.notes.append(str(error))
    return description


def _of_strokes(format: str, strokes: Strokes) -> FileFacts:
    points = [point for stroke in strokes for point in stroke]
    description = FileFacts(format=format, strokes=len(strokes), samples=len(points))
    if not points:
        return description
    time_s, x, y, pressure = zip(*points, strict=True)
    description.width, description.height = round(max(x) - min(x), 6), round(max(y) - min(y), 6)
    if None not in pressure:
        description.pressure = round(min(pressure), 4), round(max(pressure), 4)
    if None not in time_s:
        description.duration_s = round(time_s[-1] - time_s[0], 6)
        ink_s = sum((stroke[-1].time_s or 0) - (stroke[0].time_s or 0) for stroke in strokes)
        description.rate_hz = round((len(points) - len(strokes)) / ink_s, 1) if ink_s else None
    return description


def _why_unverifiable(signature: Signature) -> list[str]:
    from paraph_verifier.matching.trajectory import trajectory_of

    try:
        trajectory_of(signature)
    except InputError as error:
        return [str(error)]
    return []
