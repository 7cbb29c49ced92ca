"""PNG, JPEG and TIFF files. They are decoded by whoever names them, never by the verifier."""

import io
import math
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from paraph.errors import InputError, missing_extra
from paraph.scan import Scan

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAGE_PIXELS = 80_000_000  # A3 at 600 dpi
MAX_REGION_PIXELS = 25_000_000  # a camera's photograph; beyond it, the signature needs a crop
KEPT_PIXELS = 2_300_000  # larger regions are reduced, as a scan is sent and stored
KEPT_DPI = 300
KEPT_SIDE = 400  # a stated dpi may be wrong, so it never reduces the longer side below this
MM_PER_INCH = 25.4

_MAGIC = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_LENGTH = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*(px|mm|%)?")
_ORIENTATION_TAG, _SUBFILE_TAG = 274, 254


class Length(NamedTuple):
    amount: float
    unit: str = "px"

    def pixels(self, side: int, dpi: float | None) -> int:
        if self.unit == "%":
            return round(self.amount * side / 100)
        if self.unit == "px":
            return round(self.amount)
        if dpi is None:
            raise InputError("the image states no dpi, so give --crop in pixels or %")
        return round(self.amount * dpi / MM_PER_INCH)


class Crop(NamedTuple):
    """A region of the upright image, measured from its top left corner."""

    left: Length
    top: Length
    width: Length
    height: Length

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = [_LENGTH.fullmatch(part.strip()) for part in text.lower().split(",")]
        lengths = [Length(float(part[1]), part[2] or "px") for part in parts if part]
        if len(parts) != 4 or len(lengths) != 4:
            raise InputError(
                f"--crop takes LEFT,TOP,WIDTH,HEIGHT, each in pixels or with mm or %, not {text!r}"
            )
        return cls(*lengths)

    def box(self, size: tuple[int, int], dpi: float | None) -> tuple[int, int, int, int]:
        left, top, width, height = (
            length.pixels(side, dpi) for length, side in zip(self, size * 2, strict=True)
        )
        right, bottom = min(left + width, size[0]), min(top + height, size[1])
        if right <= left or bottom <= top:
            raise InputError(f"--crop holds nothing of the {size[0]} x {size[1]} pixel image")
        return left, top, right, bottom


def is_image(head: bytes) -> bool:
    return head.startswith(_MAGIC)


def read_scan(path: Path, crop: Crop | None = None) -> Scan:
    try:
        from PIL import Image, UnidentifiedImageError
    except ImportError:
        raise missing_extra("scans", "reading an image") from None
    try:
        # Pillow warns of damaged metadata and of large images; we have our own limits.
        with (
            warnings.catch_warnings(action="ignore"),
            # Given a name, Pillow maps a plain TIFF into memory and garbles a rotated one.
            path.open("rb") as stream,
            Image.open(stream, formats=("PNG", "JPEG", "TIFF")) as image,
        ):
            _check_before_decoding(image, is_cropped=crop is not None)
            return _decode(image, crop)
    except InputError as error:
        cause = str(error)
    except Image.DecompressionBombError:
        cause = f"the image is too large; the limit is {MAX_PAGE_PIXELS:,} pixels"
    except UnidentifiedImageError:
        cause = "this is not a PNG, JPEG or TIFF image, or its header is damaged"
    except (OSError, ValueError, SyntaxError, TypeError, EOFError) as error:
        cause = getattr(error, "strerror", None) or f"the image is damaged ({error})"
    raise InputError(f"{path}: {cause}")


def write_png(scan: Scan) -> bytes:
    try:
        from PIL import Image
    except ImportError:
        raise missing_extra("scans", "writing an image") from None
    stream = io.BytesIO()
    image = Image.frombytes("L", (scan.width, scan.height), scan.grey)
    image.save(stream, "PNG", dpi=(scan.dpi, scan.dpi) if scan.dpi else None)
    return stream.getvalue()


def _check_before_decoding(image: "Image", *, is_cropped: bool) -> None:
    if image.width * image.height > MAX_PAGE_PIXELS:
        raise InputError(
            f"the image is too large: {image.width} x {image.height} pixels, where the limit is "
            f"{MAX_PAGE_PIXELS:,}; scan it at 600 dpi or less"
        )
    if not is_cropped:
        _check_region(image)
    if image.format == "TIFF" and getattr(image, "is_animated", False):
        image.seek(1)
        is_thumbnail = image.getexif().get(_SUBFILE_TAG, 0) & 1
        if not is_thumbnail:
            raise InputError("the file holds several pages; save the signed page alone")
        image.seek(0)


def _check_region(image: "Image") -> None:
    if image.width * image.height > MAX_REGION_PIXELS:
        raise InputError(
            f"{image.width} x {image.height} pixels is too large for one signature (the limit is "
            f"{MAX_REGION_PIXELS:,}); choose its region with --crop"
        )


def _decode(image: "Image", crop: Crop | None) -> Scan:
    from PIL import ImageOps

    dpi_x, dpi_y = _stated_dpi(image)
    if image.getexif().get(_ORIENTATION_TAG) in (5, 6, 7, 8):
        dpi_x, dpi_y = dpi_y, dpi_x
    image.draft("L", None)
    ImageOps.exif_transpose(image, in_place=True)
    if dpi_x and dpi_y and 1.05 < max(dpi_x / dpi_y, dpi_y / dpi_x) < 2.2:
        # A fax's pixels are not square.
        image = _grey(image).resize((image.width, round(image.height * dpi_x / dpi_y)))
    if crop is not None:
        image = image.crop(crop.box(image.size, dpi_x))
        _check_region(image)
    factor = _reduction(image.size, dpi_x)
    image = _grey(image).reduce(factor)
    return Scan(image.width, image.height, image.tobytes(), dpi_x and dpi_x / factor)


def _stated_dpi(image: "Image") -> tuple[float, float] | tuple[None, None]:
    """Cameras and editors write 1, 72 or 96 when they do not know."""
    across, down = map(float, image.info.get("dpi", (0, 0)))
    is_known = all(97 <= dpi <= 10_000 for dpi in (across, down))
    return (round(across, 1), round(down, 1)) if is_known else (None, None)


def _grey(image: "Image") -> "Image":
    from PIL import Image

    if image.mode.startswith(("I", "F")):
        deep = image.convert("F")
        white = max(1.0, *deep.getextrema())
        return deep.point(lambda value: value * (255 / white)).convert("L")
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image.getchannel("L") if image.mode == "LAB" else image.convert("L")


def _reduction(size: tuple[int, int], dpi: float | None) -> int:
    for_size = math.ceil(math.sqrt(size[0] * size[1] / KEPT_PIXELS))
    for_dpi = min(int((dpi or 0) / KEPT_DPI + 0.01), max(size) // KEPT_SIDE)
    return max(1, for_size, for_dpi)
