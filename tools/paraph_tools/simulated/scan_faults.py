"""What offices do to a clean scan, for measuring what it costs."""

import io

import cv2
import numpy as np
from PIL import Image

from paraph.scan import Scan
from paraph_verifier.matching.arrays import Floats

MAX_SKEW_DEGREES = 3
JPEG_QUALITY = 60
SCALES = (0.5, 2 / 3, 1, 4 / 3, 2)  # 150 to 600 dpi, from 300
SPECKS = 40
MARGIN_PX = 24


def pixels_of(scan: Scan) -> Floats:
    return np.frombuffer(scan.grey, np.uint8).reshape(scan.height, scan.width).astype(np.float32)


def scan_of(grey: Floats) -> Scan:
    return Scan(grey.shape[1], grey.shape[0], np.rint(grey).clip(0, 255).astype(np.uint8).tobytes())


def degraded(scan: Scan, random: np.random.Generator) -> Scan:
    """Every fault at once, each to a random degree."""
    grey = np.pad(pixels_of(scan), MARGIN_PX, mode="constant", constant_values=255)
    grey = with_specks(with_signing_line(grey, random), random)
    grey = skewed(grey, random.uniform(-MAX_SKEW_DEGREES, MAX_SKEW_DEGREES))
    grey = unevenly_lit(rescaled(grey, random.choice(SCALES)), random)
    return scan_of(compressed(grey))


def with_signing_line(grey: Floats, random: np.random.Generator) -> Floats:
    """Through the lower part of the writing, where people sign."""
    row = int(np.quantile(np.nonzero(grey < 128)[0], random.uniform(0.7, 1)))
    ruled = grey.copy()
    ruled[row : row + random.integers(1, 5), MARGIN_PX // 2 : -MARGIN_PX // 2] = 0
    return ruled


def with_specks(grey: Floats, random: np.random.Generator) -> Floats:
    specked = grey.copy()
    for row, column, side in random.integers([0, 0, 1], [*grey.shape, 4], (SPECKS, 3)):
        specked[row : row + side, column : column + side] = 0
    return specked


def broadened(grey: Floats) -> Floats:
    """As a pen two pixels broader would have written it."""
    return np.asarray(cv2.erode(grey, np.ones((3, 3), np.uint8)), np.float32)


def skewed(grey: Floats, degrees: float) -> Floats:
    height, width = grey.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return np.asarray(cv2.warpAffine(grey, turn, (width, height), borderValue=255), np.float32)


def rescaled(grey: Floats, scale: float) -> Floats:
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    resized = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=interpolation)
    return np.asarray(resized, np.float32)


def unevenly_lit(grey: Floats, random: np.random.Generator) -> Floats:
    """Grey ink on grainy paper, under light that falls off by up to 45% between corners."""
    light = cv2.resize(random.uniform(0.55, 1, (2, 2)).astype(np.float32), grey.shape[::-1])
    ink = random.uniform(0.1, 0.4)
    grain = 2 * random.standard_normal(grey.shape, np.float32)
    return np.asarray((245 * ink + grey * (245 / 255) * (1 - ink)) * light + grain)


def compressed(grey: Floats) -> Floats:
    stream = io.BytesIO()
    Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(stream, "JPEG", quality=JPEG_QUALITY)
    return np.asarray(Image.open(stream), np.float32)
