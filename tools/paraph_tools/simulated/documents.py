"""A blank form, filled in and signed with one pen, and then scanned to a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageChops, ImageDraw, ImageFont

from paraph.scan import Place, Scan
from paraph_tools.simulated.forms import DPI, PX_PER_MM, Form, FormField
from paraph_tools.simulated.scan_faults import pixels_of
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.scans.rendering import render

PENS = ((35, 50, 150), (60, 80, 190), (25, 25, 30), (70, 70, 80))  # two blue, two black
WORDS = ("Eleven thousand", "four hundred", "only", "Harriet Doyle", "Kumar", "and sons", "rent")
FIGURES = (  # 1, 2, 6 and 7, as x and y of their corners
    (0.4, 1, 1.2, 0, 1, 4),
    (0, 0.8, 0.5, 0.1, 1.4, 0, 1.9, 0.7, 1.6, 1.9, 0, 4, 2, 3.9),
    (1.6, 0, 0.6, 0.8, 0, 2.6, 0.4, 3.8, 1.4, 4, 2, 3, 1.4, 2.1, 0.2, 2.6),
    (0, 0.2, 2, 0, 0.7, 4),
)
SIGNATURE_MM = (54, 27)  # a larger one is written smaller, to fit its field

Scanner = Literal["colour", "grey", "fax", "pdf"]
SUFFIXES: dict[Scanner, str] = {"colour": ".jpg", "grey": ".png", "fax": ".tif", "pdf": ".pdf"}


class Document(NamedTuple):
    picture: Image.Image
    place: Place  # of the signature, or of its empty field


def fill_in(
    form: Form, signature: Scan | None, hands: Sequence[Path], random: Generator
) -> Document:
    """The other entries are written in one of the fonts `hands`, or else scribbled."""
    picture, pen = form.picture.copy(), PENS[int(random.integers(len(PENS)))]
    *entries, field = form.fields
    hand = hands[int(random.integers(len(hands)))] if hands else None
    for entry in entries:
        cover = _entry(entry, hand, random) if hand else _scribble(entry, random)
        x, y = (entry.x + random.uniform(0, 3)) * PX_PER_MM, entry.y * PX_PER_MM
        _write(picture, cover, round(x), round(y - 0.72 * len(cover)), pen, random)
    cover = _fitted(signature) if signature else np.zeros((200, 500), np.float32)
    height, width = cover.shape
    slack = field.width * PX_PER_MM - width
    left = round(field.x * PX_PER_MM + slack * random.uniform(0.1, 0.9))
    # Up to a quarter of it hangs below the line, through whatever is printed there.
    top = round(field.y * PX_PER_MM - height * random.uniform(0.75, 1.03))
    _write(picture, cover, left, top, pen, random)
    return Document(picture, Place(left, top, width, height))


def loosely_cropped(document: Document, random: Generator) -> Document:
    """The signature with its caption, as someone would cut it out."""
    picture, place = document
    left, top, right, bottom = (random.uniform([4, 2, 4, 6], [16, 7, 16, 11]) * PX_PER_MM).tolist()
    x, y = max(0, round(place.left - left)), max(0, round(place.top - top))
    far_x = min(picture.width, round(place.left + place.width + right))
    far_y = min(picture.height, round(place.top + place.height + bottom))
    moved = Place(place.left - x, place.top - y, place.width, place.height)
    return Document(picture.crop((x, y, far_x, far_y)), moved)


def scan_to(stem: Path, document: Document, scanner: Scanner, dpi: int, random: Generator) -> Path:
    picture = document.picture if scanner == "colour" else document.picture.convert("L")
    size = [round(side * dpi / DPI) for side in picture.size]
    turn = cv2.getRotationMatrix2D(
        (picture.width / 2, picture.height / 2), random.normal(0, 0.7), 1
    )
    pixels = cv2.warpAffine(
        np.asarray(picture), turn, picture.size, borderMode=cv2.BORDER_REPLICATE
    )
    pixels = cv2.GaussianBlur(pixels, (3, 3), random.uniform(0.4, 0.9))
    pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    grain = random.integers(0, 9, pixels.shape, np.uint8)
    picture = Image.fromarray(cv2.addWeighted(pixels, random.uniform(0.85, 0.97), grain, 1, 0))
    path = stem.with_suffix(SUFFIXES[scanner])
    if scanner == "fax":
        bilevel = picture.point(lambda grey: 255 * (grey > 165), "1")
        bilevel.save(path, dpi=(dpi, dpi), compression="group4")
    else:
        picture.save(path, dpi=(dpi, dpi), quality=int(random.integers(60, 90)), compress_level=1)
    return path


def _fitted(signature: Scan) -> Floats:
    cover = 1 - pixels_of(signature) / 255
    left, top, width, height = cv2.boundingRect((cover > 0.5).view(np.uint8))
    scale = min(1, SIGNATURE_MM[0] * PX_PER_MM / width, SIGNATURE_MM[1] * PX_PER_MM / height)
    cover = cover[top : top + height, left : left + width]
    return np.asarray(cv2.resize(cover, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


def _entry(field: FormField, hand: Path, random: Generator) -> Floats:
    day, month, amount = random.integers(1, [29, 13, 99_000])
    words = " ".join(random.choice(WORDS, random.integers(1, 3 + int(field.width) // 50)))
    text = {"date": f"{day}/{month}/2026", "amount": f"{amount:,}/-"}.get(field.kind, words)
    size = round(random.uniform(6, 9) * PX_PER_MM)
    font = ImageFont.truetype(hand, size)
    line = Image.new("L", (int(font.getlength(text)) + 20, size * 3 // 2))
    ImageDraw.Draw(line).text((10, 0.7 * line.height), text, 255, font, anchor="ls")
    line = line.resize((min(line.width, round(field.width * PX_PER_MM)), line.height))
    # A font repeats each letter exactly, which no hand does.
    bends = random.normal(0, 2.5, (4, line.width // 35 + 2, 2)).astype(np.float32)
    grid = np.dstack(np.meshgrid(range(line.width), range(line.height))).astype(np.float32)
    moved = grid + cv2.resize(bends, line.size, interpolation=cv2.INTER_CUBIC)
    return cv2.remap(np.asarray(line), moved[..., 0], moved[..., 1], cv2.INTER_LINEAR) / 255


def _scribble(field: FormField, random: Generator) -> Floats:
    """A row of figures, or of small synthetic names."""
    if field.kind != "words":
        row = np.zeros((80, 290), np.uint8)
        for index, figure in enumerate(random.integers(len(FIGURES), size=7).tolist()):
            points = np.reshape(FIGURES[figure], (-1, 2)) * (13, 12) + (8 + 40 * index, 10)
            points = points + random.normal(0, 1.2, points.shape)
            cv2.polylines(row, [points.astype(np.int32)], False, 255, 3, cv2.LINE_AA)
        return row / 255
    names = [Writer(seed).genuine() for seed in random.integers(500, 600, 5).tolist()]
    words = [
        cv2.resize(pixels_of(render(name, 10)), (190, 70), interpolation=cv2.INTER_AREA)
        for name in names
    ]
    return np.asarray(1 - np.hstack(words)[:, : round(field.width * PX_PER_MM)] / 255)


def _write(
    picture: Image.Image, cover: Floats, left: int, top: int, pen: Sequence[int], random: Generator
) -> None:
    height, width = cover.shape
    flow = cv2.resize(random.uniform(0.75, 1, (height // 9 + 1, width // 9 + 1)), (width, height))
    ink = 255 - (cover * flow)[..., None] * (255 - np.array(pen))
    under = picture.crop((left, top, left + width, top + height))
    picture.paste(ImageChops.multiply(under, Image.fromarray(ink.astype(np.uint8))), (left, top))
