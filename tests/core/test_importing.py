import json
import os

import pytest

from paraph.errors import Fault
from paraph.formats import read_specimen, write_signature
from paraph.importing import import_people
from paraph_tools.simulated.sandbox import Sandbox
from paraph_tools.synthetic import Writer
from tests.commands import paraph


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("home"), pad=False) as sandbox:
        yield sandbox


def person(folder, seed, count=5, suffix=".json"):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        write_signature(folder / f"{number}{suffix}", Writer(seed).genuine(number))
    return folder


def run(sandbox, folder, *options):
    done = paraph("enroll", "--from", folder, "--json", *options, home=sandbox.home)
    assert "Enrolling" in done.stderr
    return done.returncode, json.loads(done.stdout)


def test_people_are_imported_refusals_explained_and_a_second_run_is_safe(sandbox, tmp_path):
    (person(tmp_path / "ada", 1) / ".DS_Store").write_bytes(b"\0")
    (person(tmp_path / "bo", 2, suffix=".csv") / "Thumbs.db").write_bytes(b"\0")
    person(tmp_path / "cy", 3, count=14, suffix=".iso")
    (person(tmp_path / "damaged", 4) / "9.json").write_text("{")
    (tmp_path / "empty").mkdir()
    person(tmp_path / "few", 5, count=2)
    status, report = run(sandbox, tmp_path)
    assert (status, report["enrolled"], report["trimmed"]) == (1, ["ada", "bo", "cy"], ["cy"])
    reasons = {each["user"]: each["reason"] for each in report["refused"]}
    assert reasons == {"damaged": "bad-file", "empty": "no-files", "few": "too-few"}
    assert "9.json" in report["refused"][0]["message"]
    admin = sandbox.admin()
    assert admin.submit("bo", Writer(2).genuine(20)).accepted
    before = admin.export("ada")

    (tmp_path / "damaged/9.json").unlink()
    done = paraph("enroll", "--from", tmp_path, home=sandbox.home)
    assert "1 enrolled, 3 already enrolled" in done.stdout
    assert "refused few: " in done.stdout
    after = admin.export("ada")
    assert (after.profile, after.references) == (before.profile, before.references)


def test_forgeries_beside_the_genuine_folder_are_never_enrolled(sandbox, tmp_path):
    person(tmp_path / "dee/genuine/first", 6)
    person(tmp_path / "dee/forgery", 7)
    assert run(sandbox, tmp_path)[0] == 0
    assert sandbox.admin().export("dee").references == tuple(map(Writer(6).genuine, range(5)))


def test_adding_the_same_files_again_adds_nothing(sandbox, tmp_path):
    person(tmp_path / "eve", 8)
    run(sandbox, tmp_path)
    assert run(sandbox, tmp_path, "--add")[0] == 1
    assert sandbox.admin().user("eve").pen_references == 5


def test_a_name_that_is_no_id_is_refused_and_shown_as_text(sandbox, tmp_path):
    person(tmp_path / "a\x1b[2J", 9)
    person(tmp_path / os.fsdecode(b"b\xff"), 9)
    _, report = run(sandbox, tmp_path)
    assert [each["user"] for each in report["refused"]] == [r"a\x1b[2J", r"b\udcff"]


def test_a_folder_without_people_is_bad_input(sandbox, tmp_path):
    done = paraph("enroll", "--from", person(tmp_path, 1), home=sandbox.home)
    assert done.returncode == 2
    assert "one for each person" in done.stderr


def test_without_a_verifier_it_is_a_fault_and_nobody_is_blamed(tmp_path):
    person(tmp_path / "people/ada", 1)
    with pytest.raises(Fault):
        import_people(tmp_path / "people", consent="test", home=tmp_path / "home")


def test_an_import_that_loses_its_verifier_stops_and_can_be_resumed(tmp_path, monkeypatch):
    folder = tmp_path / "people"
    for seed in range(8):
        person(folder / f"p{seed}", seed)
    with Sandbox(tmp_path / "home", pad=False) as sandbox:

        def read_then_kill(path, reading):
            if path == folder / "p6/0.json":
                sandbox.kill("serve")
            return read_specimen(path, reading)

        monkeypatch.setattr("paraph.importing.read_specimen", read_then_kill)
        with pytest.raises(Fault, match="run the same command again"):
            import_people(folder, consent="test", home=sandbox.home)
        sandbox.start("serve")
        status, report = run(sandbox, folder)
        assert status == 0
        assert len(report["already_enrolled"]) >= 4
        assert "p6" in report["enrolled"]
        assert [user.pen_references for user in sandbox.admin().users()] == [5] * 8
