import csv
import json
import sqlite3
from contextlib import closing

import msgspec
import pytest
from msgspec.structs import replace

from paraph.receipts import BadReceipt, check_receipt
from paraph_tools.simulated.sandbox import Sandbox
from tests.commands import paraph, until
from tests.peers import enroll, genuine, stranger


def test_audit_filters_and_exports(verifier, pad, client, admin, user):
    pad.verify(client, user, genuine(5), reference="till 4")
    pad.verify(client, user, stranger())
    client.verify(user, timeout_s=0.1)
    admin.unlock(user)

    def audit(*arguments):
        return paraph("audit", "--user", user, *arguments, home=verifier.home)

    records = json.loads(audit("--json").stdout)
    assert [r["outcome"] for r in records] == ["done", "accept", "reject", "timeout", "done"]
    assert (records[1]["pad"], records[1]["reference"]) == ("quick", "till 4")
    (row,) = csv.DictReader(audit("--csv", "--outcome", "reject").stdout.splitlines())
    assert (row["user"], row["reason"]) == (user, "mismatch")
    assert json.loads(audit("--json", "--until", "2001-01-01").stdout) == []
    assert "unlock" in audit("--last", "1").stdout
    assert audit("--since", "yesterday").returncode == 2


def test_an_edited_record_breaks_the_chain(verifier, admin, user):
    admin.submit(user, stranger())

    def relabel(old, new):
        with closing(sqlite3.connect(verifier.home / "store.db")) as database, database:
            database.execute(
                "UPDATE audit SET outcome = ? WHERE outcome = ? "
                "AND serial = (SELECT max(serial) FROM audit)",
                (new, old),
            )
        return paraph("audit", "--verify", home=verifier.home)

    broken = relabel("reject", "accept")
    assert (broken.returncode, "was changed" in broken.stdout) == (1, True)
    assert relabel("accept", "reject").returncode == 0


def test_retention_bounds_the_trail_which_still_verifies(tmp_path):
    with Sandbox(tmp_path, "[verifier]\naudit_records = 10", pad=False) as sandbox:
        admin = sandbox.admin()
        enroll(admin, "ada")
        for _ in range(30):
            admin.unlock("ada")
        sandbox.kill("serve")
        sandbox.start("serve")
        until(lambda: len(list(admin.audit())) == 10)
        assert admin.check_audit().intact


def test_a_receipt_binds_id_reference_outcome_and_picture(pad, client, user):
    key = client.status().receipt_key
    result = pad.verify(client, user, genuine(5), reference="sale 1", picture=True)
    stated = check_receipt(result.receipt, key, result.picture_svg)
    assert (stated.id, stated.reference, stated.outcome) == (user, "sale 1", "accept")
    with pytest.raises(BadReceipt):
        check_receipt(result.receipt, key, result.picture_svg + " ")
    rejected = pad.verify(client, user, stranger(), reference="sale 2", picture=True)
    assert rejected.picture_svg is None
    payload = rejected.receipt.payload.replace('"reject"', '"accept"')
    with pytest.raises(BadReceipt):
        check_receipt(replace(rejected.receipt, payload=payload), key)


def test_anyone_can_check_a_receipt_on_the_command_line(pad, client, user, tmp_path):
    answer = msgspec.json.encode(pad.verify(client, user, genuine(5), reference="sale 3"))
    path, key = tmp_path / "answer.json", client.status().receipt_key
    for content, status in ((answer, 0), (answer.replace(b"sale 3", b"sale 4"), 1), (b"{}", 2)):
        path.write_bytes(content)
        assert paraph("receipt", path, "--key", key).returncode == status


def test_only_an_accept_whose_file_agrees_with_it_passes(pad, client, user, tmp_path):
    def check(answer, start=b"{"):
        path = tmp_path / "answer.json"
        path.write_bytes(start + msgspec.json.encode(answer)[1:])
        done = paraph("receipt", path, "--key", client.status().receipt_key)
        return done.returncode, done.stdout.partition(":")[0]

    accept = msgspec.to_builtins(pad.verify(client, user, genuine(5), reference="sale 5"))
    reject = msgspec.to_builtins(pad.verify(client, user, stranger(), reference="sale 6"))
    assert check(accept | {"id": user, "reference": "sale 5"}) == (0, "Valid")
    assert check(reject) == (1, "Not an accept. The verifier signed")
    for forged in (
        reject | {"outcome": "accept"},
        accept | {"id": "eve"},
        accept | {"reference": "7"},
    ):
        assert check(forged) == (1, "Not valid")
    assert check(accept, b'{"outcome":"reject",') == (1, "Not valid")


def test_audit_says_what_it_leaves_out_and_refuses_a_mistyped_filter(verifier, admin, user):
    def audit(*arguments):
        return paraph("audit", "--user", user, *arguments, home=verifier.home)

    for _ in range(49):
        admin.unlock(user)
    assert "newest" not in audit().stdout
    admin.unlock(user)
    assert audit().stdout.splitlines()[51].startswith("These are the newest 50")
    assert audit("--action", "erase").stdout == "No record matches.\n"
    for mistake in (["--action", "verfy"], ["--pad", "quik"], ["--verify"]):
        assert audit(*mistake).returncode == 2
