"""Parts of an HTML page that needs no other file and runs no script. All text is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape

from paraph.formats.data_url import picture_url
from paraph.scan import Specimen

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 sans-serif; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 0.3rem 1rem 0.3rem 0; border-top: 1px solid #ddd; text-align: start; }
td + td, pre { overflow-wrap: anywhere; white-space: pre-wrap; }
img { width: 16rem; height: 8rem; margin: 0.2rem; border: 1px solid #ddd; object-fit: contain; }
svg { width: 100%; border-left: 1px solid #999; border-bottom: 1px solid #999; }
polyline { fill: none; stroke: #bbb; }
polyline.own { stroke: #1b2f7a; stroke-width: 2; }
</style>
"""


def page(title: str, *parts: str) -> str:
    return "\n".join([f"{_HEAD}<title>{escape(title)}</title><h1>{escape(title)}</h1>", *parts, ""])


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}><bdi>{escape(cell)}</bdi></{tag}>" for cell in cells)

    body = "\n".join(line("td", row) for row in rows)
    return body and f"<table>{line('th', header) if header else ''}\n{body}</table>"


def pictures(specimens: Iterable[Specimen | str]) -> str:
    """A string is a picture in SVG."""
    return "".join(f'<img alt="A signature" src="{picture_url(each)}">' for each in specimens)
