"""Pages that are turned, skewed, photographed or in colour, and blank forms."""

import cv2
import msgspec
import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont

from paraph.errors import InputError
from paraph.formats.images import read_filled_form, read_scan
from paraph.scan import Scan
from paraph_tools.simulated.scan_faults import pixels_of
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.scans.cleaning import signature_place
from tests.commands import paraph
from tests.verifier.scans.paper import FONTS, OWNER, edges, filled, form, saved, signed


@pytest.fixture(scope="module")
def decide():
    matcher = Matcher()
    references = matcher.prepare([signed(OWNER, number) for number in range(5)], Scan)
    return lambda probe: matcher.decide(references, probe)


def scan_of(picture, folder, name="page", dpi=(300, 300)):
    picture.save(folder / f"{name}.jpg", quality=90, dpi=dpi)
    return read_scan(folder / f"{name}.jpg")


def turned(picture, degrees, ground="white"):
    return picture.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=ground)


@pytest.mark.parametrize(
    ("layout", "degrees"),
    [
        ("us-cheque", 90),
        ("indian-cheque", 180),
        ("a4", 270),
        ("slip", 8),
        ("indian-cheque", -10),
        ("us-cheque", 155),
    ],
)
def test_a_page_is_read_at_any_angle(tmp_path, decide, layout, degrees):
    picture, place = filled(layout, OWNER, 5)
    scan = scan_of(turned(picture, degrees), tmp_path)
    assert decide(scan).outcome == "accept"
    frame = Image.new("L", picture.size)
    frame.paste(255, tuple(edges(place)))
    assert edges(signature_place(scan)) == pytest.approx(
        turned(frame, degrees, 0).getbbox(), abs=50
    )
    assert decide(scan_of(turned(filled(layout, 2).picture, degrees), tmp_path)).outcome == "reject"


def test_only_the_print_says_which_way_is_up(tmp_path, decide):
    """If the references had a say, a page would be four tries."""
    picture, place = filled("slip", OWNER, 5)
    box, upside_down = tuple(edges(place)), form("slip").picture.copy()
    ink = Image.fromarray(pixels_of(signed(OWNER, 5))).convert("RGB").rotate(180)
    upside_down.paste(
        ImageChops.multiply(upside_down.crop(box), ink.resize(picture.crop(box).size)), box
    )
    assert decide(scan_of(upside_down, tmp_path)).outcome == "reject"


def test_a_photograph_of_a_cheque_on_a_desk_is_flattened(tmp_path, decide):
    cheque = np.asarray(filled("us-cheque", OWNER, 5).picture)
    height, width, _ = cheque.shape
    flat = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    seen = np.float32([(420, 380), (1950, 250), (2200, 1050), (260, 1230)])
    view = cv2.getPerspectiveTransform(flat, seen)
    photograph = cv2.warpPerspective(cheque, view, (2400, 1500), borderValue=(90, 60, 40))
    assert decide(scan_of(Image.fromarray(photograph), tmp_path, dpi=(72, 72))).outcome == "accept"


def test_colour_parts_a_blue_pen_from_a_red_stamp_that_is_as_dark(tmp_path, decide):
    paper = form("slip").picture.copy()
    field = form("slip").fields[-1]
    left, top = round(field.x * 11.8), round(field.y * 11.8) - 300
    stamp = Image.new("RGB", (640, 300), "white")
    face = ImageFont.truetype(FONTS[0], 52)
    ImageDraw.Draw(stamp).text(
        (40, 30), "Counter seven\nreceived with\nthanks, March", (190, 25, 35), face
    )
    pen = Image.fromarray(pixels_of(signed(OWNER, 5))).convert("L")
    pen.thumbnail(stamp.size)
    ink = Image.new("RGB", stamp.size, "white")
    ink.paste((50, 65, 190), (0, 0), ImageChops.invert(pen))
    both = ImageChops.multiply(ink, turned(stamp, 10).resize(stamp.size))
    paper.paste(
        ImageChops.multiply(paper.crop((left, top, left + 640, top + 300)), both), (left, top)
    )
    scan = scan_of(paper, tmp_path)
    in_colour, in_grey = decide(scan), decide(msgspec.structs.replace(scan, colour=b""))
    assert in_colour.outcome == "accept"
    assert in_colour.comparison.measures[:, 0].mean() < in_grey.comparison.measures[:, 0].mean()


def with_facsimile(picture):
    """Print that no network can tell from a pen: another's signature, in the owner's field."""
    layer, field = Image.new("RGB", picture.size, "white"), form("slip").fields[-1]
    ink = Image.fromarray(120 + pixels_of(signed(4, 0)) * (135 / 255)).convert("RGB")
    layer.paste(ink, (round(field.x * 11.8), round(field.y * 11.8) - ink.height))
    return ImageChops.multiply(picture, layer)


def test_what_the_blank_form_shows_is_no_evidence(tmp_path, decide):
    scan_of(turned(with_facsimile(form("slip").picture), 1), tmp_path, "blank")
    scan_of(form("us-cheque").picture, tmp_path, "other")

    def read(writer, blank="blank"):
        scan_of(with_facsimile(filled("slip", writer, 5).picture), tmp_path)
        return read_filled_form(tmp_path / "page.jpg", tmp_path / f"{blank}.jpg", None, None)

    assert [decide(read(writer)).outcome for writer in (OWNER, 2)] == ["accept", "reject"]
    with pytest.raises(InputError, match="unsigned"):
        decide(read(None))
    with pytest.raises(InputError, match=r"page\.jpg: the page is not the form that --blank shows"):
        read(OWNER, "other")


def test_compare_takes_a_blank_form_and_references_from_other_paper(tmp_path):
    references = [saved(tmp_path, f"card-{number}", signed(OWNER, number)) for number in range(5)]
    scan_of(with_facsimile(form("slip").picture), tmp_path, "blank")
    scan_of(with_facsimile(filled("slip", OWNER, 5).picture), tmp_path)
    done = [
        paraph("compare", *references, tmp_path / "page.jpg", "--blank", blank)
        for blank in (tmp_path / "blank.jpg", references[0], tmp_path / "none.png")
    ]
    assert [each.returncode for each in done] == [0, 2, 2]
    assert "not the form that --blank shows" in done[1].stderr
    assert "none.png: No such file" in done[2].stderr
