"""The commands for people, their lists and their export, on a real verifier."""

import json
from datetime import date

import pytest

from paraph.places import Places
from paraph_deploy.old_badge_list import import_old_list
from paraph_deploy.plan import InstallPlan
from paraph_tools.simulated.sandbox import Sandbox
from tests.browser.helpers import MARKUP
from tests.commands import paraph
from tests.peers import enroll, genuine, quick_pad, stranger

SETTINGS = "[terminal.badge]\nreader = 'Acme'"


@pytest.fixture(scope="module")
def verifier(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("home"), SETTINGS, pad=False)
    with sandbox, quick_pad(sandbox, "front") as sandbox.front:
        assert [door.name for door in sandbox.admin().doors()] == ["front"]
        yield sandbox


@pytest.fixture
def run(verifier):
    return lambda *arguments: paraph(*arguments, home=verifier.home)


def test_one_person_is_added_changed_suspended_and_listed(run, verifier):
    added = run("users", "add", "e1", "--name", "Ann", "--badge", "007", "--doors", "FRONT,lab")
    assert "front, lab" in added.stdout
    assert "No door is called lab yet" in added.stderr
    assert "e1" not in run("users", "list", "--json").stdout
    assert "not enrolled" in run("users", "list", "--all").stdout
    assert verifier.admin().status().users == len(verifier.admin().users())
    enroll(verifier.admin(), "e1")
    for arguments, reason in [
        (("suspend", "e1"), "suspended"),
        (("change", "e1", "--doors", "none"), "suspended"),
        (("reinstate", "e1"), "wrong-door"),
        (("change", "e1", "--doors", "all", "--last-day", "2026-01-01"), "after-last-day"),
        (("change", "e1", "--last-day", "today"), None),
    ]:
        assert run("users", *arguments).returncode == 0
        assert verifier.front.verify(verifier.client(), "e1", genuine(5)).reason == reason


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("users", "change", "nobody", "--name", "x"), "nobody is enrolled as nobody"),
        (("users", "change", "e1"), "say what to change"),
        (("users", "add", "e2", "--last-day", "1/2/27"), "day or the month"),
        (("users", "pin", "e1"), "either --until"),
        (("report", "January"), "is no month"),
    ],
)
def test_a_slip_is_named(run, arguments, cause):
    done = run(*arguments)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_an_import_asks_first_and_one_bad_line_changes_nobody(run, verifier, tmp_path):
    staff = tmp_path / "staff.csv"
    staff.write_text("id,badge,room\ni1,11,a\ni2,1.1E+9,b\n")
    assert "line 3" in run("users", "import", staff, "--yes").stderr
    staff.write_text("id,badge,room\ni1,11,a\ni2,12,b\n")
    asked = run("users", "import", staff)
    assert (asked.returncode, "pass --yes" in asked.stderr) == (2, True)
    assert "add    i1: badges: 11; doors: all" in asked.stdout
    assert "These columns are ignored: room." in asked.stdout
    assert verifier.admin().find_people(text="i1").total == 0
    for is_imported in (True, False):
        done = run("users", "import", staff, "--yes", "--json")
        assert json.loads(done.stdout)["imported"] is is_imported


def test_a_doors_own_list_is_imported_for_that_door_alone(run, verifier):
    old, plan = verifier.home / "badges.csv", InstallPlan.read(Places.find(verifier.home))
    assert import_old_list(plan) is None
    verifier.admin().change_person("holder", is_new=True, add_badges=("31",))
    old.write_text("badge,id,name\n31,o1,Olga\n")
    assert "was not imported: both holder and o1 would hold" in import_old_list(plan)
    old.write_text("badge,id,name\n32,o1,Olga\n")
    assert "--door PAD" in run("doctor").stdout
    assert "would open them all" in run("users", "import", old, "--yes").stderr
    assert "the doors are: front" in run("users", "import", old, "--door", "frnt", "--yes").stderr
    assert "for the door front" in import_old_list(plan)
    assert verifier.admin().user("o1").details.doors == ("front",)
    old.write_text("badge,id\n33,o2\n")
    assert run("users", "import", old, "--door", "front", "--yes").returncode == 0
    assert (old.exists(), verifier.admin().user("o2").details.badges) == (False, ("33",))


def test_a_report_counts_attempts_and_keeps_names_as_text(run, verifier):
    enroll(verifier.admin(), "r1")
    verifier.admin().change_person("r1", name="=1+1")
    for signature in (stranger(), genuine(5)):
        verifier.front.verify(verifier.client(), "r1", signature)
    assert '"r1","\'=1+1",2,1,0,1,0,0,0,0' in run("report", "--by", "person", "--csv").stdout
    assert f"Attempts in {date.today():%B %Y}\nDOOR   ATTEMPTS" in run("report").stdout
    assert json.loads(run("report", "last", "--json").stdout)["rows"][0]["attempts"] == 0
    tries = list(verifier.admin().audit(user="r1", action="verify"))
    assert [each.score >= each.pass_mark for each in tries] == [False, True]
    assert tries[1].pass_mark == pytest.approx(tries[0].pass_mark + 1.4)


def test_an_export_comes_with_a_page_that_shows_it(run, verifier, tmp_path, page):
    enroll(verifier.admin(), "x1")
    verifier.admin().change_person("x1", name=MARKUP, add_badges=("4242",))
    verifier.front.verify(verifier.client(), "x1", stranger())
    assert run("users", "export", "x1", tmp_path / "x1.json").returncode == 0
    assert json.loads((tmp_path / "x1.json").read_text())["profile"]["details"]["name"] == MARKUP
    assert (tmp_path / "x1.json.html").stat().st_mode & 0o077 == 0
    page.goto((tmp_path / "x1.json.html").as_uri())
    assert page.locator("h1").inner_text() == f"What is stored about {MARKUP}"
    assert (
        page.locator("img").evaluate_all("all => all.map((i) => i.naturalWidth > 0)") == [True] * 5
    )
    for text in ("4242", "signed form", "Rejected: the signature does not match", "(needed 0.15)"):
        assert text in page.locator("body").inner_text()
