import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import Fault, InputError
from paraph.formats import write_signature
from paraph.scan import Scan
from paraph_tools import synthetic
from paraph_tools.evaluation import rates, scoring
from paraph_tools.evaluation.corpora import find_writers, select_writers
from paraph_tools.evaluation.protocols import Plan, Protocol, Truth, enrollments, split_writers
from paraph_tools.evaluation.renderings import suited_to
from paraph_tools.evaluation.trials import Runner
from paraph_tools.parallel import parallel_map
from paraph_tools.training.fitting import fit
from paraph_tools.training.trainers import train
from paraph_verifier.matching.model import encode_model
from paraph_verifier.matching.registry import load_method
from tests.commands import paraph

KHOLMATOV = load_method("kholmatov")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    for seed in range(6):
        writer = synthetic.Writer(seed)
        for folder, sign, count in (
            ("genuine", writer.genuine, 11),
            ("forgery", writer.forgery, 4),
        ):
            (root / f"w{seed}" / folder).mkdir(parents=True)
            for n in range(count):
                write_signature(root / f"w{seed}" / folder / f"{n}.json", sign(n))
    return root


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@pytest.mark.parametrize(
    ("folder", "writers", "genuine", "forgeries"),
    [
        ("svc2004", 80, 1600, 1600),
        ("svc2004/Task1", 40, 800, 800),
        ("susig-visual", 104, 1980, 1040),
        ("sigcomp2011-dutch", 10, 240, 119),
        ("sigcomp2009-pairs", 20, 480, 0),
        ("cedar", 55, 1320, 1320),
    ],
)
def test_public_corpora_are_recognised(shared, folder, writers, genuine, forgeries):
    found = find_writers(shared / "corpora" / folder)
    assert len(found) == writers
    assert sum(len(writer.genuine) for writer in found) == genuine
    assert sum(len(writer.forgeries) for writer in found) == forgeries


def test_the_plain_layout_has_sessions_in_natural_order_and_ignores_litter(tmp_path):
    ada = ["ada/Genuine/day2/10.json", "ada/Genuine/day10/1.json", "ada/Genuine/day2/9.json"]
    litter = ["README.md", "ada/Genuine/.DS_Store", "bob/genuine/Thumbs.db", ".git/genuine/x"]
    touch(tmp_path, *ada, *litter, "ada/Forgeries/eve/U1S1.TXT", "bob/genuine/a.png")
    first, second = find_writers(tmp_path)
    assert [sample.path.name for sample in first.genuine] == ["9.json", "10.json", "1.json"]
    assert (first.has_sessions, len(first.forgeries)) == (True, 1)
    assert (second.name, [sample.kind for sample in second.genuine]) == ("bob", [Scan])


@pytest.mark.parametrize(
    "names",
    [
        ["a/original_1_1.png", "b/U1S1.TXT"],
        [f"{part}/GENUINE/00{writer}_1_1.sig" for part in ("blind", "visual") for writer in "12"],
    ],
)
def test_two_corpora_in_one_folder_are_not_mistaken_for_one(tmp_path, names):
    touch(tmp_path, *names)
    with pytest.raises(InputError, match="more than one corpus"):
        find_writers(tmp_path)


def test_susig_files_without_a_session_are_genuine(tmp_path):
    touch(tmp_path, "001_g_1.sig", "001_g_2.sig", "001_f_1.sig")
    (writer,) = find_writers(tmp_path)
    assert (len(writer.genuine), len(writer.forgeries), writer.has_sessions) == (2, 1, False)


def test_linked_folders_are_followed_but_not_in_circles(corpus, tmp_path):
    for name, target in (("a", corpus / "w0"), ("b", corpus / "w1"), ("loop", tmp_path)):
        (tmp_path / name).symlink_to(target)
    assert [(w.name, len(w.genuine)) for w in find_writers(tmp_path)] == [("a", 11), ("b", 11)]


def test_writers_are_selected_by_range_or_name(tmp_path):
    touch(tmp_path, *(f"{name}/genuine/1.json" for name in ("001", "2", "10", "a-b")))
    writers = find_writers(tmp_path)
    assert [writer.name for writer in select_writers(writers, "1-2, a-b")] == ["001", "2", "a-b"]
    with pytest.raises(InputError, match="no writer '11-20'"):
        select_writers(writers, "2,11-20")


def test_cross_session_tests_the_second_session_against_the_first(shared):
    writers = find_writers(shared / "corpora/svc2004")
    first = enrollments(writers, KHOLMATOV, Plan())[0]
    assert [sample.path.stem for sample in first.references] == [f"U1S{n}" for n in range(1, 6)]
    expected = [f"U1S{n}" for n in range(11, 41)] + [f"U{n}S11" for n in range(2, 41)]
    assert [sample.path.stem for sample, _ in first.probes] == expected
    assert [truth for _, truth in first.probes] == [0] * 10 + [1] * 20 + [2] * 39
    names = [{writer.name for writer in fold} for fold in split_writers(writers, 4)]
    assert sum(map(len, names)) == 40


@given(st.sampled_from(Protocol), st.integers(1, 10), st.integers(0, 9))
def test_no_act_of_signing_is_both_reference_and_probe(corpus, protocol, count, seed):
    method = load_method("qiao")
    writers, _ = suited_to(method, find_writers(corpus), Runner())
    planned = enrollments(writers, method, Plan(protocol, count, 2, seed=seed))
    assert len(planned) == (12 if protocol is Protocol.MIXED else 6)
    for each in planned:
        assert len({sample.act for sample in each.references}) == count
        assert not {s.act for s in each.references} & {s.act for s, _ in each.probes}
        assert {sample.kind for sample, _ in each.probes} == {Scan}


def test_a_fold_is_fitted_on_no_file_of_the_writers_that_it_scores(corpus, monkeypatch):
    writers, seen = find_writers(corpus), []

    def watching(method, measured):
        samples = [sample for each in measured for sample, _ in each.enrollment.probes]
        seen.append({sample.path.parts[-3] for sample in samples})
        return fit(method, measured)

    monkeypatch.setattr(scoring, "fit", watching)
    scoring.train_folds(split_writers(writers, 2), KHOLMATOV, Runner(1), 0)
    assert seen == [{"w1", "w3", "w5"}, {"w0", "w2", "w4"}]


def trials(genuine, forged, writers=1):
    scores = np.array([*genuine, *forged], float)
    truth = np.repeat([Truth.GENUINE, Truth.SKILLED], [len(genuine), len(forged)])
    return rates.Scored(np.arange(len(scores)) % writers, truth, scores, np.empty(0))


scores = st.lists(st.integers(-5, 5), min_size=1, max_size=30)


@given(scores, scores)
def test_the_equal_error_rate_lies_where_the_two_rates_come_closest(genuine, forged):
    pairs = [
        (np.mean(np.less(genuine, limit)), np.mean(np.greater_equal(forged, limit)))
        for limit in range(-5, 7)
    ]
    least = min(abs(frr - far) for frr, far in pairs)
    closest = [50 * (frr + far) for frr, far in pairs if abs(frr - far) < least + 1e-9]
    found = rates.equal_error_rate(trials(genuine, forged)).value
    assert min(abs(found - each) for each in closest) < 1e-3


def test_errors_that_gather_in_one_writer_widen_the_interval():
    gathered = trials(np.arange(400) % 10 > 0, [], writers=10)
    spread = trials(np.arange(400) >= 40, [], writers=10)
    wide, narrow = (rates.share(each, Truth.GENUINE, each.score < 1) for each in (gathered, spread))
    assert narrow == rates.Rate(10, 10, 10)
    assert (wide.value, wide.low) == (10, 0)
    assert wide.high >= 30


def test_a_small_test_without_errors_does_not_claim_perfection():
    found = rates.equal_error_rate(trials([1] * 20, [0] * 50, writers=5))
    assert found == rates.Rate(0, 0, 16.843)


def test_evaluate_reports_in_folds_draws_both_plots_and_names_a_bad_file(corpus, tmp_path):
    site = shutil.copytree(corpus, tmp_path / "site")
    (site / "w0/genuine/10.json").write_text("{")
    plots = ["--det", tmp_path / "det.png", "--distances", tmp_path / "three.pdf"]
    done = paraph("evaluate", site, "--method", "kholmatov", "--folds", 2, "--json", *plots)
    report = json.loads(done.stdout)
    assert report["trials"] == {"genuine": 36, "skilled": 24, "random": 12}
    assert report["eer"]["skilled"]["value"] < 10
    assert report["at_thresholds"]["convenient"]["frr"]["value"] >= 2.7
    assert 0 < report["at_door"]["balanced"]["owner_in_at_once"]["value"] <= 97.3
    assert report["eer"]["skilled_by_duration"]["value"] < 5
    assert (report["unusable_files"], "w0/genuine/10.json" in done.stderr) == (1, True)
    assert (tmp_path / "det.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "three.pdf").read_bytes().startswith(b"%PDF")


def test_a_trained_model_is_reproducible_and_serves_evaluate(corpus, tmp_path):
    model = tmp_path / "site.npz"
    training = ["train", corpus, "--method", "kholmatov:bayes", "-o", model, "--jobs", 2]
    assert paraph(*training).returncode == 0
    again = train(load_method("kholmatov:bayes"), find_writers(corpus), Runner(1))
    assert model.read_bytes() == encode_model(again)
    assert "pass --yes" in paraph(*training).stderr
    report = paraph(
        "evaluate", corpus, "--model", model, "--protocol", "mixed", "--draws", 2
    ).stdout
    assert "kholmatov:differences:normalised:bayes" in report
    assert "may have seen these writers" in report
    assert "72 genuine, 48 skilled, 60 random" in report


def test_the_shipped_model_never_scores_its_own_training_writers_by_default(shared):
    options = ["--method", "kholmatov", "--writers", "1-8", "--json"]
    report = json.loads(paraph("evaluate", shared / "corpora/svc2004/Task2", *options).stdout)
    assert report["model"] == "fitted in 4 folds that share no writer"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["evaluate", "{}/w0/genuine/0.json"], "is not a folder"),
        (["evaluate", "{}/w0/forgery"], "holds no corpus"),
        (["evaluate", "{}", "--references", "11"], "lower --references"),
        (["evaluate", "{}", "--folds", "4"], "at least 8 writers. Each fold trains"),
        (["train", "{}", "-o", "{}/nowhere/m.npz"], "a folder that exists"),
    ],
)
def test_what_cannot_be_measured_is_refused_with_its_cause(corpus, words, cause):
    done = paraph(*(word.format(corpus) for word in words))
    assert done.returncode == 2
    assert cause in done.stderr


def test_parallel_work_keeps_its_order_and_a_dead_worker_is_a_fault():
    assert list(parallel_map(lambda n: n * n, range(50), 2)) == [n * n for n in range(50)]
    with pytest.raises(Fault, match="worker was killed"):
        list(parallel_map(lambda n: n and os._exit(1), range(5), 2))


def test_workers_do_not_outlive_a_killed_parent():
    code = (
        f"import os, time; from {parallel_map.__module__} import parallel_map\n"
        "work = lambda n: n and (os.write(1, b'busy\\n'), time.sleep(300))\n"
        "list(parallel_map(work, range(9), 2))"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"busy\n"
        parent.kill()
        parent.communicate(timeout=60)  # the pipe closes when the last worker has gone
