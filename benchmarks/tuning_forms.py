"""Forms to tune on. They share no layout, font, stamp or background with those that are reported.

They need these Debian packages:

    fonts-cabin fonts-quicksand fonts-vollkorn fonts-b612 fonts-sil-charis
    fonts-dancingscript fonts-humor-sans fonts-sjfonts
"""

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from paraph_tools.simulated.forms import PX_PER_MM, Form, FormField, Press

PRINT = ("cabin", "quicksand", "vollkorn", "b612", "charis")
HANDS = ("sjfonts/Delphine.ttf", "sjfonts/Steve*", "humor-sans/*", "dancingscript/*Regular*")
CLAUSE = "The tenant keeps the rooms in good order and returns both keys on the last day. " * 3


def blank_form(layout, fonts, random):
    size_mm, fill_in = _LAYOUTS[layout]
    press = Press(size_mm, fonts, random)
    fields = fill_in(press, random)
    sheet = press.sheet
    if random.random() < 0.25:
        sheet = ImageChops.multiply(sheet, _stamp(sheet.size, fields[-1], fonts, random))
    if layout != "lease" and random.random() < 0.8:
        sheet = ImageChops.multiply(sheet, _background(sheet.size, fonts, random))
    return Form(sheet, fields)


def _british_cheque(press, random):
    press.text(8, 11, "Wolds Building Society", 16, font=1)
    press.text(140, 8, "40-11-62", 10)
    press.box(122, 26, 46, 9)
    press.text(124, 33, "£", 14)
    press.text(112, random.uniform(42, 52), "MR P R AND MRS L WHITCOMBE", 8, font=2)
    press.text(8, 64, "Please do not write or mark below this line", 6)
    press.text(14, 73, "000318   40 1162   71830046   02", 12, font=2)
    press.rule(8, 46, 98)
    return [
        press.field("Date", FormField("date", 128, 19, 40)),
        press.field("Pay", FormField("words", 16, 27, 98)),
        press.field("", FormField("words", 8, 37, 104)),
        FormField("amount", 130, 33, 36),
        FormField("signature", 110, 63, 60),
    ]


def _company_cheque(press, random):
    press.text(20, 10, "DECCAN CO-OPERATIVE BANK", 14, font=1)
    press.box(150, 5, 44, 6, cells=8)
    press.box(146, 33, 50, 10)
    press.box(12, 45, 62, 8)
    press.text(14, 51, "SB 0921 0100 5528", 12, font=2)
    press.text(138, 51, "For SAGAR AGENCIES", 9, font=1)
    press.text(150, random.uniform(66, 70), "K VENKATA RAO", 9, font=2)
    press.text(146, 73, "Proprietor / Sign above this line", 7)
    press.text(50, 86, "118204  500019006  220471  29", 13)
    return [
        FormField("date", 151, 10, 42),
        press.field("Pay", FormField("words", 18, 22, 160)),
        press.field("Rupees", FormField("words", 24, 31, 150)),
        press.field("", FormField("words", 10, 40, 120)),
        FormField("amount", 155, 41, 38),
        FormField("signature", 138, 68, 58),
    ]


def _delivery_note(press, random):
    press.text(10, 14, "Delivery note 55-2081", 15, font=1)
    for row in range(4):
        press.box(10, 34 + 8 * row, 120, 8, cells=3)
        press.text(12, 40 + 8 * row, f"Carton {row + 1} of 4, sealed", 9)
    x, date_x = (12, 98) if random.random() < 0.5 else (72, 20)
    press.box(x - 2, 84, 62, 24)
    press.text(x, 88, "Received in good order by", 8, font=2)
    press.text(10, 122, CLAUSE[:80], 7)
    return [
        press.field("To", FormField("words", 18, 27, 100)),
        press.field("Total", FormField("amount", 92, 76, 36)),
        press.field("On", FormField("date", date_x, 104, 34)),
        FormField("signature", x, 105, 58),
    ]


def _lease(press, random):
    press.text(70, 24, "Tenancy agreement", 18, font=1)
    y, x = random.uniform(130, 225), random.uniform(40, 120)
    for row, top in enumerate(np.arange(62, y - 20, 6)):
        press.text(22, top, CLAUSE[row * 13 % 80 :][:92], 10)
    return [
        press.field("Tenant", FormField("words", 38, 40, 120)),
        press.field("Rent", FormField("amount", 38, 52, 45)),
        press.field("In capitals", FormField("words", x, y + 17, 66)),
        press.field("Dated", FormField("date", x, y + 30, 40)),
        press.field("Signed", FormField("signature", x, y, 70)),
    ]


def _stamp(size, field, fonts, random):
    stamp, ink = Image.new("RGB", (440, 440), "white"), random.integers(60, 220, 3)
    ink[random.choice([0, 2])] = 210
    draw, ink = ImageDraw.Draw(stamp), tuple(ink.tolist())
    if random.random() < 0.5:
        draw.circle((220, 220), 170, outline=ink, width=5)
    else:
        draw.rounded_rectangle((20, 130, 420, 310), 20, outline=ink, width=5)
    face = ImageFont.truetype(fonts[random.integers(len(fonts))], 44)
    draw.text((220, 220), "CHECKED\n12 MAR", ink, face, anchor="mm", align="center")
    layer = Image.new("RGB", size, "white")
    corner = (np.array([field.x, field.y]) + random.uniform([-12, -34], [30, -20])) * PX_PER_MM
    turned = stamp.rotate(random.normal(0, 15), Image.Resampling.BILINEAR, fillcolor="white")
    layer.paste(turned, corner.astype(int).tolist())
    return layer


def _background(size, fonts, random):
    """Scales, a lattice, loops or the bank's name, over a tint."""
    layer, step = Image.new("L", size), int(random.integers(24, 70))
    draw, kind, width = ImageDraw.Draw(layer), random.integers(4), int(random.integers(1, 4))
    face = ImageFont.truetype(fonts[random.integers(len(fonts))], step // 2)
    for row, y in enumerate(range(-step, size[1] + step, step)):
        for x in range(-step * (row % 2), size[0] + step, 2 * step):
            if kind == 0:
                draw.arc((x, y - step, x + 2 * step, y + step), 0, 180, 255, width)
            elif kind == 1:
                draw.line((x, y, x + step, y + step, x + 2 * step, y), 255, width)
            elif kind == 2:
                draw.ellipse((x, y, x + 3 * step, y + 1.4 * step), outline=255, width=width)
            else:
                draw.text((x, y), "SECURE", 255, face)
    shade = random.uniform(0.03, 0.2) + np.asarray(layer) / 255 * random.uniform(0.12, 0.42)
    hue = random.permutation([1, 0.7, 0.3]).tolist()
    return Image.merge("RGB", [Image.fromarray(np.uint8(255 - 255 * k * shade)) for k in hue])


_LAYOUTS = {
    "british-cheque": ((175, 80), _british_cheque),
    "company-cheque": ((203, 93), _company_cheque),
    "delivery-note": ((140, 130), _delivery_note),
    "lease": ((216, 279), _lease),
}
LAYOUTS = tuple(_LAYOUTS)
