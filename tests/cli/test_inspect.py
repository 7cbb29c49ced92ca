import json

import pytest
from msgspec.structs import replace

from paraph.formats import write_signature
from paraph.signature import Point, Signature
from tests.commands import paraph

CORNER = Signature.from_strokes(
    [
        [Point(i / 100, 0, 400 - 20 * i, 0.25) for i in range(21)],
        [Point(0.5 + i / 100, 40 * i, 0, 0.75) for i in range(21)],
    ],
    units_per_mm=20,
)


def inspect(*arguments):
    done = paraph("inspect", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_signature_is_described(tmp_path):
    write_signature(tmp_path / "a.inkml", CORNER)
    assert inspect(tmp_path / "a.inkml") == {
        **{"format": "inkml", "device": None, "strokes": 2, "samples": 42, "duration_s": 0.7},
        **{"rate_hz": 100, "width": 800, "height": 400, "units_per_mm": 20},
        **{"pressure": [0.25, 0.75], "place": None, "notes": []},
    }


def test_the_text_has_the_ink_upright_and_no_control_codes(tmp_path):
    write_signature(tmp_path / "a.json", replace(CORNER, pad="\x1b[2Jpad"))
    text = paraph("inspect", tmp_path / "a.json", "--draw").stdout
    assert "(40.0 x 20.0 mm)" in text
    assert "\x1b" not in text
    *_, above, bottom = text.splitlines()
    assert (above, bottom[:3]) == ("⡇", "⣇⣀⣀")


def test_an_image_has_a_size_but_no_strokes(tmp_path):
    write_signature(tmp_path / "a.png", CORNER)
    found = inspect(tmp_path / "a.png", "--crop", "0,0,50%,100")
    assert (found["format"], found["width"], found["height"]) == ("image", 500, 100)
    assert found["strokes"] is None


@pytest.mark.parametrize(
    ("name", "strokes", "samples"),
    [
        ("samples/wacom-reference.inkml", 13, 623),
        ("samples/signature-pad-face.json", 3, 18),
        ("recordings/epadlink-epad-scribble.inkml", 2, 281),
        ("recordings/epadlink-epad-scribble.json", 2, 281),
        ("recordings/wacom-intuos4-6x9-hover.evemu", 0, 0),
    ],
)
def test_other_programs_files_and_whole_recordings_are_counted(shared, name, strokes, samples):
    found = inspect(shared / name)
    assert (found["strokes"], found["samples"]) == (strokes, samples)
    assert any("not verified" in note for note in found["notes"]) == ("reference" in name)


def test_one_point_is_described_as_unverifiable(tmp_path):
    (tmp_path / "a.txt").write_text("1\n5 5 0 0\n")
    assert inspect(tmp_path / "a.txt")["notes"]


def test_a_table_asks_for_the_options_that_it_needs(tmp_path):
    (tmp_path / "a.csv").write_text("X;Y;Time\n1,5;2;0\n2,5;3;10\n")
    done = paraph("inspect", tmp_path / "a.csv")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--time-unit" in done.stderr
    found = inspect(tmp_path / "a.csv", "--time-unit", "ms", "--y-axis", "down")
    assert (found["width"], found["duration_s"]) == (1, 0.01)
