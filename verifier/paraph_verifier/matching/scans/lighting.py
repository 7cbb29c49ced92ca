"""Ink against paper, whatever the paper's shade and the light."""

import cv2
import numpy as np
from numpy.typing import NDArray

from paraph.errors import InputError
from paraph_verifier.matching.scans.ruling import Mask

Grey = NDArray[np.uint8]

MIN_BRIGHTNESS = 40
MIN_CONTRAST = 0.10  # of the paper's brightness; pencil reaches 0.2
MIN_CONTRAST_GRAINS = 4.0  # in standard deviations of the bare paper
QUARTILE_SIGMAS = 0.674
INK_LEVEL = 0.4  # of the way from the paper's darkness to the ink's
MAX_INK_SHARE = 0.45
RED_PER_CR, BLUE_PER_CB = 1.402, 1.772
NO_TINT = 128

BLANK = "the scan is blank: it shows no signature; check the page and --crop"
DARK = "the scan is mostly dark; Paraph needs dark ink on light paper"


def darkness_of(grey: Grey) -> Grey:
    """The share of the local paper's brightness that each pixel lacks, so light cancels out."""
    brightness = cv2.mean(grey)[0]
    if brightness < MIN_BRIGHTNESS:
        raise InputError(DARK)
    darkness = _lack(grey)
    _clear_surround(darkness, grey < brightness / 2)
    return darkness


def tints_of(grey: Grey, colour: Grey) -> Grey:
    """How much more of red and of blue is lacking than of all light, halved, with 128 for none.

    `colour` is [row, column, Cb and Cr]. The colour of the paper and of the lamp cancel out.
    """
    grey = np.asarray(cv2.resize(grey, colour.shape[1::-1], interpolation=cv2.INTER_AREA), np.uint8)
    lack, tints = _lack(grey), []
    for plane, gain in ((1, RED_PER_CR), (0, BLUE_PER_CB)):
        light = np.asarray(
            cv2.addWeighted(grey, 1, colour[..., plane], gain, -128 * gain), np.uint8
        )
        tints.append(cv2.addWeighted(_lack(light), 0.5, lack, -0.5, NO_TINT))
    return np.asarray(cv2.merge(tints), np.uint8)


def _lack(light: Grey) -> Grey:
    height, width = light.shape
    cell = max(2, round((height * width) ** 0.5 / 80))
    paper = cv2.resize(light, (-(-width // cell), -(-height // cell)), interpolation=cv2.INTER_AREA)
    # Closing wipes out whatever is as narrow as writing, and keeps the edge of a shadow.
    paper = cv2.morphologyEx(paper, cv2.MORPH_CLOSE, np.ones((13, 13), np.uint8))
    paper = cv2.resize(cv2.blur(paper, (3, 3)), (width, height), interpolation=cv2.INTER_LINEAR)
    return np.asarray(255 - cv2.divide(light, np.maximum(paper, 1), scale=255), np.uint8)


def _clear_surround(darkness: Grey, is_dark: NDArray[np.bool_]) -> None:
    """A scanner's lid shows as a dark band or wedge that runs along a side from a corner."""
    for turns in range(4):
        dark, cleared = np.rot90(is_dark, turns), np.rot90(darkness, turns)
        quarter = dark.shape[1] // 4
        if max(dark[0, :quarter].mean(), dark[0, -quarter:].mean()) < 0.95:
            continue
        depth = dark.argmin(axis=0)
        is_band = (depth > 0) & (depth < len(dark) / 4)
        cleared[(np.arange(len(dark))[:, None] < depth + 2) & is_band] = 0
        cleared[:, dark.all(axis=0)] = 0


def threshold(darkness: Grey) -> tuple[Mask, float]:
    """Which pixels are ink, and the darkness of bare paper."""
    counts = cv2.calcHist([darkness], [0], None, [256], [0, 256]).ravel()
    paper, upper_quartile = np.searchsorted(counts.cumsum() / darkness.size, [0.5, 0.75])
    grain = min(upper_quartile - paper, paper) / QUARTILE_SIGMAS
    floor = paper + max(255 * MIN_CONTRAST / 2, MIN_CONTRAST_GRAINS * grain)
    level, levels = floor, np.arange(256)
    # Ridler and Calvard's iteration. Otsu's method splits the grain when ink is rare.
    for _ in range(8):
        if not counts[levels > level].any():
            raise InputError(BLANK)
        contrast = np.average(levels[levels > level], weights=counts[levels > level]) - paper
        level = max(floor, paper + INK_LEVEL * contrast)
    if contrast < 255 * MIN_CONTRAST:
        raise InputError(BLANK)
    if paper > 127 or counts[levels > level].sum() > MAX_INK_SHARE * darkness.size:
        raise InputError(DARK)
    return (darkness > int(level)).view(np.uint8), float(paper)


def pen_width(inked: Mask) -> float:
    """Twice the area over the outline. Cauchy's formula gives the outline from two directions."""
    crossings = np.count_nonzero(inked[1:] != inked[:-1])
    crossings += np.count_nonzero(inked[:, 1:] != inked[:, :-1])
    return max(1.0, 2 * cv2.countNonZero(inked) / max(1, float(crossings) * np.pi / 4))
