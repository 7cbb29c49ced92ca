"""The `[terminal]` table."""

from paraph.settings.section import Section


class TerminalSettings(Section, frozen=True):
    pad: str | None = None
