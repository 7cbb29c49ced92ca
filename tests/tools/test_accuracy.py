"""The default method's accuracy on real signatures, and the pages that report it."""

import re
from pathlib import Path

import numpy as np
import pytest

from paraph.errors import InputError
from paraph_tools.accuracy import __main__ as command
from paraph_tools.accuracy import errors, study
from paraph_tools.accuracy.profiles import by_enrollment, second_session
from paraph_tools.accuracy.study import SIGCOMP, SUSIG, Study
from paraph_tools.evaluation.corpora import find_writers
from paraph_tools.evaluation.door import door_rates, profiles_of
from paraph_tools.evaluation.pads import CHANGES
from paraph_tools.evaluation.protocols import Plan, Truth
from paraph_tools.evaluation.rates import Scored, equal_error_rate
from paraph_tools.evaluation.scoring import Fold, score_folds
from paraph_tools.training.fitting import train_classifier
from paraph_tools.training.motion import training
from paraph_verifier.matching.model import shipped_model
from paraph_verifier.matching.motion.method import Motion
from paraph_verifier.matching.pipeline import Pipeline

SHIPPED = shipped_model("motion")
DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def whole(shared, tmp_path_factory):
    return Study(shared / "corpora", tmp_path_factory.mktemp("folds"), jobs=1)


@pytest.fixture(scope="module")
def judges(whole):
    """Only the corpora that the shipped model never saw."""
    return {name: [Fold(writers, Pipeline(SHIPPED))] for name, writers in whole.unseen.items()}


@pytest.fixture(scope="module")
def susig(whole, judges):
    return whole.score(judges[SUSIG], Plan(strangers=10))


def test_susig_writers_are_told_from_their_forgers(susig):
    assert equal_error_rate(susig).value <= 1.8
    assert equal_error_rate(susig, Truth.RANDOM).value <= 0.8
    assert errors.rates(susig)[2] == 0


@pytest.mark.parametrize("corpus", [SUSIG, SIGCOMP])
def test_a_door_keeps_forgers_out_and_lets_owners_in(whole, judges, corpus):
    found = door_rates(profiles_of(judges[corpus], Plan(), whole.runner), errors.BALANCED)
    assert found["forger_in_before_lock"].value <= 3
    assert found["owner_not_in_before_wait"].value <= 4
    assert found["owner_in_at_once"].value >= 88


@pytest.mark.parametrize("change", list(CHANGES)[-7:-1])
def test_no_pad_helps_a_forger(whole, judges, susig, change):
    changed = score_folds(judges[SUSIG], errors.SKILLED_ONLY, whole.changing(CHANGES[change]))
    assert equal_error_rate(changed).value <= equal_error_rate(susig).value + 1
    assert errors.rates(changed)[1] <= errors.rates(susig)[1] + 0.5


def test_nearly_every_real_writer_can_enroll_and_hardly_any_intruder(whole, judges):
    _, (_, writers, refused, _, strangers, forgers) = by_enrollment(whole, {SUSIG: judges[SUSIG]})
    assert (writers, strangers) == (94, 0)
    assert refused <= 2
    assert forgers <= 2


def test_following_real_writers_rejects_them_less(whole):
    def rejects(follows):
        pipeline, writers = Pipeline(SHIPPED), whole.unseen[SUSIG][:40]
        steps = [step for w in writers for step in second_session(whole, pipeline, w, follows)]
        return steps.count((True, False))

    assert rejects(True) < rejects(False)


def test_scores_that_say_nothing_cost_one_bit():
    scores = Scored(np.zeros(2, int), np.arange(2), np.zeros(2), np.empty(0))
    assert errors.cllr(scores) == pytest.approx(1)


def test_the_shipped_model_cannot_pass_for_a_fold(whole, monkeypatch):
    monkeypatch.setattr(study, "train_motion", lambda *_: SHIPPED)
    with pytest.raises(InputError, match="has seen SVC2004/1,"):
        whole.judges()


def test_a_kept_model_is_of_no_use_once_the_code_the_writers_or_the_seed_change(
    shared, tmp_path, monkeypatch
):
    writers, source = find_writers(shared / "corpora/svc2004"), tmp_path / "method.py"
    assert {"evidence.py", "learning.py", "dtw.py"} <= {path.name for path in study.source_files()}
    monkeypatch.setattr(study, "source_files", lambda: [source])
    source.write_text("WIDTH = 64")
    names = {study.model_name(*each) for each in ((writers, 0), (writers, 1), (writers[1:], 0))}
    source.write_text("WIDTH = 32")
    assert len(names | {study.model_name(writers, 0)}) == 4


def test_one_command_fills_every_table_of_the_pages(shared, tmp_path, monkeypatch, capsys):
    """The networks are stand-ins, so this asserts no rate."""
    few = ("svc2004/*/U[1-8]S*", "susig-visual/**/00[1-4]_*", "sigcomp2011-dutch/*/*00[1-2]_*")
    for path in (path for pattern in few for path in (shared / "corpora").glob(pattern)):
        link = tmp_path / path.relative_to(shared / "corpora")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    (tmp_path / "research").mkdir()
    for name in command.PAGES:
        emptied = re.sub(r"(-->\n\n)(\|.*\n)+", r"\1", (DOCS / name).read_text())
        (tmp_path / name).write_text(emptied)
    network = Motion(learned=SHIPPED.learned)
    monkeypatch.setattr(Motion, "training_counts", (5,))
    monkeypatch.setattr(training, "network_for", lambda *_: network)
    monkeypatch.setattr(study, "train_motion", lambda _, *rest: train_classifier(network, *rest))
    monkeypatch.setattr(errors, "CHANGES", {"60 Hz": CHANGES["60 Hz"]})
    monkeypatch.setattr(errors, "MIXED", Plan(errors.Protocol.MIXED, draws=1, strangers=0))
    command.main(tmp_path, tmp_path, tmp_path / "folds", seeds=1, jobs=1)
    assert "| A skilled forger is in before the lock |" in capsys.readouterr().out
    pages = "".join((tmp_path / name).read_text() for name in command.PAGES)
    assert pages.count("<!-- table") == pages.count("-->\n\n| ") == 12
    assert "| SVC2004 Task 2 | 8 | 80 / 160 / 8 |" in pages
    assert not re.search(r"\bnan\b", pages)


def test_a_folder_without_the_corpora_is_named(tmp_path):
    with pytest.raises(InputError, match="svc2004"):
        Study(tmp_path, tmp_path)
