"""The `[capture]` table."""

from typing import Annotated, Literal

from msgspec import Meta

from paraph.errors import InputError
from paraph.messages.base import PadName
from paraph.messages.pad import MAX_PADS_PER_DAEMON
from paraph.settings.section import Section

PressureShare = Annotated[float, Meta(ge=0, lt=1)]
Text = Annotated[str, Meta(min_length=1)]
SerialProtocol = Literal["isdv4", "wacom4"]
# The ways in which a pad's own x and y grow, as the signer sees them.
Axes = Literal[
    "right-down",
    "right-up",
    "left-down",
    "left-up",
    "down-right",
    "down-left",
    "up-right",
    "up-left",
]


class PadOptions(Section, frozen=True, kw_only=True):
    """With `press`, pressure decides contact in place of the pad's own tip switch."""

    name: PadName | None = None
    press: PressureShare | None = None
    release: PressureShare | None = None
    axes: Axes | None = None

    def __post_init__(self) -> None:
        if self.release is not None and (self.press is None or self.release > self.press):
            raise InputError("`release` needs a `press` that is at least as high")


class SerialPad(PadOptions, frozen=True):
    port: Text
    protocol: SerialProtocol = "isdv4"


class PadRule(PadOptions, frozen=True):
    """Names, tunes, opts in or ignores a pad that `paraph devices` lists."""

    match: Text
    ignore: bool = False


class ScreenPad(Section, frozen=True):
    """The signer's page takes the ink."""

    name: PadName = "screen"


class CaptureSettings(Section, frozen=True):
    discover: bool = True
    serial: Annotated[tuple[SerialPad, ...], Meta(max_length=MAX_PADS_PER_DAEMON)] = ()
    pad: tuple[PadRule, ...] = ()
    screen: ScreenPad | None = None
    pause_s: Annotated[float, Meta(ge=0.05, le=10)] = 1.5
    end_early: bool = True
    longest_s: Annotated[float, Meta(ge=1, le=120)] = 25.0

    def __post_init__(self) -> None:
        pads = (*self.serial, *self.pad, self.screen)
        _refuse_repeats("name", [pad.name for pad in pads if pad and pad.name])
        _refuse_repeats("port", [pad.port for pad in self.serial])


def _refuse_repeats(key: str, values: list[str]) -> None:
    for value in values:
        if values.count(value) > 1:
            raise InputError(f"two pads have the {key} {value!r}")
