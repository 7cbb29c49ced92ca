import json

import pytest
from msgspec.structs import replace

from paraph.client import Refused
from paraph.formats import write_signature
from paraph.outcome import Outcome
from tests.commands import paraph
from tests.peers import enroll, genuine, references, stranger

ODD_IDS = [
    'O\'Brien "Bob"',
    "../../etc/passwd",
    "a'; DROP TABLE audit;--",
    "李 小龍",
    "=1+1",
    "%s{0}",
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for number in range(9):
        write_signature(folder / f"{number}.json", genuine(number))
    return sorted(folder.iterdir())


def test_enrolling_over_a_profile_needs_a_flag(verifier, admin, files):
    def run(*arguments):
        return paraph("enroll", "cy", *arguments, home=verifier.home)

    assert run(*files[:5], "--consent", "form 7").returncode == 0
    refused = run(*files[:5])
    assert (refused.returncode, "--replace" in refused.stderr) == (2, True)
    assert json.loads(run(*files[5:7], "--add", "--json").stdout)["pen_references"] == 7
    assert admin.user("cy").consent == "form 7"
    assert run(*files[6:9], "--replace").returncode == 2, "it asks first"
    assert run(*files[6:9], "--replace", "--yes").returncode == 0
    assert admin.user("cy").pen_references == 3
    assert admin.submit("cy", genuine(0)).reason == "replay"


def test_replacing_creates_nobody_and_only_its_own_command_lifts_an_expiry(verifier, admin, files):
    def run(*arguments):
        return paraph(*arguments, home=verifier.home)

    expires_at = enroll(admin, "contractor", expires_in_days=30).expires_at
    assert run("enroll", "contracter", *files[4:9], "--replace", "--yes").returncode == 2
    assert ", until 2" in run("enroll", "contractor", *files[4:9], "--replace", "--yes").stdout
    assert admin.user("contractor").expires_at == expires_at
    assert run("users", "expiry", "contractor").returncode == 2
    shown = run("users", "expiry", "contractor", "--never").stdout
    assert (shown.count("Consent"), "never" in shown) == (2, True)


def test_a_duplicate_file_is_named_and_nothing_is_stored(verifier, admin, files, tmp_path):
    copy = tmp_path / "copy.json"
    copy.write_bytes(files[0].read_bytes())
    refused = paraph("enroll", "di", *files[:4], copy, home=verifier.home)
    assert (refused.returncode, str(copy) in refused.stderr) == (1, True)
    assert admin.submit("di", genuine(5)).outcome is Outcome.NOT_ENROLLED


def test_an_odd_signature_on_the_pad_is_asked_for_again(pad, admin):
    for signature in [*references()[:2], stranger(), *references()[2:]]:
        pad.signatures.put(signature)
    prompts = []
    admin.enroll("ed", consent="form", on_event=prompts.append)
    assert [bool(prompt.reason) for prompt in prompts] == [False] * 5 + [True]
    assert list(admin.export("ed").references) == references()


@pytest.mark.parametrize(
    ("count", "options", "reason"),
    [
        (2, {}, "too-few"),
        (13, {}, "too-many"),
        (5, {"mode": "add"}, "not-enrolled"),
        (5, {"consent": " "}, "no-consent"),
        (5, {"expires_in_days": -1}, "bad-request"),
    ],
)
def test_a_bad_enrollment_is_refused(admin, count, options, reason):
    with pytest.raises(Refused) as refusal:
        admin.enroll("flo", [genuine(n) for n in range(count)], **{"consent": "form"} | options)
    assert refusal.value.reason == reason


@pytest.mark.parametrize("bad_id", ["", "x" * 129, "a\nb", "\x1b[2J", " ada", "a\u202eb", "\udcff"])
def test_an_id_past_the_limits_is_refused(admin, client, bad_id):
    with pytest.raises(Refused):
        enroll(admin, bad_id)
    assert client.verify(bad_id).reason == "bad-request"


def test_odd_ids_stay_text(verifier, admin, pad, client):
    for odd_id in ODD_IDS:
        enroll(admin, odd_id)
        assert pad.verify(client, odd_id, genuine(5)).accepted
        assert {record.user for record in admin.audit(user=odd_id)} == {odd_id}
    table = paraph("users", "list", home=verifier.home).stdout
    assert all(odd_id in table for odd_id in ODD_IDS)
    sheet = paraph("audit", "--csv", home=verifier.home).stdout
    assert '"\'=1+1"' in sheet
    assert '"=1+1"' not in sheet


def test_an_accent_matches_however_it_is_typed(admin):
    enroll(admin, "Zoe\u0308")
    assert admin.submit("Zo\u00eb", genuine(5)).accepted


@pytest.mark.parametrize(
    "content",
    [
        "",
        "300\n1 2 3 1\n4 5",
        "1\n1 2 3 0\n",
        "2\nnan 2 3 0\n4 5 13 1\n",
        "200000\n" + "1 2 3 1\n" * 200_000,
    ],
    ids=["empty", "truncated", "one-point", "nan", "huge"],
)
def test_a_bad_file_gets_a_message_and_is_no_failure(verifier, admin, user, tmp_path, content):
    path = tmp_path / "bad.txt"
    path.write_text(content)
    verified = paraph("verify", user, path, "--json", home=verifier.home)
    assert (verified.returncode, json.loads(verified.stdout)["outcome"]) == (2, "error")
    enrolled = paraph("enroll", "gus", path, path, path, home=verifier.home)
    assert enrolled.returncode in (1, 2)
    assert enrolled.stderr.startswith("paraph: ")
    assert admin.user(user).failures == 0


def disguised(signature):
    return replace(
        signature,
        x=tuple(1.1 * x + 500 for x in signature.x),
        y=tuple(1.1 * y - 300 for y in signature.y),
        time_s=tuple(0.9 * time for time in signature.time_s),
    )


def test_a_copy_of_a_reference_or_of_an_accepted_signature_is_a_replay(pad, client, admin, user):
    assert admin.submit(user, genuine(5)).accepted
    for source in (genuine(2), genuine(5)):
        for copy in (source, disguised(source)):
            result = pad.verify(client, user, copy)
            assert (result.outcome, result.reason) == (Outcome.REJECT, "replay")
    assert pad.verify(client, user, genuine(6)).accepted


def test_only_signatures_from_a_pad_refresh_the_references(pad, client, admin, user):
    assert any(admin.submit(user, genuine(n)).accepted for n in range(5, 10))
    assert admin.user(user).refreshed_references == 0
    for number in range(10, 90):
        pad.verify(client, user, genuine(number))
    exported = admin.export(user)
    assert 0 < len(exported.refreshed) <= 12
    assert len(exported.fingerprints) > 64
    assert list(exported.references) == references()
