from itertools import product

import numpy as np
import pytest

from paraph.errors import InputError
from paraph.signature import Point, Signature
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.papers.qiao import context, crf
from paraph_verifier.matching.papers.qiao.durations import Durations, breaking_points
from paraph_verifier.matching.papers.qiao.graph import graph_of
from paraph_verifier.matching.papers.qiao.method import Qiao
from paraph_verifier.matching.papers.qiao.recovery import Tracing, recover
from paraph_verifier.matching.papers.qiao.registration import Online, clusters, register
from paraph_verifier.matching.papers.qiao.sequence import Strokes, normalised_positions
from paraph_verifier.matching.scans.cleaning import clean_drawing
from paraph_verifier.matching.scans.rendering import render
from paraph_verifier.matching.trajectory import ink_of

STEPS = np.linspace(0, 1, 120)
LOOPS = 300 * STEPS + 40 * np.exp(6j * np.pi * STEPS)
BAR = 20 + 25j + 260 * STEPS + 12j * np.sin(3 * STEPS)
STEM = 350 + 90j * np.sin(np.pi * STEPS) + 40 * np.maximum(0, STEPS - 0.85) / 0.15


def written(*strokes, slant=0.0):
    clock = iter(np.arange(10_000) / 100)
    return Signature.from_strokes(
        [Point(next(clock), z.real + slant * z.imag, z.imag) for z in stroke] for stroke in strokes
    )


def track(strokes):
    return normalised_positions(strokes.sampled(100)[0].points)


def graph_of_drawing(signature):
    return graph_of(clean_drawing(render(signature)))


@pytest.mark.parametrize(
    "strokes",
    [(LOOPS,), (LOOPS[::-1],), (LOOPS, BAR), (BAR[::-1], LOOPS), (LOOPS, STEM)],
    ids=["loops", "backwards", "crossed last", "crossed first", "traced twice"],
)
def test_the_writing_order_of_the_references_is_recovered(strokes):
    fields = register([Online.of(written(*strokes, slant=s)) for s in (-0.1, 0, 0.2)]).fields
    probe = written(*strokes, slant=0.1)
    recovery = recover(fields, graph_of_drawing(probe))
    assert recovery.untraced < 0.03
    assert np.abs(track(recovery.strokes) - track(Strokes.of_pen(ink_of(probe)))).mean() < 0.15


def test_each_way_of_signing_gets_a_field_and_the_likeliest_is_used():
    ways = [(LOOPS, BAR), (STEM[::-1], LOOPS[::-1])]
    registration = register([Online.of(written(*way, slant=s)) for way in ways for s in (0, 0.15)])
    assert len(registration.fields) == 2
    for probe in (written(*way, slant=0.07) for way in ways):
        recovered = recover(registration.fields, graph_of_drawing(probe)).strokes
        assert np.abs(track(recovered) - track(Strokes.of_pen(ink_of(probe)))).mean() < 0.15


def test_every_pair_in_a_cluster_is_close():
    chain = np.array([[0, 0.1, 0.9], [0.1, 0, 0.2], [0.9, 0.2, 0]])
    assert sorted(clusters(chain)) == [[0, 1], [2]]


def test_untraced_edges_are_inserted_in_order():
    graph = graph_of_drawing(written(BAR))
    whole = list(range(0, len(graph.start), 2))
    tracing = Tracing(graph, whole[40:90])
    while tracing.insert_smoothest():
        pass
    assert tracing.path == whole


def test_too_many_untraced_edges_mean_forgery():
    method = Qiao()
    registration = method.gather([method.features(written(BAR, slant=s)) for s in (0, 0.1)])
    rings = [
        x + 25j + 70j * y + 22 * np.exp(6.3j * STEPS) for x in range(40, 280, 52) for y in (-1, 1)
    ]
    assert not method.compare(registration, graph_of_drawing(written(BAR))).ruled_out
    assert method.compare(registration, graph_of_drawing(written(BAR, *rings))).ruled_out


@pytest.fixture
def lattice():
    """Two pieces of line that meet, under four observations."""
    links = np.array([[0, 1], [0, 2], [1, 0], [2, 3], [3, 1], [3, 2]])
    random = np.random.default_rng(0)
    states = random.random((3, 4, 4), np.float32)
    lifts = np.array([False, False, True, False])
    return crf.Lattice(states, links, random.random(6), np.array([0.0, 1, 1, 0]), lifts)


def test_viterbi_agrees_with_trying_every_labelling(lattice):
    weights = np.array([6, 5, 4, 1, 0.5, 2, 1.5, 0.3])
    best = min(
        product(range(4), repeat=4), key=lambda y: lattice.functions(np.array(y)).sum(0) @ weights
    )
    labels, cost = lattice.viterbi(weights)
    assert tuple(labels) == best
    assert cost == pytest.approx(lattice.functions(labels).sum(0) @ weights, rel=1e-5)


def test_the_expected_functions_are_the_gradient_of_log_z(lattice):
    weights = np.linspace(0.4, 1.5, crf.FUNCTIONS)
    slopes = [
        (lattice.expectations(weights - step)[0] - lattice.expectations(weights + step)[0]) / 0.02
        for step in 0.01 * np.eye(crf.FUNCTIONS)
    ]
    assert lattice.expectations(weights)[1] == pytest.approx(slopes, abs=2e-3)


def test_training_makes_the_known_order_likelier():
    mean, other = (Online.of(Writer(2).genuine(n)) for n in range(2))
    x = crf.Observations.of(mean.strokes)
    labels = crf.Field(x, crf.PRIOR_WEIGHTS).decode(other.graph)
    lattice = crf.Lattice.of(x, other.graph)

    def log_likelihood(weights):
        return -lattice.functions(labels).sum(0) @ weights - lattice.expectations(weights)[0]

    trained = crf.train(x, [(other.graph, labels)]).weights
    assert log_likelihood(trained) > log_likelihood(crf.PRIOR_WEIGHTS)


def test_the_chi_squared_cost_is_equation_12():
    first, second = context.online_context(LOOPS), context.online_context(BAR)
    own, theirs = first[:, :, None], second[:, None]
    expected = ((own - theirs) ** 2 / (own + theirs + 1e-20)).sum(axis=0) / 2
    assert context.chi_squared(first, second) == pytest.approx(expected, abs=1e-5)


def test_online_context_ignores_place_and_size_but_not_direction():
    own = context.online_context(LOOPS)
    assert context.online_context(3 * LOOPS + 50j) == pytest.approx(own, abs=1e-4)
    backwards = context.online_context(LOOPS[::-1])
    assert context.matching_cost(context.chi_squared(own, backwards))[0] > 0.3


def test_segments_break_where_the_pen_stops():
    halting = np.concatenate([BAR[:30], np.full(15, BAR[30]), BAR[30:]])
    breaks = breaking_points(ink_of(written(halting)))
    assert breaks / context.POINTS == pytest.approx([0, 0.25, 1], abs=0.02)


def test_unusual_segment_lengths_surprise():
    durations = Durations.fit(np.array([[30 + d, 50 - d, 80] for d in (-4, -1, 2, 3)], float))
    assert (
        durations.surprise(np.array([31, 49, 80]))
        < 0.5
        < 10
        < durations.surprise(np.array([55, 25, 80]))
    )


def test_dots_alone_are_refused():
    with pytest.raises(InputError, match="no line to follow"):
        Online.of(written([0j], [50 + 9j], [90j]))
