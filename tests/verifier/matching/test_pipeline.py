import dataclasses
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.svm import SVC

from paraph.errors import Fault, InputError
from paraph.outcome import Outcome
from paraph.scan import Scan
from paraph.signature import Point, Signature
from paraph_tools.simulated.sandbox import Sandbox
from paraph_tools.synthetic import Writer
from paraph_verifier.matching import classifiers, statistics
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.method import Comparison
from paraph_verifier.matching.model import (
    SHIPPED,
    Thresholds,
    encode_model,
    read_model,
    write_model,
)
from paraph_verifier.matching.pipeline import outcome_of
from paraph_verifier.matching.registry import FAMILIES

ADA = Writer(1)
REFERENCES = [ADA.genuine(n) for n in range(12)]
THESIS_MODEL = SHIPPED / "kholmatov-differences-normalised-linear.npz"


@pytest.fixture(scope="module", params=[None, "kholmatov"])
def matcher(request):
    return Matcher(request.param)


@pytest.mark.parametrize("count", [1, 2, 3, 5, 12])
def test_any_number_of_references_tells_the_owner_from_a_forger(matcher, count):
    references = matcher.prepare(REFERENCES[:count], Signature)
    genuine, forged = (matcher.decide(references, p) for p in (ADA.genuine(20), ADA.forgery(0)))
    assert genuine.score > forged.score
    assert forged.outcome is Outcome.REJECT
    assert count < 5 or genuine.outcome is Outcome.ACCEPT


@pytest.mark.parametrize("count", [0, 101])
def test_too_few_or_too_many_references_are_refused(matcher, count):
    with pytest.raises(InputError, match="give 1 to 100"):
        matcher.prepare(REFERENCES[:1] * count, Signature)


def test_copies_of_one_reference_let_no_forger_in(matcher):
    references = matcher.prepare(REFERENCES[:1] * 5, Signature)
    assert matcher.decide(references, ADA.forgery(0)).outcome is Outcome.REJECT


def line(count, step_s, step=1.0):
    return Signature.from_strokes([[Point(n * step_s, n * step, 0) for n in range(count)]])


@pytest.mark.parametrize(
    ("probe", "cause"),
    [
        (replace(REFERENCES[0], time_s=None), "time"),
        (line(1, 0.01), "dot"),
        (line(200, 0.01, step=0), "dot"),
        (line(50, 0), "short"),
        (line(200, 10), "limit"),
        (Scan(2, 2, bytes(4)), "not a scan"),
    ],
)
def test_a_probe_that_cannot_be_scored_is_refused_with_its_cause(matcher, probe, cause):
    with pytest.raises(InputError, match=cause):
        matcher.decide(matcher.prepare(REFERENCES[:3], Signature), probe)


coordinates = st.integers(-3, 3) | st.floats(-1e9, 1e9)
moves = st.tuples(st.sampled_from([0, 0.005, 0.01, 0.3]), coordinates, coordinates)


@given(st.lists(st.lists(moves, min_size=1, max_size=25), min_size=1, max_size=3))
def test_any_scribble_gets_a_finite_score_or_a_message(matcher, strokes):
    clock = iter(np.cumsum([step_s for stroke in strokes for step_s, _, _ in stroke]).tolist())
    scribble = Signature.from_strokes([[Point(next(clock), *m[1:]) for m in s] for s in strokes])
    for references, probe in ((REFERENCES[:2], scribble), ([scribble] * 2, REFERENCES[0])):
        try:
            decision = matcher.decide(matcher.prepare(references, Signature), probe)
        except InputError:
            continue
        assert math.isfinite(decision.score)


@pytest.mark.parametrize("clock", [0.9995, 1.0005])
def test_a_slightly_different_clock_gives_the_same_score(matcher, clock):
    references, probe = matcher.prepare(REFERENCES[:5], Signature), Writer(3).genuine(0)
    drifted = replace(probe, time_s=tuple(clock * time_s for time_s in probe.time_s))
    expected = matcher.decide(references, probe).score
    assert matcher.decide(references, drifted).score == pytest.approx(expected, abs=0.01)


def test_threads_get_the_same_scores_as_one_caller(matcher):
    references = matcher.prepare(REFERENCES[:5], Signature)
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(lambda p: matcher.decide(references, p).score, REFERENCES * 3))
    assert scores == [matcher.decide(references, probe).score for probe in REFERENCES] * 3


def test_a_pen_probe_meets_only_the_pen_references(matcher):
    mixed = matcher.prepare([Scan(2, 2, bytes(4)), *REFERENCES[:3]], Signature)
    assert mixed.statistics.count == 3
    with pytest.raises(InputError, match="pen signature cannot be checked against scans"):
        matcher.prepare([Scan(2, 2, bytes(4))], Signature)


def test_a_measure_that_is_no_number_is_a_fault_and_not_a_decision():
    references = Matcher("kholmatov").prepare(REFERENCES[:3], Signature)
    broken = Comparison(np.full((3, 1), np.nan))
    with pytest.raises(Fault, match="no finite score"):
        references.pipeline.score(broken, references.statistics, references.calibration)


def test_scores_between_two_thresholds_are_uncertain():
    outcomes = [outcome_of(score, Thresholds(-1, 2)) for score in (-1.1, -1, 1.9, 2)]
    assert outcomes == ["reject", "uncertain", "uncertain", "accept"]
    assert outcome_of(-1e-9, Thresholds.at(0)) == "reject"


def test_reference_statistics_are_those_of_section_2_7():
    places = np.array([0.0, 1, 3, 7])
    pairs = abs(places[:, None] - places)[:, :, None]
    found = statistics.reference_statistics(pairs, typical=np.ones(1))
    assert found.template == 1
    nearest, farthest, template = (1 + 1 + 2 + 4) / 4, (7 + 6 + 4 + 7) / 4, (1 + 2 + 6) / 3
    assert found.averages[:, 0].tolist() == [nearest, farthest, template]
    probe = abs(places - 4)[:, None]
    assert statistics.normalised(probe, found)[:, 0].tolist() == [1 / 2, 4 / 6, 3 / 3]
    assert statistics.z_scores(probe, found)[0, 0] == pytest.approx(-1 / np.std([1, 1, 2, 4]))


@pytest.fixture
def clouds():
    labels = np.repeat([classifiers.GENUINE, classifiers.SKILLED, classifiers.RANDOM], 100)
    noise = np.random.default_rng(0).normal(size=(300, 3))
    return 1 + 2 * labels[:, None] + noise * (0.2 + 0.3 * labels[:, None]), labels


@pytest.mark.parametrize("name", ["LOGISTIC", "PCA_LINEAR", "BAYES", "SVM"])
def test_each_classifier_ranks_genuine_evidence_above_forged_and_far_out_evidence(clouds, name):
    evidence, _ = clouds
    classifier = getattr(classifiers, name)
    values = classifier.apply(classifier.fit(*clouds), np.vstack([evidence, [1e4] * 3]))
    assert values[:100].min() > values[100:].max()


def test_the_svm_applied_with_numpy_equals_scikit_learns(clouds):
    evidence, labels = clouds
    expected = SVC(class_weight="balanced").fit(evidence, labels == 0).decision_function(evidence)
    found = classifiers.SVM.apply(classifiers.SVM.fit(*clouds), evidence)
    assert found == pytest.approx(expected, abs=0.02)


def test_a_model_file_replaces_the_shipped_one(tmp_path):
    model = read_model(THESIS_MODEL)
    sterner = dataclasses.replace(model, calibration=model.calibration - [0, 0, 50])
    write_model(tmp_path / "m.npz", sterner)
    scores = [
        each.decide(each.prepare(REFERENCES[:5], Signature), REFERENCES[6]).score
        for each in (Matcher("kholmatov"), Matcher(model=tmp_path / "m.npz"))
    ]
    assert scores[0] - scores[1] == pytest.approx(50)
    with pytest.raises(InputError, match="is for the method kholmatov"):
        Matcher("kholmatov:svm", tmp_path / "m.npz")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": np.array(1)}, "format 1.*run `paraph train`"),
        ({"header": np.array(b"{}")}, "not a Paraph model"),
        ({"typical": np.array([np.nan])}, "NaN"),
        ({"typical": np.array([print], object)}, "not a Paraph model"),
        ({"calibration": np.array([5.0, -1, 0])}, "calibration"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(tmp_path, change, cause):
    with np.load(THESIS_MODEL) as arrays:
        np.savez(tmp_path / "m.npz", **{**arrays, **change})
    with pytest.raises(InputError, match=cause):
        Matcher(model=tmp_path / "m.npz")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"revision": 99}, "revision 99.*run `paraph train`"),
        ({"method": "os.system"}, "no method"),
        ({"thresholds": {}}, "lacks the thresholds"),
    ],
)
def test_a_model_of_another_paraph_is_refused(tmp_path, change, cause):
    write_model(tmp_path / "m.npz", dataclasses.replace(read_model(THESIS_MODEL), **change))
    with pytest.raises(InputError, match=cause):
        Matcher(model=tmp_path / "m.npz")


def test_the_thresholds_in_a_model_decide(tmp_path):
    model = read_model(THESIS_MODEL)
    shut = dict.fromkeys(model.thresholds, Thresholds.at(500.0))
    write_model(tmp_path / "m.npz", dataclasses.replace(model, thresholds=shut))
    matcher = Matcher(model=tmp_path / "m.npz")
    decision = matcher.decide(matcher.prepare(REFERENCES[:5], Signature), REFERENCES[6])
    assert (decision.score > 0, decision.outcome) == (True, Outcome.REJECT)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_shipped_model_is_what_training_would_stamp_today(family):
    pipeline = Matcher(family).chosen
    model, method = pipeline.model, pipeline.method
    assert (model.thresholds, model.limits) == (method.thresholds, method.limits)
    assert model.provenance.summary


@given(st.data())
def test_a_damaged_model_is_refused_or_unchanged(tmp_path_factory, data):
    content = bytearray(THESIS_MODEL.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place : data.draw(st.sampled_from([place + 1, None]))] = data.draw(
        st.binary(max_size=1)
    )
    (path := tmp_path_factory.getbasetemp() / "damaged.npz").write_bytes(content)
    try:
        model = read_model(path)
    except InputError:
        return
    assert encode_model(model) == encode_model(read_model(THESIS_MODEL))


def test_the_verifier_scores_with_the_method_that_its_settings_name(tmp_path):
    matcher = Matcher("kholmatov:offsets:svm")
    expected = matcher.decide(matcher.prepare(REFERENCES[:5], Signature), REFERENCES[6])
    settings = '[verifier]\nmethod = "kholmatov:offsets:svm"'
    with Sandbox(tmp_path, settings, pad=False) as sandbox:
        admin = sandbox.admin()
        admin.enroll("ada", REFERENCES[:5], consent="signed form")
        result = admin.submit("ada", REFERENCES[6])
    assert result.score == pytest.approx(expected.score, abs=0.01)


def test_warming_up_for_scans_loads_their_methods():
    code = (
        f"import sys; from {Matcher.__module__} import Matcher\n"
        "Matcher().warm_up(scans=True)\n"
        "assert 'paraph_verifier.matching.scans.elastic' in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_deciding_loads_no_training_library():
    code = (
        f"import sys; from {Matcher.__module__} import Matcher\n"
        "Matcher().warm_up(); Matcher('kholmatov:svm').warm_up()\n"
        "print({'sklearn', 'torch', 'cv2', 'matplotlib'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "set()\n"


def test_no_attempt_has_to_compile_or_load_a_kernel_after_the_warm_up():
    """Either would eat into the attempt's deadline."""
    code = """
import gc
from numba.core.dispatcher import Dispatcher
from paraph.signature import Signature
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.replay import fingerprint, is_replay

def loaded():
    return sum(len(each.signatures) for each in gc.get_objects() if isinstance(each, Dispatcher))

own, matcher = [Writer(1).genuine(number) for number in range(6)], Matcher()
matcher.warm_up()
before = loaded()
matcher.decide(matcher.prepare(own[:5], Signature), own[5])
is_replay(fingerprint(own[5]), list(map(fingerprint, own)))
print(loaded() - before)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0\n"
