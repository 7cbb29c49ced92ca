"""`paraph record` and `paraph devices`, with the pad free and with the daemon holding it."""

import json
import os
import subprocess
import sys

import pytest

from paraph.formats import read_signature
from paraph_drivers.recordings import read_recording
from paraph_tools.simulated.pad import SimulatedPad
from paraph_tools.simulated.sandbox import Sandbox
from tests.commands import paraph
from tests.daemon.rig import scribble, write_settings


@pytest.fixture
def pad(tmp_path):
    write_settings(tmp_path, "pause_s = 0.3")
    with SimulatedPad(tmp_path / "simulated") as simulated:
        yield simulated


def record(home, act, *arguments):
    with subprocess.Popen(
        [sys.executable, "-m", "paraph_cli", "record", *map(str, arguments)],
        env={**os.environ, "PARAPH_HOME": str(home)},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stderr.readline() == "Sign on the pad.\n"
        act()
        said = process.stderr.read()
    return process.returncode, said


def states(home):
    reports = json.loads(paraph("devices", "--json", home=home).stdout)
    return {report["name"]: (report["state"], report["reason"]) for report in reports}


def test_a_signature_is_saved_privately(tmp_path, pad):
    file = tmp_path / "mine.json"
    assert record(tmp_path, lambda: pad.play(scribble(0.3)), file) == (0, "")
    assert sum(read_signature(file).down) == 30
    assert file.stat().st_mode & 0o777 == 0o600


def test_raw_bytes_are_saved_and_read_back(tmp_path, pad):
    file = tmp_path / "mine.raw"
    assert record(tmp_path, lambda: pad.play(scribble(0.3)), file, "--raw") == (0, "")
    assert [len(stroke) for stroke in read_recording(file).strokes] == [30]


def test_nothing_is_saved_if_nobody_signs_or_the_pad_goes(tmp_path, pad):
    file = tmp_path / "mine.json"
    assert paraph("record", file, "--timeout", 0.1, home=tmp_path).returncode == 1
    status, said = record(tmp_path, pad.unplug, file)
    assert (status, "unplugged" in said, file.exists()) == (3, True, False)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("old.json", "--yes"), ("no/such.json", "folder that exists"), ("mine.xyz", "xyz")],
)
def test_a_bad_target_is_refused_before_anyone_signs(tmp_path, name, complaint):
    (tmp_path / "old.json").write_text("kept")
    done = paraph("record", tmp_path / name, home=tmp_path)
    assert (done.returncode, complaint in done.stderr) == (2, True)
    assert (tmp_path / "old.json").read_text() == "kept"


def test_devices_says_which_pad_answers_and_why_another_does_not(tmp_path, pad):
    write_settings(tmp_path, ports=["simulated", "absent"])
    assert states(tmp_path) == {
        "simulated": ("ready", None),
        "absent": ("unusable", "it is not plugged in"),
    }
    assert "absent: unusable" in paraph("devices", home=tmp_path).stdout
    assert "choose a pad" in paraph("record", tmp_path / "a.json", home=tmp_path).stderr


def test_while_the_daemon_holds_the_pad_the_verifier_takes_the_signature(tmp_path):
    file = tmp_path / "mine.json"
    with Sandbox(tmp_path, "[capture]\npause_s = 0.3") as sandbox:
        assert states(tmp_path) == {"simulated": ("in-use", None)}
        assert record(tmp_path, lambda: sandbox.pad.play(scribble(0.3)), file) == (0, "")
        raw = paraph("record", tmp_path / "mine.raw", "--raw", home=tmp_path)
    assert sum(read_signature(file).down) == 30
    assert (raw.returncode, "stop it first" in raw.stderr) == (3, True)
