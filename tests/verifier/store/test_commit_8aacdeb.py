"""What commit 8aacdeb wrote opens whole. `commit-8aacdeb/make.py` tells what the files hold."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.store.clock import DAY_S
from paraph_verifier.store.database import Database
from tests.commands import paraph
from tests.peers import genuine
from tests.stores import Home, references_of, signatures

MADE = Path(__file__).with_name("commit-8aacdeb")
EXPECTED = json.loads((MADE / "expected.json").read_text())
LOOK_ALIKE = "bo\u200b  b"


@pytest.fixture
def old(tmp_path):
    shutil.copytree(MADE, tmp_path / "old")
    for key in tmp_path.glob("old/store.key*"):
        key.chmod(0o600)
    home = Home(tmp_path / "old", settings="audit_days = 1e6")
    yield home
    home.stop()


def test_the_store_opens_whole_and_a_look_alike_id_stays_reachable(old):
    with Sandbox(old.folder, "[verifier]\naudit_days = 1e6", pad=False) as sandbox:
        admin = sandbox.admin()
        assert admin.check_audit(EXPECTED["audit_head"]).intact
        assert admin.status().receipt_key == EXPECTED["receipt_key"]
        assert admin.keys().verifier_key == EXPECTED["verifier_key"]
        ada = admin.export("ada")
        assert EXPECTED["ada"].items() <= msgspec.to_builtins(ada.profile).items()
        assert [consent.note for consent in ada.profile.consents] == ["signed form"]
        assert [item.x[10] for item in ada.references] == EXPECTED["ada_x"]
        assert admin.submit("ada", genuine(5)).reason == "replay"
        assert r"bo\u200b  b" in paraph("users", "list", home=old.folder).stdout
        assert admin.submit(LOOK_ALIKE, genuine(0)).reason == "replay"
        admin.enroll(LOOK_ALIKE, [genuine(3), genuine(4)], consent="form", mode="add")
        assert admin.submit(LOOK_ALIKE, genuine(6)).accepted
        admin.erase(LOOK_ALIKE)


def test_the_backup_opens_whole_on_either_database(old, home):
    done = home.restore(old.folder / "backup.db", key_files=list(old.folder.glob("store.key*")))
    assert (done.summary.problem, home.key_names()) == (None, ["door", "stolen"])
    assert sorted(home.users()) == ["ada", LOOK_ALIKE, "erased"]
    assert references_of(home.store, LOOK_ALIKE) == signatures()
    assert home.key_file.read_bytes() == old.key_file.read_bytes()


def test_what_that_release_erased_or_revoked_does_not_come_back(old):
    assert old.restore(old.folder / "backup.db").changes.left_out == ["erased"]
    assert old.key_names() == ["door"]


def test_a_wrong_date_at_the_first_start_after_the_upgrade_erases_nothing(fake, old):
    fake.true_s = EXPECTED["ada"]["enrolled_at"] + DAY_S
    fake.error_s = 40_000 * DAY_S
    old.run(fake, days=10)
    fake.error_s = 0
    assert not old.users()["ada"].expired


def test_a_backup_does_not_migrate_the_store_under_that_release(old, tmp_path):
    assert old.back_up(tmp_path / "backup").summary.users == 2
    with closing(Database(old.places.store)) as database:
        assert database.revision() == "0001"


def test_the_receipt_is_valid():
    done = paraph("receipt", MADE / "answer.json", "--key", EXPECTED["receipt_key"])
    assert (done.returncode, done.stdout[:21]) == (0, "Valid: accept for ada")
