import io
import json
import os
import re
import subprocess
import sys

import pytest
from rich.console import Console

from paraph.errors import Fault
from paraph.formats import write_signature
from paraph.outcome import Outcome
from paraph.signature import Point, Signature
from paraph_tools.demos import story as demo
from paraph_tools.demos.corpus import CorpusReport, Played
from paraph_tools.synthetic import Writer
from tests.commands import paraph, until


def test_the_story_is_told_and_touches_no_real_store(tmp_path):
    done = paraph("demo", home=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "synthetic" in done.stdout
    outcomes = re.findall(r"^ +(enrolled|accept|reject)\b", done.stdout, re.MULTILINE)
    assert outcomes == ["enrolled", "accept", "reject", "reject"]
    assert "replay" in done.stdout.partition("audit trail")[2]
    assert not list(tmp_path.iterdir())


def test_a_wrong_outcome_fails_the_demo(tmp_path, monkeypatch):
    monkeypatch.setattr(demo._Story, "enroll", lambda *_: None)
    with pytest.raises(Fault, match=r"was not-enrolled.* should have been accept"):
        demo.tell_story(tmp_path, Console(file=io.StringIO()))


def test_a_stopped_demo_leaves_nothing_behind(tmp_path):
    command = [sys.executable, "-m", "paraph_cli", "demo"]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path)}) as process:
        until(lambda: list(tmp_path.glob("*/store.db")), 300)
        process.terminate()
    assert process.returncode != 0
    assert not list(tmp_path.iterdir())


def test_a_corpus_gets_the_outcomes_of_compare_and_a_refused_writer_is_named(tmp_path):
    tap = Signature.from_strokes([[Point(i / 100, i, 0) for i in range(3)]])
    # A stranger who goes on after a pause: cut short at first, and so played twice.
    strokes = Writer(3).genuine().strokes()
    late = [Point(p.time_s + strokes[-1][-1].time_s + 1.1, *p[1:]) for p in strokes[0][:30]]
    hesitant = Signature.from_strokes([*strokes, late], units_per_mm=100)
    own = {"1": [tap] * 6, "2": [Writer(2).genuine(number) for number in range(6)]}
    for name, genuine in own.items():
        for truth, signatures in (("genuine", genuine), ("forgery", [hesitant])):
            (folder := tmp_path / name / truth).mkdir(parents=True)
            for number, signature in enumerate(signatures):
                write_signature(folder / f"{number}.json", signature)
    done = paraph("demo", "--corpus", tmp_path, "--writers", 1, "--probes", 1, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    report = json.loads(done.stdout)
    assert (report["writers"], report["agreed"]) == (1, 2)
    assert [attempt["pad"] for attempt in report["attempts"]] == ["accept", "reject"]
    assert list(report["passed_over"]) == [f"{tmp_path.name}/1"]


def test_too_many_differences_fail_and_each_is_listed():
    same = Played("a", True, Outcome.ACCEPT, Outcome.ACCEPT, None)
    other = Played("b", True, Outcome.REJECT, Outcome.ACCEPT, "replay")
    assert CorpusReport(10, 97, [same] * 97 + [other] * 3, {}).passed
    report = CorpusReport(10, 96, [same] * 96 + [other] * 4, {})
    assert not report.passed
    assert report.summary().count("b: reject on the pad (replay), but accept") == 4
    assert not CorpusReport(0, 0, [], {}).passed


def test_a_folder_that_is_no_corpus_is_bad_input(tmp_path):
    done = paraph("demo", "--corpus", tmp_path)
    assert done.returncode == 2
    assert "holds no corpus" in done.stderr
