import json
import sqlite3
from contextlib import closing

import msgspec
import pytest

from paraph.client import Refused
from paraph.outcome import Outcome
from paraph_tools.simulated.sandbox import Sandbox
from tests.commands import paraph, until
from tests.peers import enroll, genuine


def store_bytes(home):
    return b"".join(path.read_bytes() for path in home.glob("store.db*"))


def sealed_records(home):
    with closing(sqlite3.connect(home / "store.db")) as database:
        of_people = "name != '' AND kind NOT IN ('door', 'presence')"
        return {row[0] for row in database.execute(f"SELECT sealed FROM records WHERE {of_people}")}


def test_the_store_shows_neither_ids_nor_ink(verifier, admin):
    enroll(admin, "Wilhelmina")
    on_disk = store_bytes(verifier.home)
    assert b"Wilhelmina" not in on_disk
    assert b"signed form" not in on_disk
    assert msgspec.msgpack.encode(genuine(0).x)[3:30] not in on_disk


def test_erasing_leaves_no_piece_of_any_version_of_the_records(verifier, admin, pad, client):
    others = sealed_records(verifier.home)
    enroll(admin, "gone")
    theirs = sealed_records(verifier.home) - others
    for number in range(5, 15):
        enroll(admin, f"neighbour {number}")  # moves rows between pages
        before = sealed_records(verifier.home)
        pad.verify(client, "gone", genuine(number))
        theirs |= sealed_records(verifier.home) - before
    pieces = {record[at : at + 16] for record in theirs for at in range(0, len(record) - 16, 200)}
    assert any(piece in store_bytes(verifier.home) for piece in pieces)

    assert paraph("users", "erase", "gone", home=verifier.home).returncode == 2, "it asks first"
    assert paraph("users", "erase", "gone", "--yes", home=verifier.home).returncode == 0
    on_disk = store_bytes(verifier.home)
    assert not any(piece in on_disk for piece in pieces)
    assert client.verify("gone").outcome is Outcome.NOT_ENROLLED


def test_erasing_unlinks_the_audit_trail_which_still_verifies(admin, user):
    admin.submit(user, genuine(5))
    (pseudonym,) = {record.pseudonym for record in admin.audit(user=user)}
    admin.erase(user)
    enroll(admin, user)
    theirs = [record for record in admin.audit() if record.pseudonym == pseudonym]
    assert [(r.action, r.user) for r in theirs] == [
        ("enroll", None),
        ("verify-file", None),
        ("erase", None),
    ]
    assert admin.check_audit().intact
    with pytest.raises(Refused):
        admin.erase("never enrolled")


def test_export_gives_everything_in_a_private_file_and_is_audited(verifier, user, tmp_path):
    path = tmp_path / "export.json"
    assert paraph("users", "export", user, path, home=verifier.home).returncode == 0
    exported = json.loads(path.read_text())
    assert exported["profile"]["consent"] == "signed form"
    assert exported["references"][0]["x"] == list(genuine(0).x)
    assert [record["action"] for record in exported["audit"]] == ["enroll", "export"]
    assert path.stat().st_mode & 0o777 == 0o600
    assert paraph("users", "export", user, path, home=verifier.home).returncode == 2


def test_an_expired_profile_is_refused_then_erased_but_a_wrong_clock_erases_nothing(
    tmp_path, set_clock
):
    with Sandbox(tmp_path / "home", pad=False) as sandbox:
        admin = sandbox.admin()
        enroll(admin, "brief", expires_in_days=1e-6)
        enroll(admin, "long", expires_in_days=30)
        until(lambda: admin.submit("brief", genuine(0)).reason == "expired")
        sandbox.stop("serve")
        set_clock(days_ahead=31)
        sandbox.start("serve")
        until(lambda: list(admin.audit(action="expire")))
        assert [user.user for user in admin.users()] == ["long"]
        assert admin.submit("long", genuine(5)).reason == "expired"
        assert "jumped ahead by 31 days" in paraph("date", home=sandbox.home).stdout
        assert "warning  date" in paraph("doctor", home=sandbox.home).stdout
        assert paraph("date", "--confirm", home=sandbox.home).returncode == 2, "it asks first"
        assert "not in doubt" in paraph("date", "--confirm", "--yes", home=sandbox.home).stdout
