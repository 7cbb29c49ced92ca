"""The default method's accuracy on real signatures, and the page that reports it."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from paraph_tools.accuracy.errors import best_of_tries, cllr, rates
from paraph_tools.accuracy.pads import CHANGES
from paraph_tools.accuracy.panel import FOLDS, SIGCOMP, SUSIG, Panel
from paraph_tools.accuracy.profiles import enroll, second_session
from paraph_tools.evaluation.protocols import Plan, Truth
from paraph_tools.evaluation.rates import Scored, equal_error_rate
from paraph_verifier.matching.model import SHIPPED

PLAN = Plan(strangers=10)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Stand-ins for the folds' models. They have seen SVC2004, so no test asserts its rates."""
    folder = tmp_path_factory.mktemp("folds")
    for number in range(FOLDS):
        shutil.copy(SHIPPED / "motion.npz", folder / f"fold-{number}.npz")
    return folder


@pytest.fixture(scope="module")
def panel(shared, models):
    return Panel(shared / "corpora", models, jobs=1)


@pytest.fixture(scope="module")
def susig(panel):
    return panel.score(panel.measure(SUSIG, PLAN))


def test_susig_writers_are_told_from_their_forgers(susig):
    assert equal_error_rate(susig).value <= 2
    assert equal_error_rate(susig, Truth.RANDOM).value <= 0.8
    rejected, skilled, random = rates(susig)
    assert rejected <= 7
    assert skilled <= 2
    assert random <= 0.2


def test_the_same_threshold_holds_on_another_corpus(panel):
    rejected, skilled, _ = rates(panel.score(panel.measure(SIGCOMP, PLAN)))
    assert rejected <= 7
    assert skilled <= 5


@pytest.mark.parametrize("change", list(CHANGES)[-3:])
def test_another_pad_costs_little_and_helps_no_forger(panel, susig, change):
    changed = panel.score(panel.measure(SUSIG, Plan(strangers=1), CHANGES[change]))
    assert equal_error_rate(changed).value <= equal_error_rate(susig).value + 1.5
    assert rates(changed)[1] <= rates(susig)[1] + (0 if change == "No pressure" else 0.5)


def test_nearly_every_real_writer_can_enroll(panel):
    writers = panel.corpora[SUSIG]
    offers = [(panel.matcher_of(w), [panel.read(s.path) for s in w.genuine]) for w in writers]
    assert sum(not enroll(*offer)[0] for offer in offers) <= 0.03 * len(writers)


def test_following_real_writers_rejects_them_less(panel):
    def rejects(follows):
        steps = [s for w in panel.corpora[SUSIG][:40] for s in second_session(panel, w, follows)]
        return steps.count((True, False))

    assert rejects(True) < rejects(False)


def trials(writer, truth, score):
    return Scored(np.array(writer), np.array(truth), np.array(score), np.zeros((len(score), 3)))


def test_three_tries_never_span_two_writers_or_two_kinds():
    best = best_of_tries(trials([0] * 6 + [1] * 3, [0] * 4 + [1] * 5, [1, 0, 0, -1, 9, 9, 2, 3, 4]))
    assert (best.writer.tolist(), best.score.tolist()) == ([0, 0, 1], [1, 0, 4])


def test_scores_that_say_nothing_cost_one_bit():
    assert cllr(trials([0, 0], [0, 1], [0.0, 0.0])) == pytest.approx(1)


def build_page(corpora, output, models):
    options = ["--output", output, "--models", models, "--jobs", "1"]
    command = [sys.executable, "-m", "paraph_tools.accuracy", corpora, *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_one_command_writes_the_whole_page(shared, models, tmp_path):
    few = ("svc2004/*/U[1-4]S*", "susig-visual/**/00[1-489]_*", "sigcomp2011-dutch/*/*00[1-4]_*")
    for path in (path for pattern in few for path in (shared / "corpora").glob(pattern)):
        link = tmp_path / path.relative_to(shared / "corpora")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    done = build_page(tmp_path, tmp_path / "page.md", models)
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "page.md").read_text()
    assert len(re.findall(r"^\| --- ", page, re.MULTILINE)) == 8
    assert "| SVC2004 Task 2 | cross-session | 4 | 40 / 80 / 12 |" in page
    assert not re.search(r"\$|\bnan\b", page)


def test_a_folder_without_the_corpora_is_named(models, tmp_path):
    done = build_page(tmp_path, tmp_path / "page.md", models)
    assert done.returncode == 2
    assert "svc2004" in done.stderr
    assert not (tmp_path / "page.md").exists()
