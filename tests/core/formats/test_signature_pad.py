import json

import pytest

from paraph.errors import InputError
from paraph.formats import encode_signature, read_signature
from paraph_tools.synthetic import Writer
from tests.core.formats.strategies import lengths

POINTS = [
    {"x": 10.5, "y": 20, "time": 1_700_000_000_000, "pressure": 0.5},
    {"x": 11, "y": 30, "time": 1_700_000_000_016, "pressure": 0.5},
]


def test_the_projects_own_face_has_three_strokes_and_no_pressure(shared):
    signature = read_signature(shared / "samples/signature-pad-face.json")
    assert (lengths(signature), signature.pressure) == ([1, 1, 16], None)


@pytest.mark.parametrize("strokes", [[{"points": POINTS}], [POINTS], [{"points": []}, POINTS]])
def test_y_is_turned_up_and_a_mouses_steady_pressure_is_none(read, strokes):
    signature = read(json.dumps(strokes), ".json")
    assert signature.strokes() == [[(0, 10.5, -20, None), (0.016, 11, -30, None)]]


def test_what_is_written_has_every_style_and_fits_a_canvas():
    groups = json.loads(encode_signature(Writer(0).genuine(), "signature-pad"))
    styles = "penColor dotSize minWidth maxWidth velocityFilterWeight compositeOperation points"
    assert set(groups[-1]) == set(styles.split())
    assert all(0 < p["x"] < 600 and 0 < p["y"] < 600 for g in groups for p in g["points"])


@pytest.mark.parametrize(
    ("strokes", "cause"),
    [
        ([], "no pen-down"),
        ([{"points": [{"x": 1, "y": 2}]}], "field `time`"),
        ([{"lx": 1, "ly": 2}], "not signature_pad's"),
        ([{"points": POINTS, "compositeOperation": "destination-out"}], "eraser"),
    ],
)
def test_other_lists_are_refused(read, strokes, cause):
    with pytest.raises(InputError, match=cause):
        read(json.dumps(strokes), ".json")
