import pytest

from paraph_drivers.axes import axes_of_matrix, upright_samples, upright_surface
from paraph_drivers.samples import Pen, Sample, Surface

PANEL = Surface(400, 200)


@pytest.mark.parametrize(
    "matrix",
    [
        "1 0 0 0 1 0",
        "0 -1 1 1 0 0",
        "-1 0 1 0 -1 1",
        "0 1 0 -1 0 1",
        "-1 0 1 0 1 0",
        "1 0 0 0 -1 1",
        "0 1 0 1 0 0",
        "0 -1 1 -1 0 1",
    ],
)
def test_a_sample_lands_where_libinput_would_put_it(matrix):
    a, b, c, d, e, f = map(float, matrix.split())
    axes = axes_of_matrix(matrix)
    [sample] = upright_samples([Sample(0, Pen.INK, 0.1 * 400, 0.3 * 200)], PANEL, axes)
    width, height, *_ = upright_surface(PANEL, axes)
    expected = (a * 0.1 + b * 0.3 + c, d * 0.1 + e * 0.3 + f)
    assert (sample.x / width, sample.y / height) == pytest.approx(expected)


def test_the_scale_and_shear_of_a_measured_matrix_are_left_out():
    assert axes_of_matrix("0.02 1.11 -0.06 -1.09 0.01 1.04") == "up-right"


@pytest.mark.parametrize("matrix", ["", "1 0 0", "a b c d e f", "0 0 0 0 0 0", "nan " * 6])
def test_a_matrix_that_makes_no_sense_changes_nothing(matrix):
    assert axes_of_matrix(matrix) == "right-down"
