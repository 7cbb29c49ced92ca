"""A restore mends what is lost, and undoes nothing."""

import json
import random
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from paraph.errors import Fault, InputError
from paraph.messages import admin as m
from paraph_verifier.store import people, rotation
from paraph_verifier.store.clock import DAY_S
from paraph_verifier.store.database import Database
from paraph_verifier.store.keyfile import read_keys
from paraph_verifier.store.records import Kind
from tests.commands import paraph
from tests.stores import Home, append, behind_its_back, chain, damage, references_of, signatures


@pytest.fixture
def monday(home, tmp_path):
    for user in ("ada", "bo"):
        home.enroll(user)
    home.remember("ada", b"early")
    home.issue("door")
    home.issue("stolen")
    return home.back_up(tmp_path / "monday.db").file


def keep_its_own_database(home):
    """A machine without settings would take the backup's, and with them its database."""
    if not home.url:
        home.places.settings.write_text("[verifier]\n")


def go_on(home):
    home.erase("bo")
    home.revoke("stolen")
    home.enroll("cy", 3)
    home.remember("ada", b"late")
    rotation.prepare(home.store, home.key_file)
    return rotation.rotate(home.store, home.key_file, "test").key_id


def assert_nothing_is_undone(home, key_id):
    assert sorted(home.users()) == ["ada", "cy"]
    assert home.key_names() == ["door"]
    assert references_of(home.store, "ada") == signatures()
    assert list(read_keys(home.key_file)) == [key_id]
    assert behind_its_back(home.store, "SELECT DISTINCT key_id FROM records") == [(key_id,)]
    assert len(home.trail(action="erase")) == 1


def test_all_that_came_after_the_backup_is_carried_forward(home, monday):
    key_id, head = go_on(home), chain(home.store).head
    for _ in range(2):
        assert home.restore(monday).changes.left_out == ["bo"]
        assert_nothing_is_undone(home, key_id)
        assert home.fingerprints("ada") == (b"early", b"late")
        assert chain(home.store, head).intact


@pytest.mark.parametrize("how", ["flip", "remove"])
@pytest.mark.parametrize(
    "kind", ["state", "calendar", "deleted", "peer-key", "alias", "person", "references"]
)
def test_damage_is_mended_and_still_nothing_is_undone(home, monday, kind, how):
    key_id = go_on(home)
    with home.store.reading() as transaction:
        handle = people.handle(transaction, "ada")
        name = transaction.names(Kind(kind, None), handle) or [None]
    damage(home.store, kind, how, name[0])
    home.restore(monday)
    assert_nothing_is_undone(home, key_id)
    assert b"late" in home.fingerprints("ada")
    assert home.back_up(monday).summary.problem is None


def test_the_trail_is_mended_where_the_backup_has_it_and_marked_where_not(home, monday):
    append(home.store, 3)
    before = home.trail()
    behind_its_back(home.store, "DELETE FROM audit WHERE serial = 2")
    behind_its_back(home.store, "UPDATE audit SET outcome = 'accept' WHERE serial = 8")
    assert home.restore(monday).changes.audit_records_damaged == 1
    changed = [new for old, new in zip(before, home.trail(), strict=False) if old != new]
    assert [(r.serial, r.action, r.outcome) for r in changed] == [(8, "damaged", None)]
    assert chain(home.store).intact


@pytest.mark.parametrize("seed", range(12))
def test_whichever_page_of_the_file_is_destroyed_the_store_ends_whole(tmp_path, seed):
    home, file = Home(tmp_path / "home"), tmp_path / "backup"
    for user in ("ada", "bo", "cy"):
        home.enroll(user)
    home.back_up(file)
    home.erase("bo")
    home.stop()
    with home.places.store.open("r+b") as stream:
        start = stream.seek(1024 * random.Random(seed).randrange(3, 12 + 3 * seed))
        holds_schema = b"CREATE " in stream.read(1024)
        stream.seek(start)
        stream.write(b"\xff" * 1024)
    assert home.restore(file).carried_forward != holds_schema
    assert [references_of(home.store, user) for user in home.users()] == [signatures()] * 2
    home.stop()


def test_a_file_that_is_no_database_any_more_is_replaced_under_the_current_key(tmp_path):
    home = Home(tmp_path / "home")
    home.enroll("ada")
    home.back_up(tmp_path / "backup")
    key_id = rotation.rotate(home.store, home.key_file, "test").key_id
    home.stop()
    home.places.store.write_bytes(b"junk" * 1000)
    assert not home.restore(tmp_path / "backup").carried_forward
    assert (list(home.users()), list(read_keys(home.key_file))) == (["ada"], [key_id])
    home.stop()


@pytest.mark.parametrize("text", [b"SQLite format", b"CREATE TABLE records"])
def test_a_flipped_bit_that_shuts_sqlite_out_brings_nobody_back(tmp_path, text):
    home = Home(tmp_path / "home")
    for name in ("ada", "bo"):
        home.enroll(name)
        home.issue(name)
    home.back_up(tmp_path / "backup")
    home.erase("bo")
    home.revoke("bo")
    home.stop()
    flipped = home.places.store.read_bytes().replace(text, bytes([text[0] ^ 1]) + text[1:])
    home.places.store.write_bytes(flipped)
    done = home.restore(tmp_path / "backup")
    assert (done.changes.left_out, done.set_aside.read_bytes()) == (["bo"], flipped)
    assert list(home.users()) == home.key_names() == ["ada"]
    home.stop()


def test_references_that_were_replaced_since_are_not_put_back_unasked(home, monday):
    home.enroll("ada", 3, mode="replace")
    damage(home.store, "references")
    assert home.restore(monday).changes.must_enroll_again == ["ada"]
    assert (references_of(home.store, "ada"), references_of(home.store, "bo")) == ([], signatures())
    home.restore(monday, bring_back=["ada"])
    assert references_of(home.store, "ada") == signatures()


def test_a_damaged_person_does_not_return_without_the_expiry_they_were_given(home, monday):
    home.enroll("ada", 3, mode="add", expires_in_days=1)
    damage(home.store, "person")
    changes = home.restore(monday).changes
    assert (changes.must_enroll_again, changes.from_backup) == (["ada"], ["bo"])
    assert list(home.users()) == ["bo"]


def test_bringing_someone_back_is_explicit_audited_and_lasting(home, monday, tmp_path):
    home.erase("bo")
    tuesday = home.back_up(tmp_path / "tuesday.db").file
    home.stop()
    command = ["restore", monday, "--yes", "--bring-back"]
    assert paraph(*command, "nobody", home=home.folder).returncode == 2
    assert "Brought back: bo." in paraph(*command, "bo", home=home.folder).stdout
    home.restore(monday, bring_back=["bo"])
    home.restore(tuesday)
    assert [record.user for record in home.trail(action="bring-back")] == ["bo"]
    assert references_of(home.store, "bo") == signatures()


def test_an_ids_new_holder_is_not_overwritten_by_the_former(home, monday):
    home.erase("bo")
    home.enroll("bo", 3)
    with pytest.raises(InputError, match="enrolled anew"):
        home.restore(monday, bring_back=["bo"])
    assert home.restore(monday).changes.left_out == []
    assert references_of(home.store, "bo") == signatures(3)


def test_a_newer_backup_that_turns_up_later_is_merged_in(fake, home, other_home, monday, tmp_path):
    keep_its_own_database(other_home)
    home.run(fake, days=1)
    go_on(home)
    home.roster.set_expiry(m.SetExpiry("ada", 10), "test")
    tuesday = home.back_up(tmp_path / "tuesday.db", with_key=True).file
    home.stay_off(fake, days=3)
    other_home.restore(monday, key_files=list(home.folder.glob("store.key.*")))
    other_home.enroll("di")
    assert other_home.restore(tuesday).changes.audit_records_added
    assert not other_home.restore(tuesday).changes.audit_records_added
    users = other_home.users()
    assert (sorted(users), other_home.key_names()) == (["ada", "cy", "di"], ["door"])
    assert users["ada"].expires_at == pytest.approx(fake.time() + 7 * DAY_S, abs=600)
    assert b"late" in other_home.fingerprints("ada")


def test_a_backup_moves_a_store_between_any_two_databases(home, other_home, monday, tmp_path):
    keep_its_own_database(other_home)
    head = chain(home.store).head
    home.back_up(monday, with_key=True)
    other_home.tidy()
    other_home.restore(monday)
    assert references_of(other_home.store, "bo") == signatures()
    assert chain(other_home.store, head).intact
    assert read_keys(other_home.key_file) == read_keys(home.key_file)


def test_moving_to_postgresql_takes_along_what_came_after_the_backup(postgres, tmp_path):
    home = Home(tmp_path)
    home.enroll("ada")
    home.back_up(tmp_path / "backup")
    home.erase("ada")
    home.enroll("bo")
    home.stop()
    moved = Home(tmp_path, postgres.new_database())
    moved.restore(tmp_path / "backup")
    assert list(moved.users()) == ["bo"]
    moved.stop()


def test_another_store_that_is_in_use_is_not_lost_to_the_wrong_backup(home, tmp_path):
    other = Home(tmp_path / "other")
    other.enroll("ada")
    file = other.back_up(tmp_path / "backup", with_key=True).file
    other.stop()
    home.enroll("zed")
    with pytest.raises(InputError, match="--discard-store"):
        home.restore(file)
    assert list(home.users()) == ["zed"]
    home.restore(file, discard_store=True)
    assert list(home.users()) == ["ada"]


@pytest.mark.parametrize("harm", ["truncated", "edited", "missing", "empty"])
def test_a_damaged_backup_replaces_nothing(home, monday, harm):
    key, head = home.key_file.read_bytes(), chain(home.store).head
    if harm in ("edited", "missing"):
        change = "UPDATE records SET sealed = x'00'" if harm == "edited" else "DELETE FROM records"
        with closing(Database(monday)) as copy, copy.writing() as connection:
            connection.exec_driver_sql(f"{change} WHERE kind = 'references'")
    else:
        monday.write_bytes(monday.read_bytes()[: 20_000 * (harm == "truncated")])
    with pytest.raises(InputError):
        home.restore(monday)
    assert (home.key_file.read_bytes(), chain(home.store).head) == (key, head)


def test_a_restore_is_refused_while_a_verifier_on_another_host_serves(postgres, tmp_path):
    url = postgres.new_database()
    serving, idle = Home(tmp_path / "a", url), Home(tmp_path / "b", url)
    serving.enroll("ada")
    file = serving.back_up(tmp_path / "backup", with_key=True).file
    with pytest.raises(Fault, match="stop every verifier"):
        idle.restore(file)
    idle.places.settings.unlink()
    idle.open().database.close()  # as a fresh install does
    assert paraph("restore", file, "--files-only", home=idle.folder).returncode == 0
    assert list(idle.users()) == ["ada"]
    serving.stop()
    assert idle.restore(file).carried_forward


@pytest.mark.parametrize("machine", ["bare", "installed", "installed, key copied"])
def test_one_backup_and_the_key_bring_a_dead_machine_back(home, tmp_path, machine):
    home.enroll("ada")
    with home.places.settings.open("a") as stream:
        stream.write("model = 'site.npz'\n" if home.url else "[verifier]\nmodel = 'site.npz'\n")
        stream.write("[terminal.badge]\nreader = 'reader'\n")
    names = ["paraph.toml", "site.npz", "terminal.token", "badges.csv"]
    for name in names[1:]:
        (home.folder / name).write_text(f"the dead machine's {name}")
    file = home.back_up(tmp_path / "backup").file
    assert b"dead machine" not in file.read_bytes()
    home.stop()
    new, key = Home(tmp_path / "new"), ["--key", home.key_file]
    if machine != "bare":
        new.places.settings.write_text("# only comments\n")
        (new.folder / "terminal.token").write_text("made up by the installer")
        new.open().database.close()
    if machine == "installed, key copied":
        shutil.copy(key.pop(), new.key_file)
        key = []
    if home.url:
        refused = paraph("restore", file, *key, "--yes", "--discard-store", home=new.folder)
        assert (refused.returncode, "live one" in refused.stderr) == (2, True)
    done = paraph("restore", file, *key, "--yes", "--json", home=new.folder)
    assert len(json.loads(done.stdout or done.stderr)["files"]["written"]) == len(names)
    for name in [*names, "store.key"]:
        assert (new.folder / name).read_bytes() == (home.folder / name).read_bytes()
    assert list(new.users()) == ["ada"]
    new.stop()


def test_files_that_have_changed_since_the_backup_stay(home, tmp_path):
    token = home.folder / "terminal.token"
    token.write_text("leaked")
    home.enroll("ada")
    file = home.back_up(tmp_path / "backup").file
    token.write_text("new")
    rotation.prepare(home.store, home.key_file)
    (retired,) = rotation.rotate(home.store, home.key_file, "test").retired
    given = shutil.move(retired, tmp_path)
    assert home.restore(file, key_files=[Path(given)]).files == {
        "written": [],
        "kept": [str(token)],
    }
    assert token.read_text() == "new"
