"""Which pads there are, what they are called, and which may be opened."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from paraph.places import Places
from paraph.settings.capture import Axes, CaptureSettings, PadOptions, PadRule, ScreenPad, SerialPad
from paraph_daemon.udev import Seen, scan
from paraph_drivers.input.description import PadKind

OPT_IN_KINDS = (PadKind.PEN_DISPLAY, PadKind.TOUCHSCREEN)


class Found(NamedTuple):
    """It is opened unless there is a `problem`. `wanted`: a problem is a fault, not a choice."""

    name: str
    device: Seen
    options: PadOptions = PadOptions()
    problem: str | None = None
    wanted: bool = True

    @property
    def axes(self) -> Axes:
        return self.options.axes or self.device.axes


def find_pads(settings: CaptureSettings) -> list[Found]:
    """Every pad that is seen or that the settings name. No device is touched."""
    ports = [_named_port(pad) for pad in settings.serial]
    ports += [_screen(settings.screen)] if settings.screen else []
    if not settings.discover and not settings.pad:
        return _with_distinct_names(ports)
    taken = {Path(pad.port).resolve() for pad in settings.serial}
    devices = [seen for seen in scan() if not seen.node or Path(seen.node) not in taken]
    rules: dict[Seen, PadRule] = {}
    missing = []
    for rule in settings.pad:
        matches = _matches(rule, devices)
        rules = dict.fromkeys(matches, rule) | rules
        if not matches and not rule.ignore:
            missing.append(_missing(rule))
    found = [_judge(seen, rules.get(seen), settings.discover) for seen in devices]
    return _with_distinct_names(ports + _one_for_each_tablet(found)) + missing


def _named_port(pad: SerialPad) -> Found:
    device = Seen(pad.port, pad.protocol, PadKind.PEN_TABLET, "Wacom serial tablet")
    return Found(pad.name or Path(pad.port).name[-100:], device, pad)


def _screen(pad: ScreenPad) -> Found:
    places = Places.find()
    node = str(places.short_enough(places.screen_socket))
    device = Seen(node, "screen", PadKind.TOUCHSCREEN, "The signer's page")
    return Found(pad.name, device, PadOptions(name=pad.name))


def _missing(rule: PadRule) -> Found:
    problem = "nothing that is plugged in has this name, vendor:product, serial number or location"
    return Found(
        rule.name or rule.match, Seen("", "", PadKind.PEN_TABLET, rule.match), rule, problem
    )


def _matches(rule: PadRule, devices: list[Seen]) -> list[Seen]:
    matches = [
        seen
        for seen in devices
        if seen.kind is not PadKind.SERIAL_PORT
        and (
            rule.match in (seen.model, seen.serial, seen.location) or rule.match.lower() == seen.ids
        )
    ]
    # A pen display's touch layer shares its ids, and stays the kiosk's unless it is named.
    pens = [seen for seen in matches if seen.kind is not PadKind.TOUCHSCREEN]
    return pens if pens and not rule.ignore else matches


def _judge(seen: Seen, rule: PadRule | None, discover: bool) -> Found:
    name = (rule and rule.name) or _slug(seen.model.removesuffix(" Pen"), seen.serial[-8:])
    found = Found(name, seen, rule or PadOptions(), seen.problem)
    if rule and rule.ignore:
        choice = "the settings ignore it"
    elif seen.kind is PadKind.SERIAL_PORT:
        choice = (
            "it may be a printer or a cash drawer. If it is a tablet, add [[capture.serial]] "
            f'with port = "{seen.node}" to the settings'
        )
    elif not rule and (seen.kind in OPT_IN_KINDS or not discover):
        reason = f"a {seen.kind} may be the kiosk's own" if discover else "`discover` is off"
        choice = (
            f"{reason}. To sign on it, add [[capture.pad]] with "
            f"match = {json.dumps(seen.model, ensure_ascii=False)} to the settings"
        )
    else:
        return found
    return found._replace(problem=choice, wanted=False)


def _one_for_each_tablet(pads: list[Found]) -> list[Found]:
    """Many Huion and XP-Pen tablets have two pen nodes. Either may give the tablet its options."""
    tablets: dict[object, list[Found]] = {}
    for found in pads:
        seen = found.device
        is_pen = seen.driver == "evdev" and seen.kind is not PadKind.TOUCHSCREEN
        place = (seen.ids, seen.serial, seen.location) if is_pen and seen.location else seen
        tablets.setdefault(place, []).append(found)
    return [_join_nodes(nodes) for nodes in tablets.values()]


def _join_nodes(nodes: list[Found]) -> Found:
    def precedence(found: Found) -> tuple[bool, bool, str]:
        # Not by node, whose number changes from boot to boot.
        return not found.wanted, not isinstance(found.options, PadRule), found.device.model

    first, *others = sorted(nodes, key=precedence)
    other_nodes = tuple(found.device.node for found in others if found.wanted)
    return first._replace(device=first.device._replace(other_nodes=other_nodes))


def _slug(*parts: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", " ".join(parts).lower()))[:80] or "pad"


def _with_distinct_names(pads: list[Found]) -> list[Found]:
    """Twins are told apart by where they are plugged in. A given name is never guessed at."""
    counts = Counter(found.name for found in pads)
    given = Counter(found.options.name for found in pads if found.options.name and found.wanted)
    names = set(given)
    distinct = []
    for found in pads:
        if given[found.options.name or ""] > 1:
            problem = "several pads fit its `match`; match by serial number or location"
            found = found._replace(problem=problem)
        elif not found.options.name and counts[found.name] > 1:
            name = f"{found.name}-{_slug(found.device.location or found.device.node)[-32:]}"
            while name in names:
                name += "+"
            names.add(name)
            found = found._replace(name=name)
        distinct.append(found)
    return distinct
