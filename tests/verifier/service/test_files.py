"""Verifying cheques and other files through the service."""

import csv
import io
import json
import shutil

import pytest

from paraph.client import Refused
from paraph.formats import read_specimen, write_signature
from paraph_tools.demos.web.cast import enroll_cast, queue_a_scan
from tests.commands import paraph
from tests.inks import confident
from tests.peers import enroll, stranger


@pytest.fixture
def forms(shared):
    return shared / "cases" / "printed-form"


@pytest.fixture
def holder(verifier, forms, request):
    """An id that is enrolled from whole forms."""
    name, files = request.node.name[:100], sorted(forms.glob("ref-*.png"))
    assert paraph("enroll", name, *files, home=verifier.home).returncode == 0
    return name


@pytest.fixture
def waiting(admin):
    """The review of an uncertain scan of Grace's."""
    enroll_cast(admin)
    queue_a_scan(admin)
    yield admin.reviews()[0].review
    for user in ("Ada", "Grace"):
        admin.erase(user)


def test_a_cheque_gets_a_receipt_a_place_and_one_accept(verifier, admin, holder, forms, tmp_path):
    command = ("verify", holder, forms / "owner.png", "--reference", "cheque 7", "--json")
    answer = tmp_path / "answer.json"
    answer.write_text(paraph(*command, home=verifier.home).stdout)
    assert paraph("receipt", answer, "--key", admin.status().receipt_key).returncode == 0
    result = json.loads(answer.read_text())
    assert json.loads(result["receipt"]["payload"])["ink_from"] == "file"
    assert result["place"]["left"] > read_specimen(forms / "owner.png").width / 3
    assert json.loads(paraph(*command, home=verifier.home).stdout)["reason"] == "replay"
    assert [r.reference for r in admin.audit(user=holder, action="verify-file")] == ["cheque 7"] * 2
    assert admin.user(holder).failures == 0


def test_an_unsigned_form_is_an_error_and_no_failure(verifier, admin, holder, forms):
    done = paraph("verify", holder, forms / "unsigned.png", "--json", home=verifier.home)
    assert (done.returncode, json.loads(done.stdout)["outcome"]) == (2, "error")
    assert admin.user(holder).failures == 0


def test_forged_cheques_do_not_lock_their_victim_out_of_the_pad(pad, client, admin, holder, forms):
    enroll(admin, holder, mode="add")
    forged = read_specimen(forms / "stranger.png")
    assert [admin.submit(holder, forged).outcome for _ in range(6)] == ["reject"] * 5 + ["locked"]
    assert pad.verify(client, holder, confident(0)).accepted
    assert admin.user(holder).scans_locked
    admin.unlock(holder)
    assert admin.submit(holder, read_specimen(forms / "owner.png")).accepted


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_an_uncertain_scan_is_queued_once_and_its_verdict_names_it(admin, waiting, verdict):
    scan = admin.review(waiting).scan
    again = admin.submit("Grace", scan)
    assert (again.outcome, again.review, len(admin.reviews())) == ("uncertain", waiting, 1)
    admin.close_review(waiting, verdict)
    assert [r.reference for r in admin.audit(user="Grace", action="review")] == [waiting]
    assert admin.submit("Grace", scan).reason == "replay"
    with pytest.raises(Refused, match="no longer in the queue"):
        admin.close_review(waiting, "accept")


def test_a_folder_gives_a_row_for_each_file_whatever_is_in_it(verifier, holder, forms, tmp_path):
    for user, name, source in (
        (holder, "=1.png", "owner.png"),
        (holder, "2.png", "stranger.png"),
        (holder, "10.png", "unsigned.png"),
        ("nobody", "1.png", "owner.png"),
    ):
        (tmp_path / user).mkdir(exist_ok=True)
        shutil.copy(forms / source, tmp_path / user / name)
    (tmp_path / holder / "Thumbs.db").touch()
    done = paraph("verify", "--from", tmp_path, home=verifier.home)
    rows = {row["file"]: row["outcome"] for row in csv.DictReader(io.StringIO(done.stdout))}
    assert rows == {
        "nobody/1.png": "not-enrolled",
        f"{holder}/2.png": "reject",
        f"{holder}/10.png": "error",
        f"{holder}/=1.png": "accept",
    }
    assert (done.returncode, "1 accept" in done.stderr) == (1, True)
    again = paraph("verify", holder, tmp_path / holder, home=verifier.home)
    rows = {row["file"]: row["reason"] for row in csv.DictReader(io.StringIO(again.stdout))}
    assert rows == {"2.png": "mismatch", "10.png": "unusable", "'=1.png": "replay"}
    (tmp_path / "loose.png").touch()
    assert "no person's folder" in paraph("verify", "--from", tmp_path, home=verifier.home).stderr


def test_checking_a_folder_again_costs_no_tries(verifier, admin, user, tmp_path):
    for number, ink in enumerate([*map(confident, range(6)), stranger()]):
        write_signature(tmp_path / f"{number}.json", ink)
    for _ in range(2):
        paraph("verify", user, tmp_path, home=verifier.home)
        assert admin.user(user).failures == 1
