"""Invented cheques, slips and forms, to be filled in, signed and scanned.

They share no layout or pattern with what the network for handwriting was trained on.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageChops, ImageDraw, ImageFont

from paraph.formats.images import MM_PER_INCH

DPI = 300
PX_PER_MM = DPI / MM_PER_INCH
NAMES = ("MEERA RAGHAVAN", "For NORTHWIND TRADERS PVT LTD", "Jonas K. Albrecht", "T. OKONKWO")
CAPTIONS = ("Please sign above", "Authorised Signatory", "AUTHORIZED SIGNATURE", "Signature")
TERMS = (
    "I confirm that the details given here are true and complete, and I will tell the office "
    "of any change within thirty days. Charges follow the tariff in force on the day of payment. "
)

Layout = Literal["indian-cheque", "us-cheque", "slip", "a4"]
LAYOUTS: tuple[Layout, ...] = ("indian-cheque", "us-cheque", "slip", "a4")


class FormField(NamedTuple):
    """Something to be written by hand, on a line that starts at `x`, `y`. In millimetres."""

    kind: Literal["words", "date", "amount", "signature"]
    x: float
    y: float
    width: float


class Form(NamedTuple):
    picture: Image.Image  # RGB at `DPI`
    fields: Sequence[FormField]  # the signature's is last


def blank_form(layout: Layout, fonts: Sequence[Path], random: Generator) -> Form:
    size_mm, fill_in = {
        "indian-cheque": ((202, 92), _indian_cheque),
        "us-cheque": ((165, 72), _us_cheque),
        "slip": ((148, 105), _slip),
        "a4": ((210, 297), _a4),
    }[layout]
    press = Press(size_mm, fonts, random)
    fields = fill_in(press, random)
    if random.random() < 0.25:
        press.stamp(fields[-1].x + random.uniform(-8, 25), fields[-1].y - random.uniform(10, 24))
    is_plain = layout == "a4" or (layout == "slip" and random.random() < 0.5)
    if is_plain:
        return Form(press.sheet, fields)
    return Form(ImageChops.multiply(press.sheet, _safety_paper(press.sheet.size, random)), fields)


class Press:
    """Prints in millimetres and points."""

    def __init__(self, size_mm: tuple[int, int], fonts: Sequence[Path], random: Generator) -> None:
        width, height = (round(side * PX_PER_MM) for side in size_mm)
        self.sheet = Image.new("RGB", (width, height), "white")
        self._draw, self._random = ImageDraw.Draw(self.sheet), random
        self._fonts = [fonts[index] for index in random.integers(len(fonts), size=3)]
        self._ink = tuple(random.integers(0, [50, 50, 110]).tolist())
        self._rule_px, self._is_dotted = int(random.integers(2, 5)), random.random() < 0.25

    def text(self, x: float, y: float, words: str, points: float = 8, font: int = 0) -> None:
        face = ImageFont.truetype(self._fonts[font], points * DPI / 72)
        self._draw.text((x * PX_PER_MM, y * PX_PER_MM), words, self._ink, face, anchor="ls")

    def rule(self, x: float, y: float, width: float) -> None:
        dash, step = (0.35, 1) if self._is_dotted else (width, width)
        for left in np.arange(x, x + width - 0.01, step):
            ends = [n * PX_PER_MM for n in (left, y, left + dash, y)]
            self._draw.line(ends, self._ink, self._rule_px)

    def box(self, x: float, y: float, width: float, height: float, cells: int = 1) -> None:
        for left in np.linspace(x, x + width, cells, endpoint=False):
            corners = [n * PX_PER_MM for n in (left, y, left + width / cells, y + height)]
            self._draw.rectangle(corners, outline=self._ink, width=2)

    def heading(self, x: float, y: float, name: str) -> None:
        colour = tuple(self._random.integers(0, 190, 3).tolist())
        circle = (x * PX_PER_MM, y * PX_PER_MM, 5 * PX_PER_MM)
        self._draw.regular_polygon(circle, int(self._random.integers(3, 9)), fill=colour)
        self._draw.circle(circle[:2], 1.5 * PX_PER_MM, "white")
        self.text(x + 7, y + 1, name, 17, font=1)
        self.text(x + 7, y + 5, "14 Harbour Lane, Port Ellery 40 0217", 6)

    def bars(self, x: float, y: float) -> None:
        for left in x + np.flatnonzero(self._random.random(110) < 0.5) * 0.3:
            self._draw.rectangle([n * PX_PER_MM for n in (left, y, left + 0.25, y + 9)], "black")

    def stamp(self, x: float, y: float) -> None:
        stamp = Image.new("RGB", (460, 260), "white")
        draw, violet = ImageDraw.Draw(stamp), (140, 110, 200)
        draw.ellipse((10, 10, 450, 250), outline=violet, width=4)
        face = ImageFont.truetype(self._fonts[2], 38)
        draw.text((230, 130), "RECEIVED\nCounter 4", violet, face, anchor="mm", align="center")
        layer = Image.new("RGB", self.sheet.size, "white")
        turned = stamp.rotate(
            self._random.normal(0, 12), Image.Resampling.BILINEAR, True, fillcolor="white"
        )
        layer.paste(turned, (round(x * PX_PER_MM), round(y * PX_PER_MM)))
        self.sheet.paste(ImageChops.multiply(self.sheet, layer))

    def field(self, label: str, field: FormField) -> FormField:
        self.text(field.x - 2 - 1.6 * len(label), field.y, label)
        self.rule(field.x, field.y, field.width)
        return field


def _indian_cheque(press: Press, random: Generator) -> list[FormField]:
    press.heading(14, 9, "Konkan Mercantile Bank")
    press.box(152, 6, 42, 5.5, cells=8)
    press.text(153, 14.5, "D   D   M   M   Y   Y   Y   Y", 7)
    press.text(176, 23, "OR BEARER")
    press.box(148, 35, 47, 9)
    press.text(150, 42, "Rs", 13, font=1)
    press.box(10, 46, 75, 7)
    press.text(12, 51, "A/c No.  30211 04478 1190", 11, font=2)
    press.text(40, 74, "Payable at par at all our branches in India", 7)
    press.text(48, 86, '"402117"  560211009:  001874"  31', 13, font=2)
    name = str(random.choice(NAMES))
    press.text(min(152, 194 - 1.9 * len(name)), 53 if name[:3] == "For" else 71, name, 8, font=1)
    press.text(160, 75, str(random.choice(CAPTIONS[:2])), 7.5)
    return [
        FormField("date", 153, 11, 40),
        press.field("PAY", FormField("words", 20, 24, 152)),
        press.field("RUPEES", FormField("words", 26, 33, 166)),
        FormField("amount", 159, 42.5, 33),
        FormField("signature", 142, 70, 54),
    ]


def _us_cheque(press: Press, random: Generator) -> list[FormField]:
    press.box(2, 2, 161, 68)
    press.text(8, 9, str(random.choice(NAMES)), 10, font=1)
    press.text(8, 13, "2200 Alder Street, Apt 6", 7)
    press.text(148, 9, "1047", 12, font=2)
    press.heading(12, 44, "Prairie Savings")
    press.box(130, 22, 29, 7.5)
    press.text(126, 28, "$", 12)
    press.text(143, 37, "DOLLARS")
    press.text(10, 66, ":071 923 284:  5510 2276 03'  1047", 12, font=2)
    press.text(110, 59.6, str(random.choice(CAPTIONS[2:])), 5)
    return [
        press.field("DATE", FormField("date", 100, 17, 36)),
        press.field("PAY TO", FormField("words", 20, 28, 103)),
        FormField("amount", 132, 28, 26),
        press.field("", FormField("words", 8, 37, 133)),
        press.field("MEMO", FormField("words", 17, 57, 50)),
        press.field("", FormField("signature", 88, 57, 70)),
    ]


def _slip(press: Press, random: Generator) -> list[FormField]:
    press.heading(14, 12, "Withdrawal slip")
    press.bars(104, 6)
    press.text(10, 62, TERMS[:88], 7)
    x, y = float(random.choice([14, 76])), random.uniform(86, 93)
    if random.random() < 0.5:
        press.box(x - 2, y - 20, 64, 23)
    else:
        press.rule(x, y, 60)
    press.text(x + 4, y + 6.5, f"{random.choice(CAPTIONS)} of account holder")
    return [
        press.field("Date", FormField("date", 104, 28, 36)),
        press.field("Name", FormField("words", 22, 39, 110)),
        press.field("Amount", FormField("amount", 25, 51, 40)),
        FormField("signature", x, y, 60),
    ]


def _a4(press: Press, random: Generator) -> list[FormField]:
    press.heading(25, 22, "Change of mandate")
    press.bars(155, 16)
    fields = [
        press.field("Full name", FormField("words", 42, 50, 140)),
        press.field("Address", FormField("words", 42, 62, 140)),
        press.field("Born", FormField("date", 42, 74, 45)),
        press.field("Limit", FormField("amount", 125, 74, 45)),
    ]
    y = random.uniform(165, 262)
    for row, top in enumerate(np.arange(90, y - 24, 5.2)):
        press.text(20, top, (TERMS * 2)[row * 37 % len(TERMS) :][:105], 9.5)
    x, date_x = (28, 135) if random.random() < 0.5 else (118, 32)
    press.text(x, y + 4, f"{random.choice(CAPTIONS)}: {random.choice(NAMES)}")
    press.text(20, 286, "Form M-12, revised in March. Keep a copy for your records.", 7)
    fields.append(press.field("Date", FormField("date", date_x, y, 40)))
    if random.random() < 0.4:
        fields.append(press.field("Place", FormField("words", date_x, y + 13, 40)))
    return [*fields, press.field("X" * random.integers(2), FormField("signature", x, y, 68))]


def _safety_paper(size: tuple[int, int], random: Generator) -> Image.Image:
    """A tint under contour lines, which ripple and cross as a guilloche does."""
    x, y = (np.arange(side, dtype=np.float32) for side in size)
    y = y[:, None]
    pattern = np.zeros(size[::-1], np.float32)
    for _ in range(random.integers(1, 4)):
        period, ripple, length, across, down = random.uniform(0.2, 1, 5).tolist()
        radius = np.hypot(x - across * size[0], y - down * size[1])
        level = radius if random.random() < 0.5 else y + x * float(random.normal(0, 0.5))
        level = level + 25 * ripple * np.sin(x / (60 * length)) * np.cos(y / (200 * length))
        pattern = np.maximum(pattern, 8 * np.sin(level / (7 * period)) - 7)
    shade = random.uniform(0.05, 0.14) * (0.5 + x / size[0]) + pattern * random.uniform(0.1, 0.4)
    hue = random.permutation([1, 0.65, 0.2]).tolist()
    return Image.merge("RGB", [Image.fromarray(np.uint8(255 - 255 * k * shade)) for k in hue])
