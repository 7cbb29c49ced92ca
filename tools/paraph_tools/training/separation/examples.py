"""Scraps of simulated documents, with the truth about each pixel."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from paraph.formats.images import MM_PER_INCH
from paraph_tools.training.separation.handwriting import Strokes
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.scans.lighting import Grey

SIDE = 160
FINE = (2 * SIDE, 2 * SIDE)  # layers are drawn at twice the size
LEAST_DPI, MOST_DPI = 75, 230
COLOUR_SHARE, FAX_SHARE = 0.4, 0.22
BLUE = (0.1, -0.5)  # a hue is how much more of red and of blue an ink takes than of all light


class PageExample(NamedTuple):
    picture: Floats  # [darkness and the two tints, row, column]
    handwriting: Floats
    signature: Floats
    dpi: float


class _Pigment(NamedTuple):
    cover: Floats
    hue: Floats


class Layers(NamedTuple):
    prints: Sequence[Grey]
    patterns: Sequence[Grey]
    stamps: Sequence[Grey]
    signatures: Sequence[Strokes]
    entries: Sequence[Strokes]

    def example(self, random: Generator, most_dpi: float = MOST_DPI) -> PageExample:
        dpi = float(np.exp(random.uniform(np.log(LEAST_DPI), np.log(most_dpi))))
        signature, entries = self._written(dpi, random)
        written = np.maximum(signature, entries)
        if random.random() < 0.5:
            written = _soaked(written, dpi, random)
        ink, is_tablet = random.uniform(0.35, 1), random.random() < 0.15
        flow = np.float32(1) if is_tablet else _flow(random)
        pen = _Pigment(np.minimum(written * flow * ink, 1), _hue(random, black=0.4, blue=0.5))
        pigments = [pen, *self._printed(written, dpi, ink, random)]
        light = np.prod([1 - each.cover for each in pigments], axis=0)
        picture, kind = np.zeros((3, SIDE, SIDE), np.float32), random.random()
        picture[0] = 1 - _scanned(light, dpi, ink, kind < FAX_SHARE, random)
        if kind > 1 - COLOUR_SHARE:
            picture[1:] = _tints(pigments, picture[0], dpi, random)
        signed = _halved(written * (signature > entries))
        return PageExample(picture, _halved(written), signed, dpi)

    def _printed(
        self, written: Floats, dpi: float, ink: float, random: Generator
    ) -> list[_Pigment]:
        pigments = []
        if random.random() < 0.85:
            printed = _cut(self.prints, dpi * random.lognormal(0.05, 0.2), random)
            if random.random() < 0.3:
                printed = np.maximum(printed, _signing_line(written, dpi, random))
            if random.random() < 0.25:
                printed *= np.minimum(_flow(random), 1)
            pigments.append(_Pigment(printed * random.uniform(0.5, 1), _hue(random, 0.6, 0.25)))
        if random.random() < 0.3:
            stamp = _cut(self.stamps, dpi, random, cv2.BORDER_CONSTANT)
            pigments.append(_Pigment(stamp * random.uniform(0.25, 0.9), _hue(random, 0.15, 0.4)))
        if random.random() < 0.55:
            pattern = _cut(self.patterns, dpi, random) * ink * random.uniform(0.08, 0.8)
            pigments.append(_Pigment(pattern, _hue(random, 0.15, 0.2)))
        return pigments

    def _written(self, dpi: float, random: Generator) -> tuple[Floats, Floats]:
        px_per_mm, kind = 2 * dpi / MM_PER_INCH, random.random()
        pen_mm = float(np.clip(random.lognormal(-1.02, 0.38), 0.15, 1))
        pen_px = max(1, round(pen_mm * px_per_mm))
        signature, entries = np.zeros((2, *FINE[::-1]), np.uint8)
        middle = complex(*random.uniform(0.2, 0.8, 2) * FINE)
        if kind < 0.65:
            _draw(signature, self.signatures, middle, px_per_mm, pen_px, random)
        if 0.5 < kind < 0.92:
            gap = random.uniform(8, 14) * px_per_mm * random.choice([-1j, 1j])
            for row in (1.5, 2.5) if kind < 0.65 else range(random.integers(1, 4)):
                _draw(entries, self.entries, middle + row * gap, px_per_mm, pen_px, random)
        return signature / np.float32(255), entries / np.float32(255)


def scanned_type(sheet: Grey, dpi: float, random: Generator) -> Floats:
    ink = random.uniform(0.5, 1)
    light = 1 - _cut([sheet], dpi, random) * ink
    return 1 - _scanned(light, dpi, ink, random.random() < FAX_SHARE, random)


def _draw(
    layer: Grey,
    choices: Sequence[Strokes],
    middle: complex,
    px_per_mm: float,
    pen_px: int,
    random: Generator,
) -> None:
    strokes = choices[int(random.integers(len(choices)))]
    scale = px_per_mm * random.uniform(0.85, 1.15) * np.exp(1j * random.normal(0, 0.03))
    shown = strokes[int(random.integers(len(strokes)))].mean() * random.random()
    placed = [((stroke - shown) * scale + middle) * 16 for stroke in strokes]
    points = [stroke.view(float).reshape(-1, 2).astype(np.int32) for stroke in placed]
    # OpenCV draws a smoothed line about a pixel wider than it is asked to.
    cv2.polylines(layer, points, False, 255, max(1, pen_px - 1), cv2.LINE_AA, 4)


def _flow(random: Generator) -> Floats:
    """A ballpoint inks unevenly, both along a word and from fibre to fibre of the paper."""
    flow = np.ones(FINE[::-1], np.float32)
    for cells, most in ((12, 0.3), (random.integers(40, 110), 0.3)):
        noise = random.standard_normal((cells, cells), np.float32)
        flow += cv2.resize(noise * random.uniform(0.03, most), FINE)
    return flow.clip(0.2)


def _soaked(written: Floats, dpi: float, random: Generator) -> Floats:
    """Strokes that swell, thin out and break, have ragged edges, and run together where close."""
    spread = cv2.GaussianBlur(written, (0, 0), dpi / 150 * random.uniform(0.7, 1.5))
    level = (
        random.uniform(0.42, 0.8) * np.mean(spread, where=written > 0.5)
        if written.max() > 0.5
        else 1
    )
    return np.asarray(np.clip(3 * (spread * _flow(random) / level - 1), 0, 1), np.float32)


def _hue(random: Generator, black: float, blue: float) -> Floats:
    """`black` and `blue` are the chances of those colours."""
    kind = random.random()
    if kind < black + blue:
        return random.normal(0, 0.04, 2) + np.multiply(
            BLUE, (kind > black) * random.uniform(0.2, 1.4)
        )
    return random.normal(0, 0.4, 2).clip(-0.9, 0.9)


def _tints(pigments: Sequence[_Pigment], darkness: Floats, dpi: float, random: Generator) -> Floats:
    """As a scanner sees colour: blurred, blotched, and fringed by sensors out of line."""
    covers = [_halved(each.cover) for each in pigments]
    grey = np.prod([1 - cover for cover in covers], axis=0)
    blur_px, gain = dpi / 150 * random.uniform(0.6, 1.6), random.uniform(0.5, 1.1)
    fringe = np.gradient(darkness, axis=random.integers(2)) * random.normal(0, 0.25)
    tints = []
    for plane, side in enumerate((1, -1)):
        lights = [1 - c * float(1 + p.hue[plane]) for c, p in zip(covers, pigments, strict=True)]
        tint = gain * (grey - np.prod(np.clip(lights, 0, 1), axis=0)) + side * fringe
        blotches = random.normal(random.normal(0, 0.01), random.uniform(0, 0.02), (32, 32))
        tints.append(cv2.GaussianBlur(tint, (0, 0), blur_px) + cv2.resize(blotches, tint.shape))
    return np.array(tints)


def _cut(
    sheets: Sequence[Grey], dpi: float, random: Generator, border: int = cv2.BORDER_WRAP
) -> Floats:
    sheet = sheets[int(random.integers(len(sheets)))]
    scale, middle = 2 * dpi / 300, random.uniform(0.2, 0.8, 2) * len(sheet)
    degrees = random.normal(0, random.choice([0, 1, 1, 1, 2, 10]))
    placing = cv2.getRotationMatrix2D(middle.tolist(), degrees, scale)
    placing[:, 2] += np.array(FINE) / 2 - middle
    return cv2.warpAffine(sheet, placing, FINE, borderMode=border) / np.float32(255)


def _signing_line(written: Floats, dpi: float, random: Generator) -> Floats:
    line = np.zeros(FINE[::-1], np.uint8)
    row = np.searchsorted(written.sum(axis=1).cumsum(), written.sum() * random.uniform(0.6, 1))
    ends = (0, int(row)), (FINE[0], int(row + random.normal(0, 5)))
    cv2.line(line, *ends, 255, max(1, int(dpi / 150 * random.uniform(0.5, 3))), cv2.LINE_AA)
    return line / np.float32(255)


def _scanned(light: Floats, dpi: float, ink: float, is_fax: bool, random: Generator) -> Floats:
    light = np.asarray(cv2.GaussianBlur(light, (0, 0), random.uniform(0.3, 0.7 + dpi / 220)))
    if random.random() < 0.25:
        for x, y, radius in random.integers(0, [*FINE, 3], (random.choice([0, 8, 80]), 3)).tolist():
            cv2.circle(light, (x, y), radius, 0, -1)
    if is_fax:
        is_native = dpi > 150 and random.random() < 0.5
        light = _halved(light) if is_native else light
        light += random.standard_normal(light.shape, np.float32) * random.uniform(0, 0.06) * ink
        light = (light > 1 - ink * random.uniform(0.22, 0.55)).astype(np.float32)
        return light if is_native else _halved(light)
    light = _halved(light)
    if random.random() < 0.25:
        light += (light - cv2.GaussianBlur(light, (0, 0), 1)) * random.uniform(0.3, 1.2)
    if random.random() < 0.85:
        light += random.standard_normal(light.shape, np.float32) * random.uniform(0, 0.035) * ink
        light -= random.uniform(0, 0.06)
    grey = (light.clip(0, 1) ** random.uniform(0.75, 1.4) * 255).astype(np.uint8)
    if random.random() < 0.4:
        _, packed = cv2.imencode(
            ".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(35, 90))]
        )
        grey = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE), np.uint8)
    return np.asarray(grey / np.float32(255))


def _halved(layer: Floats) -> Floats:
    return np.asarray(cv2.resize(layer, (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.float32)
