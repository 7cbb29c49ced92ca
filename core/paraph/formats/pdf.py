"""A page of a PDF as a picture, with its annotations and filled fields."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO

from PIL.Image import Image

from paraph.errors import InputError, importing_extra

with importing_extra("scans", "reading a PDF"):
    import pypdfium2 as pdfium

DPI = 300
POINTS_PER_INCH = 72
MAX_PIXELS = 18_000_000  # A3

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in threads


@contextmanager
def open_pdf(stream: BinaryIO) -> Iterator[pdfium.PdfDocument]:
    try:
        with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(stream)) as document:
            document.init_forms()
            yield document
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError("the PDF needs a password; save a copy without one") from None
        raise InputError(f"the PDF is damaged ({error})") from None


def render_page(document: pdfium.PdfDocument, index: int) -> Image:
    page = document[index]
    scale, most = DPI / POINTS_PER_INCH, math.sqrt(MAX_PIXELS / math.prod(page.get_size()))
    image: Image = page.render(min(scale, most), rev_byteorder=True).to_pil().copy()
    # A larger page is mostly a picture that was placed at one pixel to the point.
    if scale <= most:
        image.info["dpi"] = (DPI, DPI)
    return image
