from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from paraph.errors import InputError
from paraph.outcome import Outcome
from paraph.signature import Point, Signature
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.papers.kholmatov import features
from paraph_verifier.matching.papers.kholmatov.method import CHOICES, FEATURES
from paraph_verifier.matching.registry import load_method

ADA = Writer(2)
REFERENCES = [ADA.genuine(n) for n in range(8)]
CORNER = np.array([[0.0, 1, 2, 3, 4, 4, 4, 4, 4], [5, 5, 5, 5, 5, 6, 7, 8, 9]])


def decision(method, references, probe):
    matcher = Matcher(method)
    return matcher.decide(matcher.prepare(references, Signature), probe)


def test_differences_and_offsets():
    assert features.differences(CORNER).tolist() == [[1] * 4 + [0] * 4, [0] * 4 + [1] * 4]
    assert features.offsets(CORNER)[:, [0, -1]].tolist() == [[0, 4], [0, 4]]


def test_curvature_is_the_angle_between_the_lines_to_the_second_neighbours():
    assert np.degrees(features.curvature(CORNER)) == pytest.approx([0, 0, 0, 45, 90, 45, 0, 0, 0])


def test_critical_points_lie_at_the_corner_however_long_the_pen_rests():
    found = features.critical_points(CORNER)
    assert found.T.tolist() == [[0, 5], [3, 5], [4, 5], [4, 6], [4, 7], [4, 9]]
    assert features.critical_points(CORNER.repeat(3, axis=1)).tolist() == found.tolist()


@pytest.mark.parametrize("options", list(product(*CHOICES)), ids=":".join)
def test_every_variant_ships_and_rejects_forgers_near_and_far(options):
    name = ":".join(["kholmatov", *options])
    waves = [Point(n / 100, n + 40 * np.cos(n / 3), 60 * np.sin(n / 2)) for n in range(1500)]
    genuine, forged, far = (
        decision(name, REFERENCES, probe)
        for probe in (ADA.genuine(9), ADA.forgery(0), Signature.from_strokes([waves]))
    )
    assert genuine.score > forged.score
    assert far.outcome is Outcome.REJECT


@pytest.mark.parametrize("kind", FEATURES)
def test_the_score_is_the_same_on_a_pad_of_another_resolution(kind):
    def finer(signature):
        x, y = (tuple(8 * value + 1000 for value in axis) for axis in (signature.x, signature.y))
        return replace(signature, x=x, y=y, units_per_mm=None)

    name, probe = f"kholmatov:{kind}", ADA.genuine(9)
    expected = pytest.approx(decision(name, REFERENCES, probe).score, abs=1e-3)
    assert decision(name, REFERENCES, finer(probe)).score == expected
    assert decision(name, [finer(each) for each in REFERENCES], finer(probe)).score == expected


def test_options_come_in_any_order_and_default_to_the_thesis_best():
    assert load_method("kholmatov").name == "kholmatov:differences:normalised:linear"
    assert load_method("Kholmatov:SVM:offsets").name == "kholmatov:offsets:normalised:svm"


@pytest.mark.parametrize("name", ["kholmatov:tree", "kholmatov:svm:bayes", "kholmatov:"])
def test_unknown_or_clashing_options_are_refused_with_the_choices(name):
    with pytest.raises(InputError, match="linear, bayes, svm"):
        load_method(name)
