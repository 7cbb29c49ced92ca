"""A still picture of a signature as PNG: black ink on white."""

from io import BytesIO

from paraph.errors import missing_extra
from paraph.formats.outline import PEN_WIDTH, outline
from paraph.signature import Signature

OVERSAMPLING = 3  # Pillow's lines have hard edges; drawing large and shrinking softens them


def encode(signature: Signature) -> bytes:
    try:
        from PIL import Image, ImageDraw
    except ImportError:
        raise missing_extra("scans", "writing PNG") from None
    width, height, strokes = outline(signature)
    image = Image.new("L", (width * OVERSAMPLING, height * OVERSAMPLING), "white")
    pen = ImageDraw.Draw(image)
    for stroke in strokes:
        points = [(x * OVERSAMPLING, y * OVERSAMPLING) for x, y in stroke]
        pen.line(points, "black", PEN_WIDTH * OVERSAMPLING)
        for point in points:
            pen.circle(point, PEN_WIDTH * OVERSAMPLING / 2 - 0.5, "black")
    file = BytesIO()
    image.reduce(OVERSAMPLING).save(file, "PNG")
    return file.getvalue()
