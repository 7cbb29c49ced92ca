import json
import resource
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from paraph.errors import Fault
from paraph.outcome import Outcome
from paraph_tools.simulated.sandbox import Sandbox
from tests.commands import paraph
from tests.peers import enroll, genuine, stranger

RELEASED_STORES = sorted(Path(__file__).parents[1].glob("store/released/*/"))


def sql(home, statement):
    with closing(sqlite3.connect(home / "store.db")) as database, database:
        return database.execute(statement).fetchall()


@pytest.fixture
def copy(verifier, user, tmp_path):
    """A home with a copy of the running verifier's store and key."""
    assert paraph("backup", tmp_path / "store.db", home=verifier.home).returncode == 0
    shutil.copy(verifier.home / "store.key", tmp_path)
    return tmp_path


def refusal_to_serve(home):
    before = {path.name: path.read_bytes() for path in home.glob("store.*")}
    served = paraph("serve", home=home)
    assert served.returncode == 3
    assert {path.name: path.read_bytes() for path in home.glob("store.*")} == before
    return served.stderr


def test_a_missing_key_is_never_replaced(copy):
    (copy / "store.key").unlink()
    assert "cannot read the store key" in refusal_to_serve(copy)


def test_another_key_is_refused(copy):
    (copy / "store.key").write_text("ab" * 32)
    assert "does not hold" in refusal_to_serve(copy)


def test_a_key_that_others_can_read_is_refused(copy):
    (copy / "store.key").chmod(0o644)
    assert "chmod 600" in refusal_to_serve(copy)


def test_a_newer_store_is_refused_untouched(copy):
    sql(copy, "UPDATE alembic_version SET version_num = '9999'")
    assert "newer Paraph" in refusal_to_serve(copy)


@pytest.mark.parametrize("content", [b"", b"junk" * 1000], ids=["emptied", "overwritten"])
def test_a_corrupt_store_is_refused_untouched(copy, content):
    (copy / "store.db").write_bytes(content)
    assert "store.db" in refusal_to_serve(copy)


def test_a_store_that_is_moved_away_is_not_replaced_by_an_empty_one(copy, user):
    with Sandbox(copy, pad=False) as sandbox:
        admin = sandbox.admin()
        (copy / "store.db").rename(copy / "away.db")
        with pytest.raises(Fault):
            enroll(admin, "too late")
    assert "is gone" in refusal_to_serve(copy)


def test_warming_up_leaves_nothing_in_a_new_store(tmp_path):
    with Sandbox(tmp_path, pad=False) as sandbox:
        assert list(sandbox.admin().audit()) == []
        assert sql(tmp_path, "SELECT kind FROM records") == [("calendar",), ("state",)]


def test_a_second_verifier_does_not_steal_the_sockets(verifier, client):
    assert "another verifier" in paraph("serve", home=verifier.home).stderr
    assert client.status().version


def test_a_full_disk_gives_error_and_never_accept(verifier, pad, client, admin, user):
    pid, unlimited = verifier.processes["serve"].pid, resource.RLIM_INFINITY
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, unlimited))
    try:
        assert pad.verify(client, user, genuine(5)).outcome is Outcome.ERROR
        assert pad.verify(client, user, stranger()).outcome is Outcome.ERROR
        with pytest.raises(Fault):
            enroll(admin, "no room")
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert admin.user(user).failures == 0
    assert pad.verify(client, user, genuine(5)).accepted


def test_a_swapped_record_fails_closed_and_can_still_be_erased(tmp_path):
    with Sandbox(tmp_path, pad=False) as sandbox:
        admin = sandbox.admin()
        enroll(admin, "ada")
        enroll(admin, "eve", writer=2)
        sql(
            tmp_path,
            "UPDATE records SET sealed = (SELECT sealed FROM records WHERE kind = 'references' "
            "ORDER BY rowid DESC) WHERE kind = 'references'",
        )
        assert admin.submit("ada", stranger(7)).outcome is Outcome.ERROR
        assert admin.submit("eve", stranger(7)).accepted
        admin.erase("ada")
        enroll(admin, "ada")
        assert admin.submit("ada", genuine(5)).accepted


def test_a_backup_restores_elsewhere_only_with_its_key(verifier, user, tmp_path):
    file, home = tmp_path / "backup", tmp_path / "new"
    assert "useless without" in paraph("backup", file, home=verifier.home).stdout
    assert "running" in paraph("restore", file, "--yes", home=verifier.home).stderr
    refused = paraph("restore", file, home=home)
    assert (refused.returncode, "--key" in refused.stderr) == (2, True)
    assert paraph("restore", file, "--key", verifier.home / "store.key", home=home).returncode == 0
    assert paraph("restore", file, home=home).returncode == 2, "it asks before it replaces"
    with Sandbox(home, pad=False) as restored:
        assert restored.admin().submit(user, genuine(5)).accepted
        assert restored.admin().check_audit().intact


def test_rotation_under_a_running_verifier_keeps_everything(verifier, admin, user, tmp_path):
    key_file, receipt_key = verifier.home / "store.key", admin.status().receipt_key
    old_key = key_file.read_text()
    rotated = json.loads(paraph("keys", "rotate", "--json", home=verifier.home).stdout)
    assert old_key not in key_file.read_text()
    assert Path(rotated["retired"][0]).read_text() == old_key
    assert admin.submit(user, genuine(5)).accepted
    assert sql(verifier.home, "SELECT DISTINCT key_id FROM records") == [(rotated["key_id"],)]
    assert admin.check_audit().intact
    assert admin.status().receipt_key == receipt_key


def test_a_verifier_whose_credential_is_stale_stops_for_a_restart(copy, monkeypatch):
    credentials = copy / "credentials"
    credentials.mkdir()
    shutil.copy(copy / "store.key", credentials)
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(credentials))
    with Sandbox(copy, pad=False) as sandbox:
        monkeypatch.delenv("CREDENTIALS_DIRECTORY")
        assert paraph("keys", "rotate", home=copy).returncode == 0
        assert sandbox.client().verify("anyone").outcome is Outcome.ERROR
        assert sandbox.processes["serve"].wait(60) == 3
        assert "Traceback" not in sandbox.log("serve")


@pytest.mark.parametrize("release", RELEASED_STORES, ids=lambda path: path.name)
def test_a_released_store_opens_whole(release, tmp_path):
    """Each holds synthetic signatures alone, under a key made for it."""
    shutil.copytree(release, tmp_path, dirs_exist_ok=True)
    (tmp_path / "store.key").chmod(0o600)
    expected = json.loads((release / "expected.json").read_text())
    with Sandbox(tmp_path, "[verifier]\naudit_days = 1e6", pad=False) as sandbox:
        admin = sandbox.admin()
        assert admin.check_audit(expected["audit_head"]).intact
        assert admin.status().receipt_key == expected["receipt_key"]
        assert [key.name for key in admin.keys().keys] == ["door"]
        ada = admin.export("ada")
        assert [item.x[10] for item in (*ada.references, *ada.refreshed)] == expected["ada_x"]
        assert admin.user("bo").failures == 2
        assert admin.review(admin.reviews()[0].review).scan.grey == bytes([0, 255, 255, 0])
        assert paraph("verify", "ada", release / "accepted.json", home=tmp_path).stdout.startswith(
            "reject: this is a copy"
        )
        assert paraph("verify", "ada", release / "fresh.json", home=tmp_path).returncode == 0
