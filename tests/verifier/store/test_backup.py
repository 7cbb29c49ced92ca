"""A backup is whole or absent, and destroys nothing."""

import resource
import shutil
import signal
import subprocess
import sys

import pytest

from paraph.errors import Fault
from paraph_verifier.store import rotation
from paraph_verifier.store.keyfile import read_keys
from tests.commands import paraph
from tests.conftest import missing
from tests.stores import Home, append, behind_its_back, damage, references_of, signatures

KILLED_BACKUP = """
import os, sys
from paraph_cli.main import run
setattr(os, sys.argv[1], lambda *_, **__: os.kill(os.getpid(), 9))
run(["backup", sys.argv[2], "--with-key", "--yes"])
"""


@pytest.mark.parametrize("how", ["flip", "remove"])
@pytest.mark.parametrize("kind", ["references", "person", "alias", "calendar"])
def test_the_backup_of_a_damaged_store_never_replaces_a_good_one(home, store, tmp_path, kind, how):
    file = tmp_path / "nightly.db"
    good = home.back_up(file).file.read_bytes()
    damage(store, kind, how)
    done = home.back_up(file)
    assert done.summary.problem
    assert (file.read_bytes(), done.file.name) == (good, "nightly.db.damaged")
    outcomes = behind_its_back(store, "SELECT outcome FROM audit WHERE action = 'backup'")
    assert sorted(outcomes) == [("done",), ("error",)]


def test_the_command_and_the_doctor_say_that_the_store_is_damaged(home, store, tmp_path):
    damage(store, "references", "remove")
    for command in (["backup", tmp_path / "nightly.db"], ["doctor"]):
        done = paraph(*command, home=home.folder)
        assert (done.returncode, "2 of its records are missing" in done.stdout + done.stderr) == (
            3,
            True,
        )


def test_no_output_can_take_the_place_of_a_file_that_is_in_use(tmp_path):
    home = Home(tmp_path, settings="refresh = true")
    home.enroll("ada")
    (retired,) = rotation.rotate(home.store, home.key_file, "test").retired
    (tmp_path / "link").symlink_to("store.db")
    (tmp_path / "model.npz").write_text("not a backup")
    names = ["store.db-wal", "store.db-journal", retired.name, "paraph.toml", "link", "model.npz"]
    commands = [["backup", tmp_path / name] for name in names]
    for command in [*commands, ["users", "export", "ada", home.key_file]]:
        done = paraph(*command, "--yes", home=tmp_path)
        assert (done.returncode, "another name" in done.stderr) == (2, True)
    assert references_of(home.store, "ada") == signatures()
    home.stop()


@pytest.mark.parametrize("at", ["ftruncate", "link"])
def test_a_killed_backup_leaves_no_file_and_no_record(home, store, tmp_path, at):
    command = [sys.executable, "-c", KILLED_BACKUP, at, tmp_path / "nightly.db"]
    killed = subprocess.run(command, env={"PARAPH_HOME": str(home.folder)})
    assert killed.returncode == -signal.SIGKILL
    assert (list(tmp_path.iterdir()), home.trail(action="backup")) == ([], [])


def test_the_next_backup_removes_what_a_kill_at_the_last_instant_left(home, store, tmp_path):
    command = [sys.executable, "-c", KILLED_BACKUP, "replace", tmp_path / "nightly.db"]
    subprocess.run(command, env={"PARAPH_HOME": str(home.folder)})
    assert [path.suffix for path in tmp_path.iterdir()] == [".partial"]
    assert [home.back_up(tmp_path / "nightly.db").file] == list(tmp_path.iterdir())


def test_a_backup_without_room_keeps_the_last_one(home, store, tmp_path):
    good = home.back_up(tmp_path / "nightly.db").file.read_bytes()
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) // 2, resource.RLIM_INFINITY))
    try:
        with pytest.raises((Fault, OSError)):
            home.back_up(tmp_path / "nightly.db")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [good]


def test_a_store_on_a_full_disk_is_backed_up_to_another(tmp_path):
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode:
        missing("mount namespaces")
    home = Home(tmp_path / "home")
    home.enroll("ada")
    home.stop()
    (tmp_path / "full").mkdir()
    script = (
        "mount -t tmpfs -o size=1m full full && cp -p home/store.* full || exit 9\n"
        "cat /dev/zero > full/filler\n"
        'PARAPH_HOME=full "$0" -m paraph_cli backup rescued.db --with-key'
    )
    done = subprocess.run(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", script, sys.executable],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "not in the audit trail" in done.stderr) == (0, True), done.stderr
    assert Home(tmp_path / "new").restore(tmp_path / "rescued.db").summary.users == 1


@pytest.mark.parametrize("name", ["store.db", "store.db-wal"])
def test_a_file_that_is_moved_away_ends_all_acknowledging_and_loses_nothing(tmp_path, name):
    home = Home(tmp_path)
    home.enroll("ada")
    (tmp_path / name).rename(tmp_path / "away")
    with pytest.raises(Fault, match="moved, deleted or replaced"):
        append(home.store, 1)
    home.stop()
    if name == "store.db":
        with pytest.raises(Fault, match="is gone"):
            home.open()
        (tmp_path / "store.db-wal").unlink(missing_ok=True)
        (tmp_path / "away").rename(tmp_path / name)
    assert list(home.users()) == ["ada"]
    home.stop()


def test_an_emptied_database_is_not_taken_for_a_first_start(home, store):
    if home.url:
        behind_its_back(store, "DROP TABLE records, audit, alembic_version")
    home.stop()
    home.places.store.unlink(missing_ok=True)
    with pytest.raises(Fault, match="is gone"):
        home.open()
    home.key_file.unlink()
    assert home.users() == {}


def test_a_host_that_missed_the_last_copy_of_the_key_really_rotates(home, store, tmp_path):
    rotation.prepare(store, home.key_file)
    stale = shutil.copy(home.key_file, tmp_path)
    first = rotation.rotate(store, home.key_file, "test").key_id
    shutil.copy(stale, home.key_file)
    if home.url:
        assert "--prepare" in paraph("keys", "rotate", home=home.folder).stderr
        shutil.copy(stale, home.key_file)
        assert rotation.prepare(store, home.key_file) != first
    second = rotation.rotate(store, home.key_file, "test").key_id
    assert list(read_keys(home.key_file)) == [second] != [first]
    assert behind_its_back(store, "SELECT DISTINCT key_id FROM records") == [(second,)]


def test_what_a_restore_would_refuse_is_no_good_backup(tmp_path):
    home = Home(tmp_path / "home")
    home.enroll("ada", expires_in_days=9)
    assert not home.back_up(tmp_path / "nightly.db").summary.problem
    behind_its_back(home.store, "UPDATE records SET expires_at = 'abc' WHERE kind = 'person'")
    assert home.back_up(tmp_path / "nightly.db").file.name == "nightly.db.damaged"
    home.stop()
