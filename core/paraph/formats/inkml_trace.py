"""The text of an InkML trace: points between commas, in absolute or difference coding."""

import re
from collections.abc import Sequence
from contextlib import suppress

from paraph.errors import InputError

ABSOLUTE, FIRST_DIFFERENCE, SECOND_DIFFERENCE = "!", "'", '"'

# Values need no space between them where a prefix or a sign parts them.
_VALUE = re.compile(
    r"""\s*+([!'"]?)\s*+(?:([-+]?\s*+(?:(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?|\#[0-9A-Fa-f]{1,13}+))
    |([TF*?]))|(.)""",
    re.VERBOSE | re.ASCII | re.DOTALL,
)
_PLAIN = re.compile(r"[-0-9., \t\r\n]+")
MAX_POINT_CHARACTERS = 4000


class _Channel:
    """A prefix stays in force for its channel until the next one."""

    def __init__(self, default: float, regular: bool) -> None:
        self.values: list[float] = []
        self._default, self._regular = default, regular
        self._coding, self._written, self._velocity = ABSOLUTE, default, 0.0

    def add(self, prefix: str, number: str, symbol: str) -> None:
        self._coding = prefix or self._coding
        if symbol == "?" or (symbol == "*" and not self.values):
            if self._regular and not self.values:
                raise InputError("a value is missing, and no point comes before it")
            self.hold()
            return
        if symbol != "*":
            self._written = _number(number) if number else float(symbol == "T")
        if self._coding == ABSOLUTE:
            self._velocity = self._written - self.values[-1] if self.values else 0
            self.values.append(self._written)
        elif not self.values:
            raise InputError("it is a difference, but no point comes before it")
        else:
            carried = self._velocity if self._coding == SECOND_DIFFERENCE else 0
            self._velocity = carried + self._written
            self.values.append(self.values[-1] + self._velocity)

    def hold(self) -> None:
        self.values.append(self.values[-1] if self.values else self._default)


def _number(text: str) -> float:
    text = "".join(text.split())
    return float(int(text.replace("#", ""), 16)) if "#" in text else float(text)


def decode(text: str, defaults: Sequence[float], regular: int) -> list[list[float]]:
    """A column for each channel. Those after the first `regular` may be left out of a point."""
    points = text.strip().removesuffix(",")
    if _PLAIN.fullmatch(points):  # absolute values between spaces are read far faster in one sweep
        with suppress(ValueError):
            columns = zip(*map(str.split, points.split(",")), defaults, strict=True)
            return [list(map(float, column[:-1])) for column in columns]
    channels = [_Channel(default, index < regular) for index, default in enumerate(defaults)]
    for number, point in enumerate(points.split(",") if points else (), 1):
        try:
            values = _values(point.strip(), regular, len(channels))
            for channel, (prefix, digits, symbol, _) in zip(channels, values, strict=False):
                channel.add(prefix, digits, symbol)
        except InputError as error:
            raise InputError(f"point {number}: {error}") from None
        for channel in channels[len(values) :]:
            channel.hold()
    return [channel.values for channel in channels]


def _values(point: str, fewest: int, most: int) -> list[tuple[str, str, str, str]]:
    if len(point) > MAX_POINT_CHARACTERS:
        raise InputError("it is too long; a comma must follow each point")
    values = _VALUE.findall(point)
    if any(value[3] for value in values):
        raise InputError(f"{point[:40]!r} is not a list of numbers")
    if not fewest <= len(values) <= most:
        raise InputError(f"it has {len(values)} values, but the trace format has {fewest} channels")
    return values
