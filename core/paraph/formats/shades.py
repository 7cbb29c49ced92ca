"""Any picture as dark ink on light paper, in 8-bit grey, and its colours apart."""

import numpy as np
from PIL import Image, ImageChops, ImageFilter, ImageOps, ImageStat

LIGHT_INK = 160  # on a transparent ground, lighter ink was meant for a dark page
MOST_INK_SHARE = 0.45  # more than this is opaque paper with a transparent margin
PREVIEW_PX = 500
CLEARLY = 4  # how far the light marks must outweigh the dark ones
COLOURED = ("RGB", "RGBA", "YCbCr", "CMYK", "P")
LEAST_COLOUR = 6


def with_dark_ink(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """The grey picture, and the coloured one if it is of ink on paper."""
    grey = _grey(image)
    if _has_light_ink(grey):
        return ImageOps.invert(grey), None
    if image.mode not in COLOURED or _is_see_through(image):
        return grey, None
    return grey, image if image.mode in ("RGB", "YCbCr") else image.convert("RGB")


def colour_planes(image: Image.Image) -> bytes:
    """As `Scan.colour` holds them. Many a grey scan is saved as RGB, and gives nothing."""
    _, *planes = image.convert("YCbCr").split()
    spans = [np.ptp(np.asarray(plane)) for plane in planes]
    return b"".join(plane.tobytes() for plane in planes) if max(spans) > LEAST_COLOUR else b""


def _is_see_through(image: Image.Image) -> bool:
    if not image.has_transparency_data:
        return False
    return bool(np.asarray(image.convert("RGBA").getchannel("A")).min() < 255)


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        deep = image.convert("F")
        white = max(1.0, *deep.getextrema())
        return deep.point(lambda value: value * (255 / white)).convert("L")
    if image.has_transparency_data:
        shade, opacity = image.convert("RGBA").convert("LA").split()
        seen = ImageStat.Stat(shade, opacity)
        is_ink = 0 < seen.count[0] < MOST_INK_SHARE * image.width * image.height
        is_light = is_ink and seen.mean[0] > LIGHT_INK and seen.stddev[0] < 20
        return Image.composite(shade, Image.new("L", image.size, 0 if is_light else 255), opacity)
    return image.getchannel("L") if image.mode == "LAB" else image.convert("L")


def _has_light_ink(grey: Image.Image) -> bool:
    """Judged by thin marks against their surroundings, since a sheet may lie on a dark desk."""
    small = grey.reduce(max(1, max(grey.size) // PREVIEW_PX))
    if ImageStat.Stat(small).median[0] > 220:
        return False
    ground = small.reduce(6).filter(ImageFilter.MedianFilter(7)).resize(small.size)
    lighter, darker = (
        sum(count * gap**3 for gap, count in enumerate(ImageChops.subtract(*pair).histogram()))
        for pair in ((small, ground), (ground, small))
    )
    return lighter > CLEARLY * darker
