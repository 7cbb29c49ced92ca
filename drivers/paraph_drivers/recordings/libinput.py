"""The YAML that `libinput record` writes."""

import re
from typing import Annotated

import msgspec

from paraph.errors import InputError
from paraph_drivers.input.codes import EV_KEY
from paraph_drivers.input.description import Axis, Description, PadKind
from paraph_drivers.recordings.recording import Recording, decode_events

MARK = re.compile(r"^[ \t]*(ndevices: *\d|# libinput record)", re.M)
MAX_DEPTH = 32
_START = re.compile(r"^([ \t]*)(version: *\d|ndevices:|devices:$)", re.M)
_OWN_LINE = re.compile(r"[ #]|- |(version|ndevices|libinput|system|devices):")

Number = Annotated[int, msgspec.Meta(ge=-(2**40), le=2**40)]
Five = tuple[Number, Number, Number, Number, Number]


class _Evdev(msgspec.Struct):
    name: str
    id: tuple[int, int, int, int]
    codes: dict[int, list[int]]
    absinfo: dict[int, Five] | None = None
    properties: list[int] | None = None


class _Frame(msgspec.Struct):
    evdev: list[Five] | None = None  # seconds, microseconds, type, code, value


class _Device(msgspec.Struct):
    evdev: _Evdev
    events: list[_Frame | None] | None = None

    def describe(self) -> Description:
        node = self.evdev
        axes = {code: Axis(0, *facts) for code, facts in (node.absinfo or {}).items()}
        keys = frozenset(node.codes.get(EV_KEY, ()))
        return Description(node.name, *node.id[:3], keys, axes, frozenset(node.properties or ()))


class _File(msgspec.Struct):
    devices: Annotated[list[_Device], msgspec.Meta(min_length=1)]


def read(text: str) -> Recording:
    """Of several devices, a pen that was used comes before a touchscreen that was."""

    def rank(device: _Device) -> tuple[bool, bool, bool]:
        kind = device.describe().kind
        return kind is None, not device.events, kind is PadKind.TOUCHSCREEN

    device = min(msgspec.convert(_load(_own_lines(text)), _File).devices, key=rank)
    events = (
        (seconds + microseconds / 1e6, kind, code, value)
        for frame in filter(None, device.events or ())
        for seconds, microseconds, kind, code, value in frame.evdev or ()
    )
    return decode_events("libinput record", device.describe(), events)


def _own_lines(text: str) -> str:
    """Without the prompts and messages around it, or a last line that was broken off."""
    if (start := _START.search(text)) is None:
        return text
    indent = start[1]
    lines = [line.removeprefix(indent) for line in text[start.start() :].splitlines()]
    lines = [line for line in lines if line.strip() and _OWN_LINE.match(line)]
    return "\n".join(lines[:-1] if lines[-1].count("[") > lines[-1].count("]") else lines)


def _load(text: str) -> object:
    import yaml

    try:
        # Deep nesting would overflow the C stack, and aliases could swell without bound.
        depth = 0
        for event in yaml.parse(text, yaml.CSafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH or isinstance(event, yaml.AliasEvent):
                raise InputError("libinput writes neither aliases nor such deep nesting")
        return yaml.load(text, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"bad YAML: {' '.join(str(error).split())}") from None
