"""A still picture of a signature as SVG. It holds no time and no pressure."""

from itertools import pairwise

from paraph.formats.outline import PEN_WIDTH, outline
from paraph.signature import Signature


def to_svg(signature: Signature) -> str:
    width, height, strokes = outline(signature)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width / 2:g}" height="{height / 2:g}">'
        f'<path fill="none" stroke="#000" stroke-width="{PEN_WIDTH}" stroke-linecap="round" '
        f'stroke-linejoin="round" d="{"".join(map(_path, strokes))}"/></svg>\n'
    )


def encode(signature: Signature) -> bytes:
    return to_svg(signature).encode()


def _path(stroke: list[tuple[int, int]]) -> str:
    steps = " ".join(f"{x - x0} {y - y0}" for (x0, y0), (x, y) in pairwise(stroke))
    return f"M{stroke[0][0]} {stroke[0][1]}l{steps}"
