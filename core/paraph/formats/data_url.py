"""Still pictures for a web page. They hold no timing and no pressure."""

import base64

from paraph.formats.images import write_png
from paraph.formats.svg import to_svg
from paraph.scan import Scan, Specimen


def picture_url(specimen: Specimen | str) -> str:
    """A string is a picture in SVG already."""
    if isinstance(specimen, Scan):
        kind, content = "png", write_png(specimen)
    else:
        kind, content = (
            "svg+xml",
            (specimen if isinstance(specimen, str) else to_svg(specimen)).encode(),
        )
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
