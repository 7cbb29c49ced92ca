"""Scraps of simulated documents, with the truth about each pixel."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from paraph.formats.images import MM_PER_INCH
from paraph_tools.training.separation.handwriting import Strokes
from paraph_tools.training.separation.printing import SIDE_PX
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.scans.lighting import Grey

HEIGHT, WIDTH = 128, 192
FINE = (2 * WIDTH, 2 * HEIGHT)  # layers are drawn at twice the size
LEAST_DPI, MOST_DPI = 75, 240


class PageExample(NamedTuple):
    darkness: Floats
    handwriting: Floats
    signature: Floats
    dpi: float


class Layers(NamedTuple):
    prints: Sequence[Grey]
    patterns: Sequence[Grey]
    signatures: Sequence[Strokes]
    entries: Sequence[Strokes]

    def example(self, random: Generator) -> PageExample:
        dpi = float(np.exp(random.uniform(np.log(LEAST_DPI), np.log(MOST_DPI))))
        signature, entries = self._written(dpi, random)
        written = np.maximum(signature, entries)
        ink, is_tablet = random.uniform(0.35, 1), random.random() < 0.15
        flow = np.float32(1) if is_tablet else _flow(random)
        light = 1 - np.minimum(written * flow * ink, 1)
        if random.random() < 0.8:
            printed = _cut(self.prints, dpi * random.lognormal(0.05, 0.2), random)
            if random.random() < 0.25:
                printed = np.maximum(printed, _signing_line(written, dpi, random))
            if random.random() < 0.3:
                printed *= np.minimum(_flow(random), 1)
            light *= 1 - printed * random.uniform(0.5, 1)
        if random.random() < 0.55:
            light *= 1 - _cut(self.patterns, dpi, random) * ink * random.uniform(0.08, 0.6)
        darkness = 1 - _scanned(light, dpi, ink, random)
        return PageExample(darkness, _halved(written), _halved(signature), dpi)

    def _written(self, dpi: float, random: Generator) -> tuple[Floats, Floats]:
        px_per_mm, kind = 2 * dpi / MM_PER_INCH, random.random()
        pen_mm = float(np.clip(random.lognormal(-0.97, 0.36), 0.17, 1))
        pen_px = max(1, round(pen_mm * px_per_mm))
        signature, entries = np.zeros((2, *FINE[::-1]), np.uint8)
        middle = complex(*random.uniform(0.2, 0.8, 2) * FINE)
        if kind < 0.6:
            _draw(signature, self.signatures, middle, px_per_mm, pen_px, random)
        if 0.45 < kind < 0.9:
            gap = random.uniform(8, 14) * px_per_mm * random.choice([-1j, 1j])
            for row in (1.5, 2.5) if kind < 0.6 else range(random.integers(1, 4)):
                _draw(entries, self.entries, middle + row * gap, px_per_mm, pen_px, random)
        return signature / np.float32(255), entries / np.float32(255)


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
    for cells, most in ((14, 0.3), (random.integers(50, 130), 0.3)):
        noise = random.standard_normal((cells * 2 // 3, cells), np.float32)
        flow += cv2.resize(noise * random.uniform(0.03, most), FINE)
    return flow.clip(0.2)


def _cut(sheets: Sequence[Grey], dpi: float, random: Generator) -> Floats:
    scale, middle = 2 * dpi / 300, random.uniform(0.2, 0.8, 2) * SIDE_PX
    degrees = random.normal(0, 1.5) * (random.random() < 0.7)
    placing = cv2.getRotationMatrix2D(middle.tolist(), degrees, scale)
    placing[:, 2] += np.array(FINE) / 2 - middle
    sheet = sheets[int(random.integers(len(sheets)))]
    return cv2.warpAffine(sheet, placing, FINE, borderMode=cv2.BORDER_WRAP) / np.float32(255)


def _signing_line(written: Floats, dpi: float, random: Generator) -> Floats:
    line = np.zeros(FINE[::-1], np.uint8)
    row = np.searchsorted(written.sum(axis=1).cumsum(), written.sum() * random.uniform(0.6, 1))
    ends = (0, int(row)), (FINE[0], int(row + random.normal(0, 5)))
    cv2.line(line, *ends, 255, max(1, int(dpi / 150 * random.uniform(0.5, 3))), cv2.LINE_AA)
    return line / np.float32(255)


def _scanned(light: Floats, dpi: float, ink: float, random: Generator) -> Floats:
    light = np.asarray(cv2.GaussianBlur(light, (0, 0), random.uniform(0.3, 0.7 + dpi / 220)))
    if random.random() < 0.25:
        for x, y, radius in random.integers(0, [*FINE, 3], (random.choice([0, 8, 80]), 3)).tolist():
            cv2.circle(light, (x, y), radius, 0, -1)
    if random.random() < 0.27:
        is_native = dpi > 150 and random.random() < 0.5
        light = _halved(light) if is_native else light
        light += random.standard_normal(light.shape, np.float32) * random.uniform(0, 0.06) * ink
        light = (light > 1 - ink * random.uniform(0.25, 0.5)).astype(np.float32)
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
    return np.asarray(cv2.resize(layer, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA), np.float32)
