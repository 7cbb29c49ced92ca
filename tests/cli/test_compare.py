import io
import json
import stat
from collections import Counter

import pytest
from msgspec.structs import replace

from paraph.formats import NO_OPTIONS, read_specimen, write_signature
from paraph_cli import batch
from paraph_tools.synthetic import Writer
from paraph_verifier import comparing
from paraph_verifier.matching.matcher import Matcher
from tests.commands import paraph


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    signatures = {f"ada{n}": Writer(1).genuine(n) for n in range(6)}
    signatures |= {f"bob{n}": Writer(2).genuine(n) for n in range(6)}
    signatures |= {"forged": Writer(1).forgery(0)}
    signatures |= {"untimed": replace(signatures["ada0"], time_s=None)}
    signatures |= {"$\\weightless{$": replace(signatures["ada5"], pressure=None)}
    for name, signature in signatures.items():
        write_signature(folder / f"{name}.json", signature)
    (folder / "empty.json").touch()
    (folder / "cut.json").write_bytes((folder / "ada0.json").read_bytes()[:300])
    return lambda name: str(folder / f"{name}.json")


def references(files, name="ada"):
    return [files(f"{name}{n}") for n in range(5)]


def line(files, probe, name="ada"):
    return json.dumps({"references": references(files, name), "probe": files(probe)})


def answers_to(text, jobs=1):
    sink = io.BytesIO()
    batch.run_batch(comparing.Comparer(Matcher(), NO_OPTIONS), io.BytesIO(text), sink, jobs)
    return [json.loads(each) for each in sink.getvalue().splitlines()]


def test_the_exit_status_tells_the_decision(files):
    accepted = paraph("compare", *references(files), files("ada5"), "--json")
    rejected = paraph("compare", *references(files), files("forged"), "--method", "kholmatov:svm")
    assert (accepted.returncode, json.loads(accepted.stdout)["outcome"]) == (0, "accept")
    assert rejected.returncode == 1
    assert rejected.stdout.startswith("reject: score -")
    assert "kholmatov:differences:normalised:svm, 5 references" in rejected.stdout
    (in_batch,) = answers_to(line(files, "ada5").encode())
    assert in_batch == {"score": json.loads(accepted.stdout)["score"], "outcome": "accept"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "one reference or more"),
        (["untimed"], "untimed.json: the signature has no time"),
        (["ada1", "--method", "magic"], "choose from motion, elastic"),
        (["ada1", "--method", "envelope"], "checks a scan against scans"),
        (["ada1", "--model", "ada2"], "not a Paraph model"),
        (["ada1", "--batch", "ada2"], "--batch takes its files from its lines"),
        (["ada1", "--plot", "ada2"], "must end in .png"),
    ],
)
def test_bad_usage_is_refused_with_its_cause(files, words, cause):
    given = [files(word) if word.startswith(("ada", "untimed")) else word for word in words]
    done = paraph("compare", files("ada0"), *given)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_batch_answers_every_line_in_order_and_goes_on_after_errors(files):
    bad = {
        "{": "must be UTF-8 of the form",
        "[" * 5000: "must be UTF-8 of the form",
        '{"probe": "x"}': "references",
        json.dumps({"references": [], "probe": files("ada0")}): "0 references",
        json.dumps({"references": ["a\0b"], "probe": files("ada0")}): "null",
        "x" * (3 << 20): "longer than 1 MB",
        line(files, "missing"): "No such file",
        line(files, "empty"): "empty.json",
        line(files, "cut"): "cut.json",
    }
    good = [line(files, probe, name) for probe in ("ada5", "bob5") for name in ("ada", "bob")] * 20
    done = paraph("compare", "--batch", "-", "--jobs", 2, stdin="\n".join([*bad, *good]))
    answers = [json.loads(each) for each in done.stdout.splitlines()]
    assert done.returncode == 0
    for answer, cause in zip(answers, bad.values(), strict=False):
        assert (answer["score"], answer["outcome"]) == (None, "error")
        assert cause in answer["reason"]
    alone = [answers_to(each.encode())[0] for each in good[:4]]
    assert [answer["outcome"] for answer in alone] == ["accept", "reject", "reject", "accept"]
    assert answers[len(bad) :] == alone * 20


def test_probes_that_come_once_score_as_they_do_when_repeated(files):
    lines = "".join(
        line(files, probe) + "\n" for probe in ("bob0", "cut", "ada5", "forged")
    ).encode()
    assert answers_to(lines) * 2 == answers_to(lines * 2)


def test_a_batch_as_windows_saves_it_gives_the_same_answers(files):
    lines = [line(files, "ada5"), line(files, "forged")]
    saved = "\r\n \r\n".join(["", *lines, ""]).encode("utf-8-sig")
    assert answers_to(saved) == answers_to("\n".join(lines).encode())
    assert answers_to(b"") == []


def test_each_file_is_read_once_in_a_batch_of_several_windows(files, monkeypatch):
    reads = Counter()

    def counting(path, options):
        reads[path] += 1
        return read_specimen(path, options)

    monkeypatch.setattr(comparing, "read_specimen", counting)
    monkeypatch.setattr(batch, "WINDOW_LINES", 7)
    lines = [line(files, probe, name) for probe in ("ada5", "bob0") for name in ("ada", "bob")]
    answers = answers_to("\n".join(lines * 10).encode())
    assert answers == answers[:4] * 10
    assert list(reads.values()) == [1] * 11


@pytest.mark.parametrize(
    ("reference", "titles"),
    [
        ("ada0", ["Alignment", "Shape of", "Speed of", "Pressure of", "Timing"]),
        ("$\\weightless{$", ["No pressure to compare", "weightless"]),
    ],
)
def test_the_plot_explains_a_decision_in_a_private_file(files, tmp_path, reference, titles):
    done = paraph("compare", files(reference), files("forged"), "--plot", tmp_path / "why.svg")
    assert done.returncode == 1
    assert all(title in (tmp_path / "why.svg").read_text() for title in titles)
    assert stat.S_IMODE((tmp_path / "why.svg").stat().st_mode) == 0o600
