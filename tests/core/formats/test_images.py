import base64
import struct
import sys
import zlib

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from paraph.errors import InputError
from paraph.formats.images import KEPT_PIXELS, Crop, is_image, read_scan, write_png
from paraph.messages.admin import MAX_ENROLLED_PIXELS, MAX_REFERENCES
from paraph.scan import Place, Scan

GREY = np.full((60, 90), 255, np.uint8)
GREY[8:16, 8:80] = GREY[8:48, 8:16] = 0
PICTURE = Image.fromarray(GREY)


def pixels(scan):
    return np.frombuffer(scan.grey, np.uint8).reshape(scan.height, scan.width)


def saved(image, path, **options):
    image.save(path, **options)
    return path


def transparent(mode):
    """Black all over, so that only the alpha channel shows the ink."""
    image = Image.new(mode, PICTURE.size)
    image.putalpha(ImageOps.invert(PICTURE))
    return image


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT")


@pytest.mark.parametrize(
    ("name", "image", "options"),
    [
        *(("a.png", PICTURE.convert(mode), {}) for mode in ("L", "1", "P", "RGB")),
        *(("a.png", transparent(mode), {}) for mode in ("LA", "RGBA")),
        ("a.png", PICTURE.point(lambda grey: grey // 255), {"transparency": 1}),
        *((name, Image.fromarray(GREY.astype(np.uint16) * 257), {}) for name in ("a.png", "a.tif")),
        *(("a.JPG", PICTURE.convert(mode), {"quality": 95}) for mode in ("L", "RGB", "CMYK")),
        ("a.tiff", PICTURE.convert("1"), {"compression": "group4"}),
        ("a.tif", PICTURE.convert("RGB"), {"compression": "tiff_lzw"}),
        ("misnamed.jpg", PICTURE, {"format": "PNG"}),
    ],
)
def test_every_format_and_depth_gives_the_same_picture(tmp_path, name, image, options):
    path = saved(image, tmp_path / name, **options)
    assert is_image(path.read_bytes()[:8])
    assert np.abs(pixels(read_scan(path)) - GREY.astype(int)).max() < 12


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize(("orientation", "degrees"), [(3, 180), (6, 90), (8, 270)])
def test_exif_rotation_is_undone_before_the_crop(tmp_path, suffix, orientation, degrees):
    exif = Image.Exif()
    exif[274] = orientation
    path = saved(PICTURE.rotate(degrees, expand=True), tmp_path / f"a.{suffix}", exif=exif)
    assert np.array_equal(pixels(read_scan(path)) > 128, GREY > 128)
    assert np.array_equal(
        pixels(read_scan(path, Crop.parse("4,6,40,20"))) > 128, GREY[6:26, 4:44] > 128
    )


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "pdf"])
def test_colour_is_kept_beside_the_grey_and_cropped_with_it(tmp_path, suffix):
    blue = ImageOps.colorize(PICTURE, (20, 40, 200), "white")
    path = saved(blue, tmp_path / f"a.{suffix}", dpi=(300, 300))
    scan = read_scan(path, Crop.parse("40,0,40,30"))
    blueness = np.frombuffer(scan.colour, np.uint8).reshape(2, 15, 20)[0].astype(int)
    assert blueness[[6, 13], 10] == pytest.approx([210, 128], abs=12)
    assert read_scan(saved(PICTURE.convert("RGB"), path)).colour == b""
    with pytest.raises(InputError, match="does not match its colours"):
        msgspec.structs.replace(scan, colour=b"ab")


def test_a_fax_gets_square_pixels(tmp_path):
    scan = read_scan(saved(PICTURE.convert("1"), tmp_path / "fax.tif", dpi=(200, 100)))
    assert (scan.width, scan.height, scan.dpi) == (90, 120, 200)


def test_a_whole_page_at_600_dpi_is_read_whole_or_cropped_in_any_unit(tmp_path):
    page = Image.new("1", (5000, 7000), 1)
    page.paste(PICTURE.resize((1500, 700), Image.Resampling.NEAREST), (3000, 5600))
    path = saved(page, tmp_path / "page.tif", dpi=(600, 600), compression="group4")
    whole = read_scan(path)
    assert MAX_REFERENCES * len(whole.grey) <= MAX_ENROLLED_PIXELS
    assert (whole.source, round(whole.dpi, -1)) == (Place(0, 0, 5000, 7000), 200)
    crops = ("3000,5600,1500,700", "60%, 80%, 30%, 10%", "127mm,237.07MM,63.5mm,29.63mm")
    (scan,) = {read_scan(path, Crop.parse(crop)) for crop in crops}
    assert (scan.width, scan.height, scan.dpi) == (750, 350, 300)
    assert pixels(scan).min() == 0
    assert scan.on_page(Place(10, 20, 30, 40)) == Place(3020, 5640, 60, 80)


def test_a_photograph_is_reduced(tmp_path):
    scan = read_scan(saved(PICTURE.resize((4032, 3024)), tmp_path / "a.jpg", dpi=(72, 72)))
    assert KEPT_PIXELS / 4 < len(scan.grey) <= KEPT_PIXELS
    assert scan.dpi is None


@pytest.mark.parametrize("side", [9_000, 11_000, 60_000])
def test_an_oversized_image_is_refused_from_its_header(tmp_path, side):
    path = tmp_path / "huge.png"
    path.write_bytes(png_header(side, side))
    with pytest.raises(InputError, match=r"huge\.png: the image is too large"):
        read_scan(path, Crop.parse("0,0,10,10"))


@pytest.mark.parametrize("suffix", ["tif", "pdf"])
def test_one_of_several_pages_must_be_chosen(tmp_path, suffix):
    blank, path = Image.new("L", (120, 150), 255), tmp_path / f"a.{suffix}"
    blank.save(path, save_all=True, append_images=[PICTURE.copy(), blank.copy()], dpi=(300, 300))
    assert is_image(path.read_bytes())
    scan = read_scan(path, page=2)
    assert (scan.dpi, scan.width) == (300, pytest.approx(90, abs=1))
    assert np.mean((pixels(scan)[:60, :90] > 128) == (GREY > 128)) > 0.97
    assert pixels(read_scan(path, page=3)).min() > 250
    with pytest.raises(InputError, match="several pages; choose one of the 3 with --page"):
        read_scan(path)
    with pytest.raises(InputError, match="no page 4: the file has 3 pages"):
        read_scan(path, page=4)


def test_a_vast_pdf_page_is_drawn_smaller(tmp_path):
    scan = read_scan(saved(PICTURE, tmp_path / "poster.pdf", resolution=0.5))
    assert (len(scan.grey) <= KEPT_PIXELS, scan.dpi, pixels(scan).min() < 20) == (True, None, True)


def test_a_damaged_pdf_is_refused_by_name(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7\nand no more")
    with pytest.raises(InputError, match=r"a\.pdf: the PDF is damaged"):
        read_scan(tmp_path / "a.pdf")


@pytest.mark.parametrize("wrapping", ["{}", '"{}"\r\n', "\ufeff {}\n"])
def test_a_data_url_gives_its_picture(tmp_path, wrapping):
    content = saved(transparent("RGBA"), tmp_path / "a.png").read_bytes()
    url = f"data:image/png;base64,{base64.encodebytes(content).decode()}"
    (tmp_path / "a.txt").write_text(wrapping.format(url))
    assert is_image((tmp_path / "a.txt").read_bytes())
    assert np.array_equal(pixels(read_scan(tmp_path / "a.txt")), GREY)


@pytest.mark.parametrize("ground", [(0, 0, 0, 255), (20, 40, 110, 255), (0, 0, 0, 0)])
def test_light_ink_becomes_dark(tmp_path, ground):
    canvas = Image.new("RGBA", (300, 150), ground)
    canvas.paste("white", (40, 70, 260, 73))
    grey = pixels(read_scan(saved(canvas, tmp_path / "a.png")))
    assert (grey[71, 150], grey[20, 150] > 200) == (0, True)


def test_a_slip_on_a_dark_desk_keeps_its_dark_ink(tmp_path):
    desk = Image.new("L", (900, 600), 30)
    desk.paste(230, (200, 180, 700, 420))
    desk.paste(40, (300, 300, 600, 303))
    assert np.array_equal(pixels(read_scan(saved(desk, tmp_path / "a.png"))), desk)


def test_a_scan_of_the_first_release_still_decodes():
    stored = {"type": "scan", "width": 2, "height": 1, "grey": b"ab", "dpi": 300.0}
    decoded = msgspec.msgpack.decode(msgspec.msgpack.encode(stored), type=Scan)
    assert decoded == Scan(2, 1, b"ab", 300)


@pytest.mark.parametrize(
    ("crop", "cause"),
    [
        ("1,2,3", "LEFT,TOP,WIDTH,HEIGHT"),
        ("-1,2,3,4", "LEFT,TOP,WIDTH,HEIGHT"),
        ("1,2,3,4in", "LEFT,TOP,WIDTH,HEIGHT"),
        ("90,0,5,5", "nothing of the 90 x 60"),
        ("0,0,0,5", "nothing of the 90 x 60"),
        ("1mm,2,3,4", "states no dpi"),
    ],
)
def test_a_bad_crop_names_its_cause(tmp_path, crop, cause):
    with pytest.raises(InputError, match=cause):
        read_scan(saved(PICTURE, tmp_path / "a.png"), Crop.parse(crop))


@given(st.sampled_from(["png", "jpg", "tif"]), st.data())
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path_factory, suffix, data):
    path = saved(PICTURE, tmp_path_factory.mktemp("damaged") / f"a.{suffix}")
    content = bytearray(path.read_bytes())
    content[data.draw(st.integers(0, min(200, len(content) - 1)))] = data.draw(st.integers(0, 255))
    path.write_bytes(content[: len(content) - data.draw(st.integers(0, 100))])
    try:
        answer = read_scan(path).width > 0
    except InputError as error:
        answer = str(error).startswith(str(path))
    assert answer


def test_a_written_png_reads_back(tmp_path):
    scan = read_scan(saved(PICTURE, tmp_path / "a.tif", dpi=(300, 300)))
    (tmp_path / "b.png").write_bytes(write_png(scan))
    assert read_scan(tmp_path / "b.png") == scan


def test_without_pillow_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(InputError, match="'scans' extra"):
        read_scan(tmp_path / "a.png")
