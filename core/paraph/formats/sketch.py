"""Ink and users' text as a terminal can show them."""

from collections.abc import Sequence

from paraph.formats.outline import walk

BRAILLE = 0x2800
DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by row, then column


def sketch(strokes: Sequence[Sequence[complex]], columns: int = 60, rows: int = 8) -> str:
    """Strokes of x + iy, with y growing downwards, in at most so many Braille cells."""
    points = [point for stroke in strokes for point in stroke]
    if not points:
        return ""
    corner = complex(min(p.real for p in points), min(p.imag for p in points))
    size = complex(max(p.real for p in points), max(p.imag for p in points)) - corner
    dot = max(size.real / (2 * columns - 1), size.imag / (4 * rows - 1), 1e-9)
    cells = [[0] * columns for _ in range(round(size.imag / dot) // 4 + 1)]
    for stroke in filter(None, strokes):
        for point in walk([(point - corner) / dot for point in stroke], step=0.9):
            (row, down), (column, across) = (
                divmod(round(point.imag), 4),
                divmod(round(point.real), 2),
            )
            cells[row][column] |= DOT_BITS[down][across]
    return "\n".join("".join(chr(BRAILLE + c) if c else " " for c in row).rstrip() for row in cells)


def printable(text: str) -> str:
    """A name from a file may hold control codes, or bytes that are not text."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
