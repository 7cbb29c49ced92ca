"""Training the default pen method."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import InputError
from paraph.formats import read_signature, write_signature
from paraph.outcome import Outcome
from paraph.signature import Signature
from paraph_tools.evaluation.corpora import find_writers, select_writers
from paraph_tools.evaluation.protocols import Plan, split_writers
from paraph_tools.evaluation.scoring import score_folds, train_folds
from paraph_tools.evaluation.trials import Runner
from paraph_tools.synthetic import Writer
from paraph_tools.training.motion import training
from paraph_tools.training.motion.lessons import LESSON, WriterTracks, lesson
from paraph_verifier.matching import dtw
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.model import read_model, shipped_model, write_model
from paraph_verifier.matching.motion.channels import LIMIT, frames_of, track_of
from paraph_verifier.matching.motion.features import EDGES
from paraph_verifier.matching.motion.measures import gaps_to, sum_gaps
from paraph_verifier.matching.motion.method import Motion
from paraph_verifier.matching.motion.network import embed, weights_of
from paraph_verifier.matching.trajectory import trajectory_of
from tests.commands import paraph

SHIPPED = shipped_model("motion")
TRACKS = [track_of(trajectory_of(Writer(0).genuine(n))) for n in range(8)]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = tmp_path_factory.mktemp("corpus")
    for seed in range(6):
        for kind, count in (("genuine", 8), ("forgery", 3)):
            (folder := root / f"w{seed}" / kind).mkdir(parents=True)
            for n in range(count):
                write_signature(folder / f"{n}.json", getattr(Writer(seed), kind)(n))
    return root


@pytest.fixture
def learning():
    pytest.importorskip("torch", reason="only learning a network needs the train extra")
    from paraph_tools.training.motion import learning

    return learning


def outcomes_for_a_new_writer(model_path):
    matcher, writer = Matcher(model=model_path), Writer(77)
    references = matcher.prepare([writer.genuine(n) for n in range(5)], Signature)
    probes = (writer.genuine(5), writer.forgery(0))
    return [matcher.decide(references, probe).outcome for probe in probes]


def test_a_small_corpus_keeps_the_network_and_refits_the_classifier(corpus, tmp_path):
    assert paraph("train", corpus, "-o", tmp_path / "own.npz").returncode == 0
    own = read_model(tmp_path / "own.npz")
    assert all(np.array_equal(own.learned[name], SHIPPED.learned[name]) for name in own.learned)
    assert not np.array_equal(own.classifier["weights"], SHIPPED.classifier["weights"])
    assert outcomes_for_a_new_writer(tmp_path / "own.npz") == [Outcome.ACCEPT, Outcome.REJECT]


def test_a_model_that_keeps_the_shipped_network_says_so_and_evaluate_warns(
    shared, corpus, tmp_path
):
    done = paraph("train", corpus, "-o", tmp_path / "own.npz")
    assert "with a network from 80 writers of SVC2004" in done.stdout
    assert "w0" not in repr(read_model(tmp_path / "own.npz").provenance)
    options = ["--model", tmp_path / "own.npz", "--writers", "1-2"]
    assert "may have seen" in paraph("evaluate", shared / "corpora/svc2004/Task1", *options).stdout


@pytest.mark.usefixtures("learning")
def test_a_synthetic_network_owes_nothing_to_research_data(corpus, monkeypatch):
    monkeypatch.setattr(training, "SYNTHETIC_WRITERS", 3)
    monkeypatch.setattr(training, "MOST_STEPS", 5)
    model = training.train_with_synthetic_network(Motion(), find_writers(corpus), Runner(1), 0)
    assert model.provenance.sources == (corpus.name,)
    assert not np.array_equal(model.learned["hidden"], SHIPPED.learned["hidden"])


def test_no_fold_of_the_default_method_meets_a_file_of_the_writers_it_scores(shared, monkeypatch):
    """Not to learn its network, nor its classifier, nor as a random forger."""
    writers = select_writers(find_writers(shared / "corpora/svc2004"), "1-8")
    groups, read, taught = split_writers(writers, 2), [], []

    def reading(path):
        read.append(int(path.stem[1:].partition("S")[0]))
        return read_signature(path)

    def learning(teachers, everyone, runner, seed):
        taught.append(len(teachers))
        return Motion(learned=SHIPPED.learned)

    monkeypatch.setattr(training, "network_for", learning)
    monkeypatch.setattr(Motion, "training_counts", (3,))
    folds = train_folds(groups, Motion(), Runner(1, reading), 0)
    half = len(read) // 2
    assert (set(read[:half]), set(read[half:])) == ({2, 4, 6, 8}, {1, 3, 5, 7})
    assert taught == [4, 4, 8] * 2
    assert not np.array_equal(*(fold.pipeline.model.classifier["weights"] for fold in folds))
    read.clear()
    score_folds(folds[:1], Plan(), Runner(1, reading))
    assert set(read) == {1, 3, 5, 7}


def test_a_corpus_without_forgeries_is_refused(corpus, tmp_path):
    shutil.copytree(corpus, tmp_path / "honest", ignore=shutil.ignore_patterns("forgery"))
    done = paraph("train", tmp_path / "honest", "-o", tmp_path / "lax.npz")
    assert done.returncode == 2
    assert "no skilled forgeries" in done.stderr
    assert not (tmp_path / "lax.npz").exists()


def test_a_new_network_without_pytorch_names_the_extra(corpus, monkeypatch):
    monkeypatch.setattr(training, "LEAST_WRITERS_FOR_A_NETWORK", 6)
    monkeypatch.setattr(training, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="'train' extra"):
        training.train_motion(Motion(), find_writers(corpus), Runner(jobs=1), 0)


@given(st.integers(0, 10_000), st.integers(8, 150), st.booleans(), st.booleans())
def test_any_writer_gives_a_whole_lesson(seed, points, two_sessions, has_forgeries):
    tracks = [track[:, :points].copy() for track in TRACKS]
    writer = WriterTracks(
        [tracks[:4], tracks[4:]][: 1 + two_sessions], tracks[:2] if has_forgeries else []
    )
    frames = lesson(writer, np.random.default_rng(seed))
    assert len(frames) == LESSON
    assert all(each.size and np.abs(each).max() <= LIMIT for each in frames)


def test_learning_sees_the_network_that_decides(learning):
    parameters = learning.initial_parameters(np.random.default_rng(0))
    signatures = [frames_of(track) for track in TRACKS[:3]]
    outputs, spans = learning.forward(parameters, signatures)
    for frames, (start, stop) in zip(signatures, spans, strict=True):
        found = embed(frames, weights_of({**learning.arrays_of(parameters), "units": np.ones(3)}))
        np.testing.assert_allclose(outputs.detach()[start:stop, : len(found)].T, found, atol=0.05)


def test_learning_weighs_the_gaps_that_decide(learning):
    import torch

    method = Motion(learned=SHIPPED.learned)
    probe, *references = (method.features(Writer(0).genuine(n)) for n in range(4))
    _, paths = dtw.align(probe.aligned, method.gather(references).bank, 0.1)
    steps = np.zeros((3, len(probe.rows)), np.float32)
    sums = np.zeros((*steps.shape, 2), np.float32)
    for k, path in enumerate(paths):
        sum_gaps(probe.rows, references[k].rows, path, EDGES, sums[k], steps[k])
    each, parts = gaps_to(probe.rows, [reference.rows for reference in references], paths)
    expected = np.log([parts, each.min(axis=0), each.mean(axis=0)])[:, :2]
    found = learning.log_distances(torch.from_numpy(sums), torch.from_numpy(steps))
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.usefixtures("learning")
def test_a_seed_rebuilds_the_same_working_model(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "LEAST_WRITERS_FOR_A_NETWORK", 6)
    monkeypatch.setattr(training, "MOST_STEPS", 10)
    writers = find_writers(corpus)
    first, again, other = (
        training.train_motion(Motion(), writers, Runner(jobs=1), s) for s in (1, 1, 2)
    )
    assert np.array_equal(first.learned["hidden"], again.learned["hidden"])
    assert not np.array_equal(first.learned["hidden"], other.learned["hidden"])
    write_model(tmp_path / "new.npz", first)
    assert outcomes_for_a_new_writer(tmp_path / "new.npz") == [Outcome.ACCEPT, Outcome.REJECT]
