"""The default pen method, as shipped."""

from dataclasses import replace as replace_fields
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from paraph.errors import InputError
from paraph.formats import read_signature
from paraph.outcome import Outcome
from paraph.signature import Point, Signature
from paraph_tools.evaluation.pads import CHANGES, saturated, with_mouse_pressure, without_pressure
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.model import SHIPPED, shipped_model
from paraph_verifier.matching.motion import evidence, network
from paraph_verifier.matching.motion.channels import CHANNELS
from paraph_verifier.matching.motion.features import ROW
from paraph_verifier.matching.motion.measures import gaps_to
from paraph_verifier.matching.motion.method import THRESHOLDS
from paraph_verifier.matching.pipeline import Pipeline
from tests.inks import opening

WRITER = Writer(3)
MODEL = shipped_model("motion")


@pytest.fixture(scope="module")
def decide():
    matcher = Matcher()
    references = matcher.prepare([WRITER.genuine(n) for n in range(5)], Signature)
    return lambda probe: matcher.decide(references, probe)


@pytest.mark.parametrize("count", [3, 5, 12])
@pytest.mark.parametrize("seed", range(4))
def test_the_writer_passes_and_forgers_and_strangers_do_not(seed, count):
    matcher, writer = Matcher(), Writer(seed)
    references = matcher.prepare([writer.genuine(n) for n in range(count)], Signature)
    probes = [writer.genuine(20), writer.forgery(0), Writer(seed + 50).genuine(0)]
    outcomes = [matcher.decide(references, probe).outcome for probe in probes]
    assert outcomes == [Outcome.ACCEPT, Outcome.REJECT, Outcome.REJECT]


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_another_pad_changes_no_outcome(decide, change):
    assert decide(change(WRITER.genuine(6))).outcome is Outcome.ACCEPT
    assert decide(change(WRITER.forgery(0))).outcome is Outcome.REJECT


@given(st.floats(1e-3, 1e3), st.floats(-1e5, 1e5), st.floats(0, 1e6), st.floats(0.1, 1))
def test_units_origin_clock_and_pressure_range_do_not_matter(decide, scale, shift, start_s, gain):
    probe = WRITER.genuine(7)
    moved = replace(
        probe,
        x=tuple(x * scale + shift for x in probe.x),
        y=tuple(y * scale - shift for y in probe.y),
        time_s=tuple(time + start_s for time in probe.time_s),
        pressure=tuple(pressure * gain for pressure in probe.pressure),
    )
    assert decide(moved).score == pytest.approx(decide(probe).score, abs=0.01)


def test_constant_pressure_counts_as_none(decide):
    probe = WRITER.genuine(8)
    flat = replace(probe, pressure=(0.5,) * len(probe.x))
    assert decide(flat).score == decide(replace(probe, pressure=None)).score != decide(probe).score


@pytest.mark.parametrize("change", [with_mouse_pressure, partial(saturated, share=0.6)])
def test_a_pressure_that_anyone_would_match_counts_as_none(change):
    def score(change):
        matcher = Matcher()
        references = matcher.prepare([change(WRITER.genuine(n)) for n in range(5)], Signature)
        return matcher.decide(references, change(WRITER.forgery(0))).score

    assert score(change) == score(without_pressure)


@pytest.mark.parametrize("kind", ["constant", "zero-at-lift"])
def test_a_forger_with_a_mouse_is_rejected(shared, kind):
    folder, matcher = shared / "cases/mouse-pressure" / kind, Matcher()
    references = matcher.prepare([*map(read_signature, sorted(folder.glob("ref-*")))], Signature)
    decision = matcher.decide(references, read_signature(folder / "forgery.json"))
    assert decision.outcome is Outcome.REJECT


def test_a_probe_may_take_each_part_from_another_reference():
    first, second = np.random.default_rng(0).normal(size=(2, 200, ROW)).astype(np.float32)
    diagonal = np.repeat(np.arange(200, dtype=np.int32), 2).reshape(-1, 2)
    gaps = gaps_to(np.vstack([first[:100], second[100:]]), [first, second], [diagonal] * 2)
    assert gaps.each == pytest.approx(np.full_like(gaps.each, 0.56), abs=0.15)
    assert gaps.parts.max() < 0.01


def test_half_a_signature_is_rejected(decide):
    assert decide(opening(WRITER.genuine(6), 0.5)).outcome is Outcome.REJECT


def test_a_signature_without_times_is_refused(decide):
    with pytest.raises(InputError, match="no times"):
        decide(replace(WRITER.genuine(6), time_s=None))


@pytest.mark.parametrize("factor", [0.2, 2.5])
def test_the_right_shape_at_the_wrong_pace_is_rejected(decide, factor):
    probe = WRITER.genuine(6)
    paced = replace(probe, time_s=tuple(time * factor for time in probe.time_s))
    assert decide(paced).outcome is Outcome.REJECT


places = st.tuples(st.integers(0, 3), st.integers(0, 3))


@given(st.lists(st.lists(places, min_size=1, max_size=30), min_size=1, max_size=6))
def test_any_scrawl_is_rejected_or_refused(decide, strokes):
    clock = iter(np.arange(1000) / 50)
    scrawl = Signature.from_strokes([[Point(next(clock), *xy) for xy in s] for s in strokes])
    try:
        outcome = decide(scrawl).outcome
    except InputError:
        return
    assert outcome is Outcome.REJECT


@given(st.integers(4, 70), st.integers(0, 1000))
def test_the_network_kernel_agrees_with_plain_matrix_products(count, seed):
    frames = np.random.default_rng(seed).normal(size=(2 * CHANNELS, count)).astype(np.float32)
    first, first_bias, hidden, hidden_bias, last, last_bias = map(MODEL.learned.get, network.SHAPES)

    def layer(state, matrix, bias, dilation):
        padded = np.pad(state, ((0, 0), (dilation, dilation)))
        sums = sum(matrix[:, tap] @ padded[:, tap * dilation :][:, :count] for tap in range(3))
        return np.maximum(sums + bias[:, None], 0)

    state = layer(frames, first, first_bias, 1)
    for arguments in zip(hidden, hidden_bias, network.DILATIONS, strict=True):
        state = state + layer(state, *arguments)
    expected = last[:, 0] @ state + last_bias[:, None]
    for start, stop in network.UNIT_VECTORS:
        expected[start:stop] /= np.linalg.norm(expected[start:stop], axis=0)
    found = network.embed(frames, network.weights_of(MODEL.learned))
    np.testing.assert_allclose(found, expected[: len(found)], atol=1e-4)


def test_a_model_with_another_network_is_refused():
    learned = {**MODEL.learned, "last": MODEL.learned["last"][:8]}
    with pytest.raises(InputError, match="wrong shape"):
        Pipeline(replace_fields(MODEL, learned=learned)).features(WRITER.genuine(0))


def test_differing_more_never_raises_the_score():
    of_probe = [name not in evidence.OF_REFERENCES for name in evidence.EVIDENCE]
    assert (MODEL.classifier["weights"][:, of_probe] <= 0).all()


def test_the_model_is_small_and_its_strictness_levels_are_in_order():
    assert (SHIPPED / "motion.npz").stat().st_size < 2 << 20
    levels = [THRESHOLDS[name].accept for name in ("convenient", "balanced", "strict")]
    assert levels == sorted(set(levels))
