"""udev rules for the devices that the settings name."""

import re

from paraph.settings.capture import CaptureSettings, PadRule
from paraph.settings.terminal import TerminalSettings
from paraph_deploy.layout import Service

FOR_CAPTURE = f'GROUP:="{Service.CAPTURE}", MODE:="0660", TAG-="uaccess"'
FOR_TERMINAL = f'GROUP:="{Service.TERMINAL}", MODE:="0660"'
OFF_THE_DESKTOP = 'ENV{LIBINPUT_IGNORE_DEVICE}="1", ENV{ID_INPUT}=""'


def pad_rules(capture: CaptureSettings) -> list[str]:
    """They only mark devices. The shipped rules act on the marks."""
    marks = [] if capture.discover else [('KERNEL=="*"', "ignored")]
    # In the settings the first match wins, and in udev the last.
    for rule in reversed(capture.pad):
        marks += _pad_marks(rule)
    return [f'SUBSYSTEM=="input", {match}, ENV{{PARAPH_PAD}}="{mark}"' for match, mark in marks]


def port_rules(capture: CaptureSettings) -> list[str]:
    return [rule for pad in capture.serial for rule in _give_port(pad.port, FOR_CAPTURE)]


def panel_rules(terminal: TerminalSettings) -> list[str]:
    return _give_port(terminal.panel.port, FOR_TERMINAL) if terminal.panel else []


def _give_port(port: str, owner: str) -> list[str]:
    return [
        f'SUBSYSTEM=="tty", {match}, {owner}, ENV{{ID_MM_DEVICE_IGNORE}}="1"'
        for match in _node_matches(port)
    ]


def terminal_rules(terminal: TerminalSettings) -> list[str]:
    rules = []
    if terminal.badge:
        reader = terminal.badge.reader
        by_name = [f'ATTRS{{name}}=="{_literal(reader.strip())}"']
        rules += [
            f'SUBSYSTEM=="input", KERNEL=="event*", {match}, {FOR_TERMINAL}, {OFF_THE_DESKTOP}'
            for match in (_node_matches(reader) if reader.startswith("/") else by_name)
        ]
    if terminal.relay:
        chip = terminal.relay.chip
        rules += [f'SUBSYSTEM=="gpio", {match}, {FOR_TERMINAL}' for match in _node_matches(chip)]
    return rules


def _pad_marks(rule: PadRule) -> list[tuple[str, str]]:
    text = _literal(rule.match)
    named, matched = ("ignored", "ignored") if rule.ignore else ("named", "matched")
    if ids := re.fullmatch(r"([0-9a-f]{4}):([0-9a-f]{4})", text.lower()):
        return [(f'ATTRS{{id/vendor}}=="{ids[1]}", ATTRS{{id/product}}=="{ids[2]}"', matched)]
    return [
        (f'ATTRS{{uniq}}=="{text}"', matched),
        (f'ATTRS{{phys}}=="{text}|{text}/*"', matched),
        (f'ATTRS{{name}}=="{text}"', named),
    ]


def _node_matches(path: str) -> list[str]:
    """A path under /dev is either a node's own name or a link that udev made."""
    if not path.startswith("/dev/"):
        return []
    literal = _literal(path)
    return [f'ENV{{DEVNAME}}=="{literal}"', f'SYMLINK=="{literal.removeprefix("/dev/")}"']


def _literal(text: str) -> str:
    """udev has no quoting, so whatever it would interpret becomes "any one character"."""
    return re.sub(r'["\\|*\[\]\x00-\x1f\x7f]', "?", text)
