"""Which column of a CSV is which, and what its name says of its unit."""

import re
from typing import NamedTuple

from paraph.formats.options import PER_SECOND, YAxis
from paraph.formats.samples import MM_PER_UNIT

NAMES = {
    "x": "x xpos posx xcoord xcoordinate xposition",
    "y": "y ypos posy ycoord ycoordinate yposition",
    "time": "t time times timestamp timestamps tstamp ts elapsed elapsedtime timeelapsed datetime",
    "pressure": "p f pressure press pres force",
    "stroke": "stroke strokes strokeid strokeno strokenr strokenum strokenumber strokeindex "
    "strokeidx trace traceid",
    "down": "down pendown isdown ispendown pen penstate penstatus button buttonstatus buttonstate "
    "contact touch touching tip tipswitch",
    "up": "up penup isup ispenup",
}
_ROLES = {name: role for role, names in NAMES.items() for name in names.split()}
_FILLERS = {"pen", "pos", "position", "coord", "coordinate", "axis", "raw", "value", "tip"}
_SPELLINGS = {
    "s": "sec secs second seconds",
    "ms": "msec millis millisecond milliseconds",
    "us": "μs usec micros microsecond microseconds",
    "ns": "nsec nanos nanosecond nanoseconds",
    "in": "inch inches",
    "px": "pixel pixels",
    "up": "upward upwards",
    "down": "downward downwards",
}
_STANDARD = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_QUALIFIERS = {*PER_SECOND, *MM_PER_UNIT, "px", "up", "down"}
MAX_NAME = 80
# These name a column even beside a word of the writer's own, as in SENSOR_PRESSURE.
_KEYWORDS = {"x", "y", "time", "timestamp", "pressure", "force"}
# Beside these, such a word names another quantity.
_OTHER_QUANTITIES = re.compile(
    r"tilt|angle|azimuth|orient.*|rot.*|d|delta|diff|step|v|vel.*|speed|a|acc.*|gyr.*|mag.*|grav.*"
    r"|size|width|scale|offset|res.*|min|max|mean|avg|total|barrel|tangential|zone"
)
_COUNTERS = {"idx", "index", "id", "segment", "seg", "line", "path"}


class Heading(NamedTuple):
    """`is_guess`: the name only suggests the role, and gives way to one that states it."""

    role: str
    text: str
    words: list[str]
    is_guess: bool = False

    @property
    def per_second(self) -> float | None:
        return next((PER_SECOND[word] for word in self.words if word in PER_SECOND), None)

    @property
    def y_axis(self) -> YAxis | None:
        if ("up" in self.words) == ("down" in self.words):
            return None
        return "up" if "up" in self.words else "down"

    @property
    def units_per_mm(self) -> float | None:
        if stated := re.search(r"(\d+(?:[.,]\d+)?) per mm", self.text.lower()):
            return float(stated[1].replace(",", ".")) or None
        if re.search(r"\d|/|per", self.text):  # some multiple of a unit, such as 0.01 mm
            return None
        # In "x in pixels", `in` is no unit.
        unit = next((w for w in reversed(self.words) if w in MM_PER_UNIT or w == "px"), "")
        return 1 / MM_PER_UNIT[unit] if unit in MM_PER_UNIT else None

    @property
    def full_pressure(self) -> float | None:
        if stated := re.search(r"\b0 ?(?:-|\u2013|\.\.|to) ?(\d+)", self.text.lower()):
            return float(stated[1])
        return 100 if "%" in self.text else None


def heading(text: str) -> Heading | None:
    """A name may be followed by its unit, and by anything in brackets."""
    if len(text) > MAX_NAME:
        return None
    name = _words(re.split(r"[(\[]", text)[0])
    bare = [word for word in name if word not in _QUALIFIERS]
    for words in (name, bare, [word for word in bare if word not in _FILLERS]):
        if role := _ROLES.get("".join(words)):
            return Heading(role, text, _words(text))
    if len(name) == 1 and name[0] in PER_SECOND and text.strip().lower() != "s":
        return Heading("time", text, name)
    keywords = {_ROLES[word] for word in bare if word in _KEYWORDS}
    if len(keywords) == 1 and len(bare) <= 3 and not any(map(_OTHER_QUANTITIES.fullmatch, bare)):
        return Heading(keywords.pop(), text, _words(text), is_guess=True)
    if len(bare) == 1 and bare[0] in _COUNTERS:
        return Heading("stroke", text, bare, is_guess=True)
    return None


def _words(text: str) -> list[str]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    return [_STANDARD.get(word, word) for word in re.findall(r"(?:[^\W_]|\ufffd)+", parted)]
