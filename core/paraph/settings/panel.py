"""The `[terminal.panel]` table."""

from typing import Annotated, Literal

from msgspec import Meta

from paraph.errors import InputError
from paraph.settings.section import Section

PANEL_KEY = "panel.key"  # in the folder of the settings

CardFormat = Literal[
    "h10301", "h10302", "h10304", "h10306", "corporate-1000", "raw-32", "raw-56", "raw-64"
]
# The bits of the facility code, and of the card number.
CARD_FIELDS: dict[CardFormat, tuple[int, int]] = {
    "h10301": (8, 16),
    "h10302": (0, 35),
    "h10304": (16, 19),
    "h10306": (16, 16),
    "corporate-1000": (12, 20),
    "raw-32": (0, 32),
    "raw-56": (0, 56),
    "raw-64": (0, 64),
}


class PanelSettings(Section, frozen=True):
    """Without `facility`, the number that the badge reader types holds the facility code too."""

    port: Annotated[str, Meta(min_length=1)]
    format: CardFormat
    address: Annotated[int, Meta(ge=0, le=126)] = 0
    baud: Literal[9600, 19200, 38400, 57600, 115200, 230400] = 9600
    facility: Annotated[int, Meta(ge=0)] | None = None
    digits: Literal["decimal", "hexadecimal"] = "decimal"
    verdict_s: Annotated[float, Meta(gt=0, le=30)] = 3.0

    def __post_init__(self) -> None:
        bits, _ = CARD_FIELDS[self.format]
        if self.facility is not None and not bits:
            raise InputError(f"the card format {self.format} has no facility code; remove it")
        if (self.facility or 0) >> bits:
            raise InputError(f"a facility code of {self.format} is at most {2**bits - 1}")
