"""Sheets of random print and of security patterns, at 300 dpi. Ink is bright on black."""

import string
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from paraph_verifier.matching.scans.lighting import Grey

SIDE_PX, STAMP_PX, TEXT_PX = 1024, 640, 512
FONT_PX = 56
LINES_PER_FONT = 12
WORDS = (
    "Please sign above Authorised Signatory Signature of the applicant Date Pay to order Rupees "
    "Dollars or Bearer Account No. Bank Ltd Branch For Memo Name Payable at par all branches valid "
    "three months only Street Road City agree terms Customer Limited Savings Proprietor X $ & Rs."
)
# Devanagari, Tamil and Chinese, for the fonts that are named for them.
SCRIPTS = {"Deva": (0x915, 0x94C), "Gargi": (0x915, 0x94C), "Tamil": (0xBAE, 0xBB9)}
SCRIPTS["wqy"] = (0x4E00, 0x6FFF)


def lines_of_type(fonts: Sequence[Path], random: Generator) -> list[Grey]:
    lines = []
    for path in fonts:
        font = ImageFont.truetype(path, FONT_PX, layout_engine=ImageFont.Layout.BASIC)
        script = next((span for name, span in SCRIPTS.items() if name in path.name), None)
        for _ in range(LINES_PER_FONT * (4 if script else 1)):
            text = " ".join(_word(random, script) for _ in range(random.integers(1, 6)))
            text = text.upper() if random.random() < 0.4 else text
            line = Image.new("L", (int(font.getlength(text)) + 20, FONT_PX * 3 // 2))
            ImageDraw.Draw(line).text((8, FONT_PX), text, 255, font, anchor="ls")
            lines.append(np.asarray(line))
    return lines


def _word(random: Generator, script: tuple[int, int] | None) -> str:
    length, kind = random.integers(2, 9), random.random()
    if script:
        return "".join(map(chr, random.integers(*script, length)))
    if kind < 0.6:
        return str(random.choice(WORDS.split()))
    letters = string.digits + "/-" if kind < 0.8 else string.ascii_letters + "(),.:"
    return "".join(random.choice(list(letters), length))


def print_sheet(lines: Sequence[Grey], random: Generator) -> Grey:
    sheet = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
    makers, shares = zip(*_PRINT.items(), strict=True)
    for index in random.choice(len(makers), random.integers(6, 30), p=shares):
        piece = makers[index](lines, random)
        if random.random() < 0.04:
            piece = np.rot90(piece)
        strength = 1 if random.random() < 0.6 else random.uniform(0.4, 1)
        _place(sheet, (piece * strength).astype(np.uint8), random)
    return sheet


def text_sheet(lines: Sequence[Grey], random: Generator) -> Grey:
    """Lines of type that do not run into each other."""
    sheet, top = np.zeros((TEXT_PX, TEXT_PX), np.uint8), 0
    while top < TEXT_PX - 110:
        size_px = random.uniform(26, 70)
        row = np.hstack([_typeset(lines, random, size_px) for _ in range(4)])[:, :TEXT_PX]
        sheet[top : top + len(row), : row.shape[1]] |= row
        top += int(size_px * random.uniform(1.1, 2.6))
    for maker in (_rule, _rule, _boxes)[: random.integers(4)]:
        _place(sheet, maker(lines, random)[:TEXT_PX, :TEXT_PX], random)
    return sheet


def pattern_sheet(lines: Sequence[Grey], random: Generator) -> Grey:
    sheet = np.zeros((SIDE_PX, SIDE_PX), np.float32)
    for index in random.choice(len(_PATTERNS), random.choice([1, 1, 2, 3])):
        sheet += _PATTERNS[index](lines, random) * np.float32(random.uniform(0.4, 1))
    return (sheet * (255 / max(1, sheet.max()))).astype(np.uint8)


def stamp_sheet(lines: Sequence[Grey], random: Generator) -> Grey:
    """One rubber stamp, askew and unevenly pressed, in the middle of a sheet of its own."""
    stamp, middle = np.zeros((STAMP_PX, STAMP_PX), np.uint8), STAMP_PX // 2
    size_px, rows = random.uniform(26, 60), int(random.integers(1, 4))
    half_width = int(random.integers(130, 280))
    for row in range(rows):
        line = _typeset(lines, random, size_px)[:, : int(1.6 * half_width)]
        top, left = int(middle + (row - rows / 2 - 0.2) * 1.25 * size_px), line.shape[1] // 2
        stamp[top : top + len(line), middle - left : middle - left + line.shape[1]] |= line
    half_height = min(half_width, int(0.7 * rows * size_px + random.uniform(20, 200)))
    # A superellipse: an oval at 2, and a box with round or sharp corners above.
    power, angle = random.choice([2, 2, 2, 2, 8, 20, 200]), np.linspace(0, 2 * np.pi, 720)
    around = np.column_stack([np.cos(angle), np.sin(angle)])
    around /= np.linalg.norm(around, power, axis=1, keepdims=True)
    for inset in (0, random.uniform(8, 45))[: random.choice([0, 1, 1, 1, 2])]:
        rim = 16 * (middle + around * (half_width - inset, half_height - inset))
        thickness = int(random.integers(2, 7))
        cv2.polylines(stamp, [rim.astype(np.int32)], True, 255, thickness, cv2.LINE_AA, 4)
    turn = cv2.getRotationMatrix2D((middle, middle), random.normal(0, 16), 1)
    pressed = cv2.resize(random.uniform(random.uniform(0.2, 1), 1, (14, 14)), stamp.shape)
    return np.asarray(cv2.warpAffine(stamp, turn, stamp.shape) * pressed, np.uint8)


def _place(sheet: Grey, piece: Grey, random: Generator) -> None:
    piece = piece[:SIDE_PX, :SIDE_PX]
    top, left = (random.integers(len(sheet) - side + 1) for side in piece.shape)
    target = sheet[top : top + piece.shape[0], left : left + piece.shape[1]]
    np.maximum(target, piece, out=target)


def _typeset(lines: Sequence[Grey], random: Generator, size_px: float) -> Grey:
    line, scale = lines[int(random.integers(len(lines)))], size_px / FONT_PX
    across = scale * random.uniform(0.8, 1.2)
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(line, None, fx=across, fy=scale, interpolation=how), np.uint8)


def _caption(lines: Sequence[Grey], random: Generator) -> Grey:
    return _typeset(lines, random, float(np.clip(random.lognormal(3.6, 0.42), 16, 130)))


def _cross(lines: Sequence[Grey], random: Generator) -> Grey:
    """The X that shows where to sign."""
    cross, thickness = np.zeros((56, 56), np.uint8), int(random.integers(2, 6))
    right, bottom = (
        int(side * random.uniform(0.85, 1)) + 4 for side in [random.uniform(16, 46)] * 2
    )
    cv2.line(cross, (4, 4), (right, bottom), 255, thickness, cv2.LINE_AA)
    cv2.line(cross, (right, 4), (4, bottom), 255, thickness, cv2.LINE_AA)
    return cross


def _paragraph(lines: Sequence[Grey], random: Generator) -> Grey:
    size_px = random.uniform(20, 46)
    rows = [_typeset(lines, random, size_px) for _ in range(random.integers(2, 6))]
    width = max(row.shape[1] for row in rows)
    cut = int(size_px * random.uniform(0, 0.25))
    return np.vstack([np.pad(row[cut:], ((0, 0), (0, width - row.shape[1]))) for row in rows])


def _rule(lines: Sequence[Grey], random: Generator) -> Grey:
    rule = np.full((random.choice([1, 2, 2, 3, 3, 4, 6]), random.integers(300, SIDE_PX)), 255)
    if random.random() < 0.3:
        period = random.integers(6, 30)
        rule[:, np.arange(rule.shape[1]) % period > period * random.uniform(0.25, 0.7)] = 0
    return rule.astype(np.uint8)


def _boxes(lines: Sequence[Grey], random: Generator) -> Grey:
    is_comb = random.random() < 0.5
    cell = random.integers(45, 90, 2) if is_comb else random.integers([80, 200], [350, 800])
    count, thickness = random.integers(3, 11) if is_comb else 1, int(random.integers(1, 4))
    boxes = np.zeros((cell[0] + 8, cell[1] * count + 8), np.uint8)
    for left in range(4, cell[1] * count, cell[1]):
        cv2.rectangle(boxes, (left, 4, int(cell[1]) + 1, int(cell[0])), 255, thickness)
    return boxes


def _barcode(lines: Sequence[Grey], random: Generator) -> Grey:
    module = int(random.integers(3, 9))
    bits = random.random((25, 25) if random.random() < 0.4 else (1, 80)) < 0.5
    tall = module if len(bits) > 1 else random.integers(50, 140)
    return np.kron(bits * 255, np.ones((tall, module))).astype(np.uint8)


def _code_line(lines: Sequence[Grey], random: Generator) -> Grey:
    """Square figures with thin and thick bars, like those along the foot of a cheque."""
    line = np.zeros((44, 38 * random.integers(6, 20)), np.uint8)
    bars = [(0, y, 22, 4) for y in (0, 16, 32)] + [(x, y, 4, 20) for x in (0, 18) for y in (0, 16)]
    for left in range(2, line.shape[1] - 30, 38):
        for index in random.choice(7, random.integers(3, 7), replace=False):
            x, y, width, height = bars[index]
            width += 5 * (y == 16 and width == 4 and random.random() < 0.6)
            cv2.rectangle(line, (left + x, y + 3, width, height), 255, -1)
    return line


def _logo(lines: Sequence[Grey], random: Generator) -> Grey:
    side = int(random.integers(70, 240))
    logo = np.zeros((side, side), np.uint8)
    for shade in (255, 0, 255, 150)[: random.integers(1, 5)]:
        if random.random() < 0.5:
            cv2.fillPoly(logo, [random.integers(0, side, (4, 2), np.int32)], shade, cv2.LINE_AA)
        else:
            axes = random.integers(side // 5, side // 2 - 4, 2).tolist()
            thickness = int(random.choice([-1, -1, 8, 14]))
            cv2.ellipse(logo, (side // 2,) * 2, axes, 0, 0, 360, shade, thickness, cv2.LINE_AA)
    return logo


def _banner(lines: Sequence[Grey], random: Generator) -> Grey:
    return 255 - _caption(lines, random)


def _curves(curves: Sequence[np.typing.NDArray[np.complex128]], random: Generator) -> Grey:
    sheet = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
    points = [(np.column_stack([c.real, c.imag]) * 16).astype(np.int32) for c in curves]
    cv2.polylines(sheet, points, False, 255, int(random.choice([1, 1, 2, 3, 4])), cv2.LINE_AA, 4)
    return sheet


def _waves(lines: Sequence[Grey], random: Generator) -> Grey:
    x = np.arange(-300, SIDE_PX + 300, 6.0)
    period, swing, drift = random.uniform([8, 2, 0], [60, 45, 0.6])
    bend = random.uniform(0, 60) * np.sin(x / random.uniform(40, 200))
    middle, turn = SIDE_PX * (0.5 + 0.5j), np.exp(1j * random.choice([0, 0, 0.6, 1.57]))
    rows = np.arange(-300, SIDE_PX + 300, random.uniform(7, 44))
    waves = [
        x + 1j * (y + bend + swing * np.sin(x / period + drift * n)) for n, y in enumerate(rows)
    ]
    return _curves([(wave - middle) * turn + middle for wave in waves], random)


def _rosettes(lines: Sequence[Grey], random: Generator) -> Grey:
    angle, rosettes = np.linspace(0, 2 * np.pi * 14, 5000), []
    for _ in range(random.integers(1, 5)):
        radius, depth, petals = random.uniform([100, 0.1, 4], [420, 0.6, 14])
        orbit = np.exp(1j * angle) + depth * np.exp(-1j * petals * angle)
        rosettes.append(complex(*random.uniform(0, SIDE_PX, 2)) + radius * orbit)
    return _curves(rosettes, random)


def _wallpaper(lines: Sequence[Grey], random: Generator) -> Grey:
    """Any small figure of arcs or straight lines, repeated on a lattice."""
    step, corners = random.uniform(18, 130), random.choice([3, 4, 5, 40, 40, 40])
    angle = np.linspace(0, 2 * np.pi * random.choice([0.5, 1]), corners) + random.uniform(0, 7)
    width, height = step * random.uniform(0.4, 1.3, 2)
    figure = width * np.cos(angle) + 1j * height * np.sin(angle * random.choice([1, 1, 2]))
    down = step * complex(random.choice([0, 0.5]), random.uniform(0.4, 1.2))
    rows, columns = range(-3, int(SIDE_PX / down.imag) + 3), range(-3, int(SIDE_PX / step) + 3)
    starts = [row * down - row * down.real // step * step for row in rows]
    return _curves([figure + at + step * column for at in starts for column in columns], random)


def _hatching(lines: Sequence[Grey], random: Generator) -> Grey:
    turn, across = random.uniform(0, np.pi), np.arange(-800, 800, random.uniform(8, 90))
    turns = np.exp(1j * np.array([turn, -turn][: random.integers(1, 3)]))
    ends = np.array([-800, 800])
    middle = SIDE_PX * (0.5 + 0.5j)
    return _curves([(ends + 1j * y) * each + middle for each in turns for y in across], random)


def _repeated_type(lines: Sequence[Grey], random: Generator) -> Grey:
    tile = _typeset(lines, random, random.choice([8, 12, 18, 24, 30, 60, 200]))
    turn = cv2.getRotationMatrix2D((0, 0), random.choice([0, 0, 30, 45]), 1)
    tiled = cv2.warpAffine(tile, turn, (SIDE_PX, SIDE_PX), borderMode=cv2.BORDER_WRAP)
    return np.asarray(tiled, np.uint8)


def _screen(lines: Sequence[Grey], random: Generator) -> Grey:
    wave = np.sin(np.arange(SIDE_PX) * random.uniform(0.4, 1.6))
    dots = np.outer(wave, wave)
    return np.asarray((dots > _clouds(lines, random) / 255) * 255, np.uint8)


def _clouds(lines: Sequence[Grey], random: Generator) -> Grey:
    """Washes of tint, pictures, or panels with hard edges."""
    coarse = random.integers(0, 255, random.choice([3, 6, 14, 50], 2), np.uint8)
    how = cv2.INTER_NEAREST if coarse.size < 100 and random.random() < 0.6 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(coarse, (SIDE_PX, SIDE_PX), interpolation=how), np.uint8)


_Maker = Callable[[Sequence[Grey], Generator], Grey]
_PRINT: dict[_Maker, float] = {
    _caption: 0.535,
    _cross: 0.03,
    _paragraph: 0.08,
    _rule: 0.19,
    _boxes: 0.08,
    _barcode: 0.015,
    _code_line: 0.025,
    _logo: 0.03,
    _banner: 0.015,
}
_PATTERNS: tuple[_Maker, ...] = (
    *(_waves, _rosettes, _wallpaper, _repeated_type) * 2,
    *(_hatching, _screen, _clouds),
)
