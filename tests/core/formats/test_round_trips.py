import json
import re
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from paraph.errors import InputError
from paraph.formats import encode_signature, read_signature, read_specimen, write_signature
from paraph.formats.svg import to_svg
from paraph.signature import MAX_SAMPLES, Point, Signature
from paraph_tools.synthetic import Writer
from tests.core.formats.strategies import assert_same_ink, damaged, signatures

PEN_FORMATS = ["paraph", "iso", "inkml", "signature-pad", "csv"]
SMALL = Signature.from_strokes([stroke[:7] for stroke in Writer(0).genuine().strokes()], "a", 9)


@pytest.mark.parametrize("name", PEN_FORMATS)
@given(signature=signatures())
def test_a_signature_reads_back_as_it_was_written(read, name, signature):
    after = read(encode_signature(signature, name), ".dat")
    if name == "iso":  # its scale word cannot state more than 65.5 units a millimetre
        assert_same_ink(after, signature, 1e-3, step=(signature.units_per_mm or 0) / 65)
    else:
        assert_same_ink(after, signature)
    assert after.units_per_mm == signature.units_per_mm
    assert after.pad == (None if name == "csv" else signature.pad)


@given(signatures())
def test_our_json_keeps_everything(read, signature):
    hovering = replace(signature, down=(*[False] * (len(signature.x) - 1), True))
    assert read(encode_signature(hovering), ".json") == hovering


@pytest.mark.parametrize("name", PEN_FORMATS)
@settings(max_examples=250)
@given(data=st.data())
def test_a_damaged_file_gives_a_signature_or_a_message(read, name, data):
    with suppress(InputError):
        assert any(read(data.draw(damaged(encode_signature(SMALL, name))), ".dat").down)


@pytest.mark.parametrize("name", ["paraph", "iso", "inkml", "signature-pad"])
def test_a_file_cut_anywhere_is_refused(read, name):
    content = encode_signature(SMALL, name).rstrip(b"\n")
    for size in range(0, len(content), 3):
        with pytest.raises(InputError):
            read(content[:size], ".dat")


@pytest.mark.parametrize("name", PEN_FORMATS)
def test_the_longest_signature_fits_every_format(read, name):
    points = [Point(i / 240, i / 3, i % 977 / 7, i % 100 / 101) for i in range(MAX_SAMPLES)]
    after = read(encode_signature(Signature.from_strokes([points]), name), ".dat")
    assert len(after.x) == MAX_SAMPLES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        ("x,y\n1,2".encode("utf-16"), "UTF-8"),
        (b"PK\x03\x04\0\0", "workbook as CSV"),
        (b"Dear Sir,\nhello", "no format that Paraph reads"),
        (b"1 2 3\n" * 3_000_000, "too large"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b'{"x": [1]}', "neither Paraph's"),
        (b'{"format": "paraph-signature", "version": 2}', "version 2"),
        (b"<svg/>", "does not read it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_signature_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=rf"file\.dat: .*{cause}"):
        read(content, ".dat")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"presure": [0.5]}, "unknown field `presure`"),
        ({"x": [1]}, "but 1 x values"),
        ({"x": [None]}, r"x\[0\]"),
        ({"pressure": [2] * len(SMALL.x)}, "between 0 and 1"),
        ({"down": [0] * len(SMALL.x)}, "no pen-down"),
    ],
)
def test_our_json_names_what_is_wrong(read, change, cause):
    with pytest.raises(InputError, match=cause):
        read(json.dumps(json.loads(encode_signature(SMALL)) | change), ".json")


def test_a_written_file_is_private_and_never_replaces_another(tmp_path):
    path = tmp_path / "a.JSON"
    write_signature(path, SMALL)
    with pytest.raises(InputError, match="exists already"):
        write_signature(path, Writer(1).genuine())
    assert read_signature(path) == SMALL
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_folder_or_a_missing_file_is_bad_input(tmp_path):
    for path in (tmp_path, tmp_path / "none"):
        with pytest.raises(InputError, match=str(path)):
            read_specimen(path)


def test_a_picture_is_upright_and_does_not_tell_the_speed():
    def slope(shares):
        return Signature.from_strokes([[Point(i, 80 * s, 60 * s) for i, s in enumerate(shares)]])

    even, hurried = to_svg(slope([0, 0.25, 0.5, 0.75, 1])), to_svg(slope([0, 0.01, 0.9, 1]))
    assert even == hurried
    drawing = ElementTree.fromstring(even)
    assert drawing.get("viewBox") == "0 0 1000 760"
    assert re.match(r"M20 740l3 -2 ", drawing[0].get("d"))


def test_a_png_has_ink_where_the_pen_went(tmp_path):
    write_signature(tmp_path / "a.png", Signature.from_strokes([[Point(0, 0, 0), Point(1, 8, 6)]]))
    scan = read_specimen(tmp_path / "a.png")
    assert (scan.width, scan.height) == (1000, 760)
    assert (scan.grey[740 * 1000 + 20], scan.grey[20 * 1000 + 20]) == (0, 255)
    with pytest.raises(InputError, match="is an image"):
        read_signature(tmp_path / "a.png")


@given(signatures())
def test_any_signature_has_a_picture_of_bounded_size(signature):
    assert len(ElementTree.fromstring(to_svg(signature))[0].get("d")) < 200_000
