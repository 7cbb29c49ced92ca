"""Signatures and a form's other entries, as pen strokes in millimetres with y growing downwards."""

import string
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from paraph.signature import Signature
from paraph_verifier.matching.scans.rendering import pen_strokes

Stroke = NDArray[np.complex128]
Strokes = list[Stroke]
StrokeFont = dict[str, tuple[float, Strokes]]  # each character's advance and strokes

HERSHEY_CAPITAL = 21
LETTERS = "eeeeaaaooiiinnnttsssrrhhlldducmfwypgbvkjxz"


def read_hershey(path: Path) -> StrokeFont:
    """Hershey's font, with capitals one unit high. A coordinate is a letter's offset from R."""
    font = {}
    for code, line in enumerate(path.read_text().splitlines(), ord(" ")):
        left, right = (ord(letter) - ord("R") for letter in line[8:10])
        parts = [np.array([ord(c) - ord("R") for c in part]) for part in line[10:].split(" R")]
        strokes = [(p[::2] - left + 1j * p[1::2]) / HERSHEY_CAPITAL for p in parts if len(p) > 2]
        font[chr(code)] = ((right - left) / HERSHEY_CAPITAL, strokes)
    return font


def track_of(signature: Signature) -> Strokes:
    """Centred, with a diagonal of one."""
    strokes = [_rounded(points.view(complex)[:, 0]) for points in pen_strokes(signature)]
    return _resized(strokes, 1)


def draw_signature(
    tracks: Sequence[Strokes], fonts: Sequence[StrokeFont], random: Generator
) -> Strokes:
    kind, size_mm = random.random(), random.uniform(22, 68)
    strokes = tracks[int(random.integers(len(tracks)))]
    if kind < 0.15:
        second = tracks[int(random.integers(len(tracks)))]
        strokes = [*strokes, *(stroke + random.uniform(0.8, 1.1) for stroke in second)]
    elif kind < 0.35:
        strokes = _cursive(int(random.integers(1, 4)), random.uniform(2, 4.5), random)
    elif kind < 0.6:
        name = " ".join(_word(random).title() for _ in range(random.integers(1, 3)))
        strokes = _spelled(
            name, fonts[-int(random.random() < 0.25)], random, capital=random.uniform(1.1, 2.2)
        )
    narrow, slant = random.lognormal(-0.15, 0.3), random.normal(0.1, 0.3)
    strokes = [narrow * each.real - slant * each.imag + 1j * each.imag for each in strokes]
    strokes = _resized(strokes, size_mm)
    if random.random() < 0.25:
        strokes += [_loop(strokes, random) for _ in range(random.integers(1, 3))]
    if random.random() < 0.25:
        along = np.linspace(-0.5, 0.5, 30) * size_mm * random.uniform(0.5, 1.1)
        low = np.quantile(np.concatenate(strokes).imag, random.uniform(0.3, 1)) + random.random()
        bow = along * random.normal(-0.05, 0.08) + along**2 * random.normal(0, 0.004)
        strokes.append(along + 1j * (low + bow))
    turn = np.exp(1j * (random.normal(-0.05, 0.1) if random.random() < 0.8 else -random.random()))
    tall = random.uniform(0.7, 1.3)
    return [(stroke.real + 1j * tall * stroke.imag) * turn for stroke in strokes]


def draw_entry(
    tracks: Sequence[Strokes], fonts: Sequence[StrokeFont], random: Generator
) -> Strokes:
    """A date, an amount, or a line of words."""
    kind, height_mm = random.random(), random.uniform(2.8, 6.5)
    if kind < 0.18:
        # Real strokes too, or the network would learn that they mark a signature.
        strokes: Strokes = []
        left = 0.0
        for index in random.integers(len(tracks), size=random.integers(4, 8)):
            extent = _extent(tracks[index])
            scale = min(1.2 * height_mm / extent.imag, 22)
            strokes += [(s + extent.real / 2) * scale + left for s in tracks[index]]
            left += extent.real * scale + random.uniform(2, 5)
        return _centred(strokes)
    if kind < 0.33:
        words = _cursive(int(random.integers(3, 7)), 2, random)
        return _centred([stroke * height_mm / 2.4 for stroke in words])
    font = fonts[int(random.integers(len(fonts)))]
    if kind < 0.62:
        first, second, third = random.integers(1, [32, 13, 2100])
        mark = random.choice(list("/-. ,"))
        figures = f"{first}{mark}{second:02}{mark}{third}"
        text, font = str(random.choice([figures, f"{third},{first:03}/-"])), fonts[-1]
    else:
        text = " ".join(_word(random) for _ in range(random.integers(2, 7)))
        text = text.title() if random.random() < 0.6 else text
        if random.random() < 0.25:
            text, font = text.upper(), fonts[-1]
    strokes = [stroke * height_mm for stroke in _spelled(text, font, random)]
    if random.random() < 0.15:
        # People strike out the rest of a line.
        along = np.linspace(0, random.uniform(15, 60), 30)
        wavering = random.normal(0, 0.4) * np.sin(along / random.uniform(3, 15))
        strokes.append(np.concatenate(strokes).real.max() + 2 + along + 1j * wavering)
    return _centred(strokes)


def _loop(strokes: Strokes, random: Generator) -> Stroke:
    """A flourish that sweeps around the name, or a part of it, and does not quite close."""
    turns = np.linspace(0, random.uniform(0.5, 1.3), 90)
    angle, extent = 2 * np.pi * (turns + random.random()), _extent(strokes)
    swell = 1 + random.normal(0, 0.2) * turns + 0.06 * np.sin(2 * angle + random.uniform(0, 7))
    width, height = random.uniform([0.15, 0.25], [0.6, 0.7]) * (extent.real, extent.imag + 4)
    oval = swell * (width * np.cos(angle) + 1j * height * np.sin(angle))
    drift = random.normal(0, 0.12) * extent.real * (turns + 0.5)
    return np.asarray(oval * np.exp(1j * random.normal(-0.15, 0.3)) + drift)


def _cursive(words: int, tallest: float, random: Generator) -> Strokes:
    """Joined-up writing, as a hand that swings up and down while it drifts along the line.

    Small letters are one unit high. The lag of the sideways swing makes loops, cusps or arches.
    """
    strokes: Strokes = []
    left, pitch, slant = 0.0, random.uniform(0.3, 0.9), random.normal(0.25, 0.3)
    for _ in range(words):
        count = int(random.integers(4, 15))
        tops = np.where(random.random(count) < 0.22, tallest, 1) * random.lognormal(0, 0.2, count)
        tops[0] = tallest * random.uniform(0.9, 1.4)
        feet = np.where(random.random(count) < 0.1, -0.7 * tallest, random.normal(0, 0.12, count))
        turning = np.column_stack([feet, tops]).ravel()
        time = np.arange(0, len(turning) - 1, 1 / 8)
        y = np.interp(time // 1 + (1 - np.cos(np.pi * (time % 1))) / 2, range(2 * count), turning)
        swings = random.normal(0.12, 0.25, 2 * count) * np.maximum(1, 0.6 * np.abs(turning))
        swing = np.interp(time, range(2 * count), swings) * np.sin(np.pi * time)
        drift = np.interp(time, range(2 * count), random.exponential(pitch / 2, 2 * count).cumsum())
        x = left + np.convolve(np.pad(drift, 3, "edge"), np.ones(7) / 7, "valid") + swing
        strokes.append(x + slant * y - 1j * y)
        left = x.max() + random.uniform(0.5, 2)
    return strokes


def _word(random: Generator) -> str:
    return "".join(random.choice(list(LETTERS), random.integers(3, 9)))


def _spelled(text: str, font: StrokeFont, random: Generator, capital: float = 1) -> Strokes:
    """No two letters alike: each has its own size, tilt and wobble."""
    slant, width, spacing = random.normal(0.1, 0.2), *random.uniform([0.65, 0.9], [1.2, 1.3])
    strokes: Strokes = []
    left = 0.0
    for character in text:
        advance, glyph = font[character]
        size = random.normal(1, 0.12) * (capital if character in string.ascii_uppercase else 1)
        turn, lift = np.exp(1j * random.normal(0, 0.09)), random.normal(0, 0.06) + 0.4 * (1 - size)
        waves, phases = random.normal(0, 3.5, (2, 2)), random.uniform(0, 7, 2)
        for stroke in glyph:
            wobble = np.sin(
                np.outer(stroke.real, waves[0]) + np.outer(stroke.imag, waves[1]) + phases
            )
            moved = (stroke + wobble @ [0.07, 0.07j]) * size * turn + left + 1j * lift
            strokes.append(_rounded(width * moved.real - slant * moved.imag + 1j * moved.imag))
        left += advance * size * spacing
    return strokes


def _rounded(stroke: Stroke) -> Stroke:
    points = np.column_stack([stroke.real, stroke.imag])
    finer = cv2.resize(points, (2, 3 * len(points)), interpolation=cv2.INTER_CUBIC)
    return np.asarray(finer @ np.array([1, 1j]))


def _extent(strokes: Strokes) -> complex:
    points = np.concatenate(strokes)
    return complex(np.ptp(points.real), np.ptp(points.imag))


def _centred(strokes: Strokes) -> Strokes:
    points = np.concatenate(strokes)
    middle = complex(points.real.min(), points.imag.min()) + _extent(strokes) / 2
    return [stroke - middle for stroke in strokes]


def _resized(strokes: Strokes, diagonal: float) -> Strokes:
    scale = diagonal / abs(_extent(strokes))
    return [stroke * scale for stroke in _centred(strokes)]
