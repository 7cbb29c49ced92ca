"""Pictures of signatures. They are decoded by whoever names them, never by the verifier."""

import base64
import io
import math
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Self
from urllib.parse import unquote_to_bytes

from msgspec.structs import replace

from paraph.errors import InputError, missing_extra
from paraph.scan import Place, Scan

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAGE_PIXELS = 80_000_000  # A3 at 600 dpi
MAX_DATA_URL_BYTES = 64 << 20
MAX_TIFF_PAGES = 1000
KEPT_PIXELS = 4_000_000  # A4 at 200 dpi; twelve such scans fit in one request to enroll
KEPT_DPI = 300
KEPT_SIDE = 400  # a stated dpi may be wrong, so it never reduces the longer side below this
MM_PER_INCH = 25.4

_MAGIC = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
_DATA_URL = re.compile(rb"(?:\xef\xbb\xbf)?[\s\"']*data:image/[^,]{1,80};base64,", re.IGNORECASE)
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
    return head.startswith(_MAGIC) or bool(_PDF.match(head) or _DATA_URL.match(head))


def read_scan(path: Path, crop: Crop | None = None, page: int | None = None) -> Scan:
    """`page` counts from 1, and is needed where a PDF or TIFF has several."""
    try:
        from PIL import Image, UnidentifiedImageError
    except ImportError:
        raise missing_extra("scans", "reading an image") from None
    try:
        # Pillow warns of damaged metadata and of large images; we have our own limits.
        # Given a name, it maps a plain TIFF into memory and garbles a rotated one.
        with warnings.catch_warnings(action="ignore"), path.open("rb") as stream:
            return _decode(_open_page(stream, page), crop)
    except InputError as error:
        cause = str(error)
    except Image.DecompressionBombError:
        cause = f"the image is too large; the limit is {MAX_PAGE_PIXELS:,} pixels"
    except UnidentifiedImageError:
        cause = "this is not a PNG, JPEG or TIFF image, or its header is damaged"
    except (OSError, ValueError, SyntaxError, TypeError, EOFError, KeyError) as error:
        cause = getattr(error, "strerror", None) or f"the image is damaged ({error})"
    raise InputError(f"{path}: {cause}")


def read_filled_form(path: Path, blank: Path, crop: Crop | None, page: int | None) -> Scan:
    """Without the print that `blank`, an unsigned copy of the form, shows too."""
    from paraph.formats.blank_form import without_print

    scan = read_scan(path, crop, page)
    try:
        form = read_scan(blank)
    except InputError:  # it may have several pages, as the form has
        form = read_scan(blank, page=page)
    try:
        return without_print(scan, form)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_png(scan: Scan) -> bytes:
    try:
        from PIL import Image
    except ImportError:
        raise missing_extra("scans", "writing an image") from None
    stream = io.BytesIO()
    image = Image.frombytes("L", (scan.width, scan.height), scan.grey)
    image.save(stream, "PNG", dpi=(scan.dpi, scan.dpi) if scan.dpi else None)
    return stream.getvalue()


def _open_page(stream: BinaryIO, page: int | None) -> "Image":
    from PIL import Image

    head = stream.read(4096)
    stream.seek(0)
    if _PDF.match(head):
        from paraph.formats.pdf import open_pdf, render_page

        with open_pdf(stream) as document:
            return render_page(document, _page_index(len(document), page))
    if prefix := _DATA_URL.match(head):
        stream = _data_of_url(stream, prefix.end())
    image = Image.open(stream, formats=("PNG", "JPEG", "TIFF"))
    frames = _tiff_pages(image) if image.format == "TIFF" else [0]
    image.seek(frames[_page_index(len(frames), page)])
    if image.width * image.height > MAX_PAGE_PIXELS:
        raise InputError(
            f"the image is too large: {image.width} x {image.height} pixels, where the limit is "
            f"{MAX_PAGE_PIXELS:,}; scan it at 600 dpi or less"
        )
    return image


def _page_index(count: int, page: int | None) -> int:
    if page is None and count > 1:
        raise InputError(f"the file holds several pages; choose one of the {count} with --page")
    if page is not None and not 1 <= page <= count:
        raise InputError(f"there is no page {page}: the file has {count} page{'s' * (count != 1)}")
    return (page or 1) - 1


def _tiff_pages(image: "Image") -> list[int]:
    """The frames that are not thumbnails."""
    from PIL import ImageSequence

    pages = []
    for index, frame in enumerate(ImageSequence.Iterator(image)):
        if index >= MAX_TIFF_PAGES:
            raise InputError(f"the file has over {MAX_TIFF_PAGES} pages; save the signed one alone")
        if not frame.getexif().get(_SUBFILE_TAG, 0) & 1:
            pages.append(index)
    return pages or [0]


def _data_of_url(stream: BinaryIO, start: int) -> BinaryIO:
    url = stream.read(MAX_DATA_URL_BYTES + 1)
    if len(url) > MAX_DATA_URL_BYTES:
        raise InputError(f"the data URL is over {MAX_DATA_URL_BYTES >> 20} MB")
    return io.BytesIO(base64.b64decode(unquote_to_bytes(url[start:]) + b"=="))


def _decode(image: "Image", crop: Crop | None) -> Scan:
    from PIL import ImageOps
    from PIL.Image import Resampling

    from paraph.formats.shades import colour_planes, with_dark_ink

    dpi_x, dpi_y = _stated_dpi(image)
    if image.getexif().get(_ORIENTATION_TAG) in (5, 6, 7, 8):
        dpi_x, dpi_y = dpi_y, dpi_x
    image.draft("YCbCr", None)
    ImageOps.exif_transpose(image, in_place=True)
    image, coloured = with_dark_ink(image)
    if dpi_x and dpi_y and 1.05 < max(dpi_x / dpi_y, dpi_y / dpi_x) < 2.2:
        # A fax's pixels are not square.
        image = image.resize((image.width, round(image.height * dpi_x / dpi_y)))
    whole = (0, 0, *image.size)
    box = crop.box(image.size, dpi_x) if crop else whole
    region = image.crop(box) if crop else image
    kept = _reduced(region, dpi_x)
    source = None if kept.size == image.size else Place(*box[:2], *region.size)
    dpi = dpi_x and round(dpi_x * kept.width / region.width, 1)
    scan = Scan(kept.width, kept.height, kept.tobytes(), dpi, source)
    if coloured is None or min(scan.colour_size) == 0:
        return scan
    top, bottom = (row * coloured.height / image.height for row in box[1::2])
    halved = coloured.resize(scan.colour_size, Resampling.BOX, (box[0], top, box[2], bottom))
    return replace(scan, colour=colour_planes(halved))


def _stated_dpi(image: "Image") -> tuple[float, float] | tuple[None, None]:
    """Cameras and editors write 1, 72 or 96 when they do not know."""
    across, down = map(float, image.info.get("dpi", (0, 0)))
    is_known = all(97 <= dpi <= 10_000 for dpi in (across, down))
    return (round(across, 1), round(down, 1)) if is_known else (None, None)


def _reduced(image: "Image", dpi: float | None) -> "Image":
    from PIL.Image import Resampling

    for_size = int(math.sqrt(image.width * image.height / KEPT_PIXELS))
    for_dpi = min(int((dpi or 0) / KEPT_DPI + 0.01), max(image.size) // KEPT_SIDE)
    image = image.reduce(max(1, for_size, for_dpi))
    scale = math.sqrt(KEPT_PIXELS / (image.width * image.height))
    if scale >= 1:
        return image
    width, height = (max(1, int(side * scale)) for side in image.size)
    return image.resize((width, height), Resampling.HAMMING)
