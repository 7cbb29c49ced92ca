"""The `[capture]` table."""

from typing import Literal

from paraph.settings.section import Section


class SerialPad(Section, frozen=True):
    port: str
    protocol: Literal["isdv4", "wacom4"] = "isdv4"
    name: str | None = None


class CaptureSettings(Section, frozen=True):
    discover: bool = True
    serial: tuple[SerialPad, ...] = ()
    pause_s: float = 1.5
