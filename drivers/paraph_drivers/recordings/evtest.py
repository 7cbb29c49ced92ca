"""What `evtest` prints."""

import re
from collections.abc import Iterator

from paraph.errors import InputError
from paraph_drivers.input.codes import (
    EV_ABS,
    EV_KEY,
    EV_SYN,
    SYN_DROPPED,
    SYN_MT_REPORT,
    SYN_REPORT,
)
from paraph_drivers.input.description import Axis, Description
from paraph_drivers.input.state import Event
from paraph_drivers.recordings.recording import Recording, decode_events

MARK = re.compile(r"Input device ID: bus |Event: time \d", re.I)

_IDS = re.compile(
    r"Input device ID: bus (0x[0-9a-f]+) vendor (0x[0-9a-f]+) product (0x[0-9a-f]+)", re.I
)
_NAME = re.compile(r'Input device name: "(.*)"', re.I)
_TYPE = re.compile(r"Event type (\d{1,3})", re.I)
_CODE = re.compile(r"Event code (\d{1,4})", re.I)
_PROPERTY = re.compile(r"Property type (\d{1,3})", re.I)
_AXIS_FACT = re.compile(r"(Value|Min|Max|Fuzz|Flat|Resolution)\s+(-?\d{1,10})", re.I)
_AXIS_FACTS = ("value", "min", "max", "fuzz", "flat", "resolution")
_EVENT = re.compile(
    r"Event: time (\d{1,11}\.\d+), (?:type (\d{1,3}) \([^()]*\), code (\d{1,4}) \([^()]*\), "
    r"value (-?\d{1,10})|[-<>+ ]+(SYN_REPORT|Report Sync|SYN_MT_REPORT|Config Sync|SYN_DROPPED))",
    re.I,
)
_SYNCS = {"SYN_MT_REPORT": SYN_MT_REPORT, "CONFIG SYNC": SYN_MT_REPORT, "SYN_DROPPED": SYN_DROPPED}


def read(text: str) -> Recording:
    first = _EVENT.search(text)
    return decode_events(
        "evtest", _describe(text[: first.start() if first else None]), _events(text)
    )


def _describe(header: str) -> Description:
    ids, name = _IDS.search(header), _NAME.search(header)
    if not ids or not name:
        raise InputError("the device's description is missing; keep all that evtest prints")
    types = {int(kind): body for kind, body in _sections(_TYPE, header)}
    axes = {}
    for code, body in _sections(_CODE, types.get(EV_ABS, "")):
        facts = {fact.lower(): int(value) for fact, value in _AXIS_FACT.findall(body)}
        axes[int(code)] = Axis(*(facts.get(fact, 0) for fact in _AXIS_FACTS))
    bus, vendor, product = (int(number, 16) for number in ids.groups())
    keys = frozenset(map(int, _CODE.findall(types.get(EV_KEY, ""))))
    properties = frozenset(map(int, _PROPERTY.findall(header)))
    return Description(name[1], bus, vendor, product, keys, axes, properties)


def _sections(heading: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    parts = heading.split(text)
    return zip(parts[1::2], parts[2::2], strict=True)


def _events(text: str) -> Iterator[Event]:
    for time_s, kind, code, value, sync in _EVENT.findall(text):
        if sync:
            yield float(time_s), EV_SYN, _SYNCS.get(sync.upper(), SYN_REPORT), 0
        else:
            yield float(time_s), int(kind), int(code), int(value)
