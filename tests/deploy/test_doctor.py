"""`paraph doctor` under PARAPH_HOME. tests/system covers an installed machine."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from paraph.signature import Point, Signature
from paraph_deploy.checks import swap
from paraph_deploy.checks.sample_rate import judge_rate
from paraph_tools.simulated.sandbox import Sandbox
from paraph_tools.synthetic import Writer
from paraph_verifier.store.keyfile import create_key_file
from tests.commands import paraph


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("home")) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def once_served(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("home"), pad=False) as sandbox:
        return sandbox.home


@pytest.fixture
def home(once_served, tmp_path):
    """A store and its key, with no service running."""
    for name in ("paraph.toml", "store.db", "store.key"):
        shutil.copy(once_served / name, tmp_path)
    return tmp_path


def faults(home, check):
    done = paraph("doctor", "--json", home=home)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["healthy"] else 3)
    found = [f for f in report["findings"] if f["status"] == "fault" and f["check"] == check]
    return "\n".join(f"{finding['message']}: {finding['mend']}" for finding in found)


def draw_for_doctor(running, option, drawing):
    with subprocess.Popen(
        [sys.executable, "-m", "paraph_cli", "doctor", option, "--json"],
        env={**os.environ, "PARAPH_HOME": str(running.home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as doctor:
        for _prompt in doctor.stderr:
            running.pad.play(drawing)
        findings = json.load(doctor.stdout)["findings"]
    return doctor.returncode, findings


def test_a_sound_machine_passes_and_the_pads_rate_is_measured(running):
    status, findings = draw_for_doctor(running, "--rate", Writer(1).genuine(0))
    assert status == 0
    checks = ["settings", "key", "store", "sockets", "verifier", "pads", "doors", "rate"]
    assert [finding["check"] for finding in findings] == checks
    assert findings[-1]["message"].startswith("simulated gives")


def test_doctor_works_out_the_axes_and_its_mend_sets_the_pad_upright(running):
    # A panel whose x grows downwards and whose y grows to the right gives this for an upright L.
    places = [(40 * step, 0) for step in range(40)] + [(1600, -40 * step) for step in range(25)]
    mark = Signature.from_strokes([[Point(at / 100, *place) for at, place in enumerate(places)]])
    settings = running.home / "paraph.toml"
    before = settings.read_text()

    def restart_with(text):
        running.stop("capture")
        running.wait_for(lambda status: not status.pads)
        settings.write_text(text)
        running.start("capture")

    status, findings = draw_for_doctor(running, "--axes", mark)
    assert (status, findings[-1]["status"]) == (3, "fault")
    assert 'axes = "down-right"' in findings[-1]["mend"]
    restart_with(before.replace("[[capture.serial]]", '[[capture.serial]]\naxes = "down-right"'))
    try:
        status, findings = draw_for_doctor(running, "--axes", mark)
        assert (status, findings[-1]["check"], findings[-1]["status"]) == (0, "axes", "ok")
    finally:
        restart_with(before)


def test_a_pad_that_is_named_must_exist(running):
    assert paraph("doctor", "--pad", "simulated", home=running.home).returncode == 0
    done = paraph("doctor", "--pad", "nosuch", home=running.home)
    assert (done.returncode, "no pad nosuch; it has simulated" in done.stdout) == (3, True)


def test_a_socket_open_to_everyone_is_a_fault(running):
    folder = running.home / "run/admin"
    folder.chmod(0o755)
    try:
        assert f"chmod 700 {folder}" in faults(running.home, "sockets")
    finally:
        folder.chmod(0o700)


def test_a_stopped_daemon_is_told_from_an_unplugged_pad(running):
    running.stop("capture")
    running.wait_for(lambda status: not status.pads)
    assert "run `paraph capture`" in faults(running.home, "pads")
    running.pad.unplug()
    assert "plug it in" in faults(running.home, "pads")
    running.pad.plug()
    running.start("capture")
    assert faults(running.home, "pads") == ""


def test_with_no_verifier_it_says_how_to_start_one_and_still_checks_the_store(home):
    done = paraph("doctor", home=home)
    assert done.returncode == 3
    assert "-> run `paraph serve`" in done.stdout
    assert "is sound, and the key opens it" in done.stdout


def test_a_readable_key_is_a_fault(home):
    (home / "store.key").chmod(0o644)
    assert "chmod 600" in faults(home, "key")


def test_a_lost_key_is_to_be_put_back_and_is_not_made_anew(home):
    (home / "store.key").unlink()
    assert "put it back" in faults(home, "key")
    assert not (home / "store.key").exists()


def test_another_stores_key_is_a_fault(home):
    (home / "store.key").unlink()
    create_key_file(home / "store.key")
    assert "this store's own key" in faults(home, "store")


@pytest.mark.parametrize("offset", [0, 3072])
def test_a_damaged_store_is_a_fault_and_is_left_as_it_is(home, offset):
    store = home / "store.db"
    with store.open("r+b") as stream:
        stream.seek(offset)
        stream.write(b"\xff" * 4096)
    damaged = store.read_bytes()
    assert "paraph restore" in faults(home, "store")
    assert store.read_bytes() == damaged


def test_a_mistake_in_the_settings_is_named(home):
    (home / "paraph.toml").write_text("[verifier]\nstrictnes = 'strict'\n")
    assert "strictnes" in faults(home, "settings")


def test_a_door_is_not_asked_for_a_store_but_for_its_keys(tmp_path):
    (tmp_path / "paraph.toml").write_text("[site]\nverifiers = ['127.0.0.1']\n")
    assert "keys issue NAME --role pad" in faults(tmp_path, "key")
    assert faults(tmp_path, "store") == ""


def test_only_a_verifier_for_remote_doors_may_have_no_pad(tmp_path):
    assert "no pad is seen" in faults(tmp_path, "pads")
    (tmp_path / "paraph.toml").write_text("[verifier]\nlisten = '127.0.0.1'")
    assert faults(tmp_path, "pads") == ""


def test_an_empty_home_stays_empty(tmp_path):
    assert faults(tmp_path, "verifier")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("has_cgroup", "areas", "status"), [(True, 1, "ok"), (False, 1, "fault"), (False, 0, "warning")]
)
def test_swap_without_the_memory_cgroup_is_a_fault(
    tmp_path, monkeypatch, has_cgroup, areas, status
):
    monkeypatch.setattr(swap, "SWAP_AREAS", tmp_path / "swaps")
    monkeypatch.setattr(swap, "SWAP_LIMIT", tmp_path if has_cgroup else tmp_path / "missing")
    swap.SWAP_AREAS.write_text("Filename Type Size\n" + "/var/swap file 524284\n" * areas)
    assert [finding.status for finding in swap.check_swap(None)] == [status]


def scribble(times_s):
    strokes = [[Point(start + time, time, time) for time in times_s] for start in (0, 10)]
    return Signature.from_strokes(strokes, pad="pad")


@pytest.mark.parametrize(("rate_hz", "status"), [(200, "ok"), (60, "warning"), (25, "fault")])
def test_the_rate_leaves_out_the_time_between_strokes(rate_hz, status):
    finding = judge_rate(scribble([tick / rate_hz for tick in range(rate_hz)]))
    assert finding.status == status
    assert f"gives {rate_hz} samples" in finding.message


def test_samples_that_come_in_bursts_give_their_mean_rate():
    finding = judge_rate(scribble([tick // 4 * 0.02 for tick in range(201)]))
    assert "gives 200 samples a second; the longest gap was 20 ms" in finding.message


def test_a_tap_is_too_little_to_measure():
    assert judge_rate(scribble([0, 0, 0.01])).status == "skipped"
