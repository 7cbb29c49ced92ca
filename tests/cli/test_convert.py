import json
from statistics import correlation

import pytest
from msgspec.structs import replace

from paraph.formats import read_signature, write_signature
from paraph_tools.synthetic import Writer
from tests.commands import paraph

PEN_FORMATS = ["paraph", "iso", "inkml", "signature-pad", "csv"]


@pytest.fixture
def source(tmp_path):
    write_signature(tmp_path / "source.json", Writer(0).genuine())
    return tmp_path / "source.json"


def assert_every_format_keeps_the_outcome(folder, references, probes):
    rows = []
    for index, probe in enumerate(probes):
        rows.append({"references": references, "probe": probe})
        for name in PEN_FORMATS:
            write_signature(folder / f"{index}.{name}", read_signature(probe), name)
            rows.append({"references": references, "probe": folder / f"{index}.{name}"})
    (folder / "batch").write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
    lines = paraph("compare", "--batch", folder / "batch").stdout.splitlines()
    answers, size = list(map(json.loads, lines)), 1 + len(PEN_FORMATS)
    assert len(answers) == len(rows)
    assert {answer["outcome"] for answer in answers} == {"accept", "reject"}
    for index, answer in enumerate(answers):
        original = answers[index - index % size]
        assert answer == {**original, "score": pytest.approx(original["score"], abs=0.1)}


def test_synthetic_signatures_keep_their_outcome_through_every_format(tmp_path):
    writer = Writer(1)
    paths = [tmp_path / f"s{number}.json" for number in range(7)]
    for number, path in enumerate(paths):
        write_signature(path, writer.genuine(number) if number < 6 else writer.forgery())
    assert_every_format_keeps_the_outcome(tmp_path, paths[:5], paths[5:])


def test_real_signatures_keep_their_outcome_through_every_format(tmp_path, shared):
    paths = [shared / f"corpora/svc2004/Task2/U2S{number}.TXT" for number in range(1, 31)]
    assert_every_format_keeps_the_outcome(tmp_path, paths[:5], paths[5:])


@pytest.mark.parametrize(
    ("name", "options", "start", "lost"),
    [
        ("a.iso", [], b"SDI\0 10\0", ["precision beyond 16 bits a value"]),
        ("a.InkML", [], b"<?xml", []),
        ("a.json", ["--to", "signature-pad"], b'[{"points"', []),
        ("a.csv", [], b"stroke,x (100 per mm),y up (100 per mm),time (ms)", ["the pad's name"]),
        ("a.svg", [], b"<svg", ["time", "pressure"]),
        ("a.png", [], b"\x89PNG", ["time", "pressure"]),
    ],
)
def test_convert_writes_each_format_and_says_what_it_lost(source, name, options, start, lost):
    done = paraph("convert", source, source.with_name(name), *options, "--json")
    assert json.loads(done.stdout)["lost"] == lost
    assert source.with_name(name).read_bytes().startswith(start)


def test_nothing_is_replaced_unasked(source):
    target, before = source.with_name("a.csv"), source.read_bytes()
    target.write_text("precious")
    done = paraph("convert", source, target)
    assert (done.returncode, target.read_text()) == (2, "precious")
    assert "--yes" in done.stderr
    assert paraph("convert", source, target, "--yes").returncode == 0
    assert read_signature(target).x == read_signature(source).x
    assert paraph("convert", source, source, "--to", "svg", "--yes").returncode == 2
    assert source.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.iso", "needs a time"), ("a.doc", "end it in"), ("no/a.csv", "cannot write")],
)
def test_what_cannot_be_written_leaves_no_file(tmp_path, name, cause):
    write_signature(tmp_path / "still.json", replace(Writer(0).genuine(), time_s=None))
    done = paraph("convert", tmp_path / "still.json", tmp_path / name)
    assert done.returncode == 2
    assert cause in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["still.json"]


def test_a_recording_becomes_a_signature(tmp_path, shared):
    paraph("convert", shared / "recordings/epadlink-epad-scribble.json", tmp_path / "a.inkml")
    assert len(read_signature(tmp_path / "a.inkml").strokes()) == 2


@pytest.mark.parametrize(
    ("panel", "axes"),
    [("straight", "right-down"), ("y-inverted", "right-up"), ("swapped-inverted", "down-left")],
)
def test_a_panels_recording_is_set_upright_once_its_axes_are_stated(tmp_path, shared, panel, axes):
    cases, target = shared / "cases", tmp_path / "upright.json"
    paraph("convert", cases / f"panel-axes/{panel}.evtest", target, "--axes", axes)
    upright, probe = read_signature(target), read_signature(cases / "refs/probe.json")
    for axis in ("x", "y"):
        ours, theirs = (
            [getattr(point, axis) for stroke in each.strokes() for point in stroke]
            for each in (upright, probe)
        )
        assert correlation(ours, theirs) > 0.999
    assert paraph("compare", *sorted(cases.glob("refs/[1-5].json")), target).returncode == 0


def test_axes_are_refused_for_what_is_no_recording(source, tmp_path):
    done = paraph("convert", source, tmp_path / "out.json", "--axes", "left-up")
    assert (done.returncode, "recording of a device" in done.stderr) == (2, True)
