import math
import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph_verifier.matching import dtw
from paraph_verifier.matching.papers.kholmatov.dissimilarity import dissimilarity

lengths = st.integers(1, 70) | st.sampled_from([15, 16, 17, 32, 33])
CLOSE = {"rel": 2e-4, "abs": 1e-3}  # on an Atom the points have 16 bits
penalties = st.sampled_from([0.0, 0.25, 3.0])


@st.composite
def sequences(draw, most=4):
    """Whole numbers bring ties and repeated points."""
    chance = np.random.default_rng(draw(st.integers(0, 2**32)))
    channels, coarse = draw(st.integers(1, 17)), draw(st.booleans())
    drawn = [
        chance.normal(size=(channels, n))
        for n in draw(st.lists(lengths, min_size=2, max_size=most))
    ]
    return [(each.round() if coarse else each).astype(np.float32) for each in drawn]


def cell_costs(a, b):
    return ((a[:, :, None].astype(float) - b[:, None]) ** 2).sum(axis=0)


def plain_dtw(costs, penalty):
    total = {(-1, -1): 0.0}
    for i, row in enumerate(costs.tolist()):
        for j, cost in enumerate(row):
            aside = min(total.get((i - 1, j), math.inf), total.get((i, j - 1), math.inf))
            total[i, j] = cost + min(total.get((i - 1, j - 1), math.inf), aside + penalty)
    return total[i, j]


def cost_along(path, costs, penalty):
    steps = np.diff(path, axis=0)
    assert path[0].tolist() == [0, 0]
    assert (path[-1] + 1).tolist() == list(costs.shape)
    assert {tuple(step) for step in steps.tolist()} <= {(0, 1), (1, 0), (1, 1)}
    return costs[path[:, 0], path[:, 1]].sum() + penalty * (steps.sum(axis=1) == 1).sum()


@given(sequences(), penalties)
def test_distances_follow_the_recurrence(drawn, penalty):
    probe, *references = drawn
    expected = [plain_dtw(cell_costs(probe, each), penalty) for each in references]
    assert dtw.distances(probe, dtw.Bank(references), penalty) == pytest.approx(expected, **CLOSE)


@given(sequences(), penalties)
def test_distances_agree_with_dtaidistance(drawn, penalty):
    from dtaidistance import dtw_ndim  # it has no wheel for Arm

    probe, *references = (np.ascontiguousarray(each.T, float) for each in drawn)
    # It squares its penalty, and returns a root.
    expected = [
        dtw_ndim.distance(probe, each, penalty=penalty**0.5, use_c=True) ** 2 for each in references
    ]
    found = dtw.distances(drawn[0], dtw.Bank(drawn[1:]), penalty)
    assert found == pytest.approx(expected, **CLOSE)


@given(sequences(), penalties, st.sampled_from([1, 3000, dtw.MOST_CELLS]))
def test_paths_cost_their_distance_however_little_memory_they_get(drawn, penalty, cells):
    probe, *references = drawn
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dtw, "MOST_CELLS", cells)
        totals, paths = dtw.align(probe, dtw.Bank(references), penalty)
    for reference, total, path in zip(references, totals, paths, strict=True):
        costs = cell_costs(probe, reference)
        assert total == pytest.approx(plain_dtw(costs, penalty), **CLOSE)
        assert cost_along(path, costs, penalty) == pytest.approx(total, **CLOSE)


@pytest.mark.parametrize("seed", range(4))
def test_a_path_is_found_however_far_it_runs_along_one_row_or_column(seed, monkeypatch):
    chance = np.random.default_rng(seed)
    points = chance.normal(size=(3, 150)).astype(np.float32)
    probe, reference = (
        points.repeat(chance.choice([1, 2, 300], 150, p=[0.7, 0.27, 0.03]), axis=1)
        for _ in range(2)
    )
    reference += chance.normal(scale=0.05, size=reference.shape)
    monkeypatch.setattr(dtw, "MOST_CELLS", 1)
    (total,), (path,) = dtw.align(probe, dtw.Bank([reference]), 0.1)
    assert total == dtw.distances(probe, dtw.Bank([reference]), 0.1)[0]
    assert cost_along(path, cell_costs(probe, reference), 0.1) == pytest.approx(total, **CLOSE)


@given(sequences(most=2), penalties)
def test_a_given_cost_matrix_is_aligned_alike(drawn, penalty):
    costs = cell_costs(*drawn)
    total, path = dtw.align_costs(costs, penalty)
    assert total == pytest.approx(plain_dtw(costs, penalty), **CLOSE)
    assert cost_along(path, costs, penalty) == pytest.approx(total, **CLOSE)


@given(sequences(), st.sampled_from([np.nan, np.inf]))
def test_values_that_are_not_finite_keep_paths_in_bounds_and_spare_other_references(drawn, bad):
    probe, first, *others = drawn
    first[0, -1] = bad
    totals, paths = dtw.align(probe, dtw.Bank([first, *others]), 0.5)
    cost_along(paths[0], np.zeros((probe.shape[1], first.shape[1])), 0)
    assert not np.isfinite(totals[0])
    assert totals[1:] == pytest.approx(
        [plain_dtw(cell_costs(probe, b), 0.5) for b in others], **CLOSE
    )


@pytest.mark.parametrize(
    ("probe", "reference"), [((2, 5), (3, 5)), ((2, 0), (2, 5)), ((2, 5), (2, 0))]
)
def test_shapes_that_do_not_fit_are_refused(probe, reference):
    with pytest.raises(ValueError, match="points"):
        dtw.distances(np.zeros(probe), dtw.Bank([np.zeros(reference)]), 0)


@given(sequences(most=2), st.floats(0, 3), st.floats(0, 2))
def test_the_thesis_dissimilarity_follows_equations_2_1_and_2_2(drawn, gap_cost, dead_zone):
    first, second = (each.astype(float) for each in drawn)
    above = [j * gap_cost for j in range(second.shape[1] + 1)]
    for i, a in enumerate(first.T.tolist(), 1):
        row = [i * gap_cost]
        for j, b in enumerate(second.T.tolist(), 1):
            dist = 0 if math.dist(a, b) < dead_zone else math.dist(a, b) - dead_zone
            row.append(min(above[j] + gap_cost, row[j - 1] + gap_cost, above[j - 1] + dist))
        above = row
    assert dissimilarity(first, second, gap_cost, dead_zone) == pytest.approx(above[-1])


def run_python(code, **environment):
    command = [
        sys.executable,
        "-c",
        f"import numpy as np\nfrom {dtw.__package__} import dtw\n{code}",
    ]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_path_of_the_longest_signatures_needs_little_memory():
    grown_kb = run_python(
        "from resource import getrusage\n"
        "long = np.random.default_rng(0).random((2, 13000), np.float32)\n"
        "dtw.align(long[:, :50], dtw.Bank([long[:, :50]]), 0.1)\n"
        "before = getrusage(0).ru_maxrss\n"
        "total, (path,) = dtw.align(long, dtw.Bank([long]), 0.1)\n"
        "assert total < 0.01 and len(path) == 13000\n"
        "print(getrusage(0).ru_maxrss - before)"
    )
    assert int(grown_kb) < 30_000  # the whole matrix would take 676 MB


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are kinds of x86")
@pytest.mark.parametrize(("processor", "lanes"), [("generic", 4), ("haswell", 8)])
def test_the_kernel_is_right_with_narrower_vectors(processor, lanes):
    environment = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": ""}
    assert int(run_python("print(dtw.LANES)", **environment)) == lanes
    chosen = "distances_follow or paths_cost or however_far or not_finite"
    arguments = [__file__, "-k", chosen, "-p", "no:cacheprovider"]
    run_python(f"import pytest; raise SystemExit(pytest.main({arguments}))", **environment)
