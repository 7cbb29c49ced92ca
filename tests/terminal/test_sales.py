"""Tills with keys of their own: scopes, tickets, captures, enrollment, own ink and proof."""

import base64
import hashlib
import json
import re
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from paraph.client import Refused
from paraph.formats import encode_signature
from paraph.formats.images import write_png
from paraph.messages.base import Role
from paraph.messages.client import Result
from paraph.messages.pad import Signed
from paraph.messages.sales import Sale, Scope, StartSale
from paraph.receipts import BadReceipt, check_answer
from paraph_verifier.matching.scans.rendering import render
from tests.browser.helpers import MARKUP
from tests.commands import paraph, until
from tests.peers import Wire, answer_arming, enroll, genuine, manual_pad, references, stranger
from tests.terminal.rig import Chip, Door, bearer, refusal, standins, stated

DOCUMENT = hashlib.sha256(b"the contract").hexdigest()


@pytest.fixture(scope="module")
def chip(verifier):
    return Chip(verifier.home)


@pytest.fixture(scope="module")
def door(verifier, pad, chip):
    relay = f"[terminal.relay]\nchip = '{chip.path}'\nline = 1\npulse_s = 0.05"
    with Door(verifier, f"outcome_s = 600\n{relay}") as door:
        yield door


@pytest.fixture
def till(door, request):
    return door.till(request.node.name[:100])


def as_json(signature, format="signature-pad"):
    return json.loads(encode_signature(signature, format))


def as_data_url(content, media_type):
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def submit(door, till, reference, *signatures, **fields):
    return door.sell(till, reference, "/v1/submissions", signatures=signatures, **fields)


def ticket_for(door, till, reference, **fields):
    return bearer(door.sell(till, reference, "/v1/tickets", **fields).json()["ticket"])


def use(door, ticket, wait=60, **body):
    return door.http.post("/v1/tickets/use", headers=ticket, params={"wait": wait}, json=body)


def test_the_receipt_binds_what_was_shown_the_pad_and_the_document(door, pad, user, till):
    pad.signatures.put(genuine(5))
    fields = {"id": user, "name": "Ada", "detail": "€ 42.50", "document_sha256": DOCUMENT.upper()}
    with door.screens():
        answer = door.sell(till, "bound", **fields)
    key = door.http.get("/v1/receipt-key", headers=till).json()["receipt_key"]
    statement = check_answer(answer.text, key)
    assert (statement.verified, statement.pad, statement.ink_from) == (True, "quick", "pad")
    assert (statement.shown.name, statement.shown.detail) == ("Ada", "€ 42.50")
    assert statement.shown.on_page
    assert (statement.document_sha256, statement.till) == (DOCUMENT, user)
    with pytest.raises(BadReceipt):
        check_answer(answer.text.replace("42.50", "92.50"), key)


def test_a_receipt_says_when_no_page_was_there_to_show_the_amount(door, pad, user, till):
    until(lambda: door.metric("pages") == 0)
    pad.signatures.put(genuine(5))
    assert not stated(door.sell(till, "blind", id=user, detail="€ 1").json())["shown"]["on_page"]


def test_a_restart_brings_no_second_accept_and_loses_no_answer(door, verifier, pad, user, till):
    sale = {"id": user, "detail": "€ 5", "picture": True}
    for number, key in enumerate([till, {}], 5):
        pad.signatures.put(genuine(number))
        first = door.sell(key, "once", **sale)
        assert first.json()["outcome"] == "accept"
        door.restart()
        again = door.sell(key, "once", **sale)
        assert (again.status_code, again.json()) == (200, first.json())
        assert door.http.get("/v1/attempts/once", headers=key).json() == first.json()
        other = door.sell(key, "once", **sale | {"detail": "€ 500"})
        assert refusal(other) == (422, "reference-reused")
    assert len(list(verifier.admin().audit(user=user, action="verify"))) == 2


def test_a_terminal_killed_in_mid_sale_ends_it_as_cancelled(door, user, till):
    assert door.sell(till, "cut", id=user, wait=0).json()["state"] == "open"
    until(lambda: door.screen()["state"] == "signing")
    door.restart()
    until(lambda: door.http.get("/v1/attempts/cut", headers=till).status_code == 200)
    assert stated(door.sell(till, "cut", id=user).json())["outcome"] == "cancelled"


def test_of_two_attempts_at_one_sale_only_the_first_to_end_is_accepted(door, verifier, user, till):
    key, sale = till["Authorization"].split()[1], Sale("verify", "raced", user)
    with (
        manual_pad(verifier, "one") as one,
        manual_pad(verifier, "two") as two,
        Wire(verifier.home, Role.CLIENT) as first,
        Wire(verifier.home, Role.CLIENT) as second,
    ):
        nonces = []
        for wire, daemon, name in ((first, one, "one"), (second, two, "two")):
            wire.send(StartSale(key, sale, name))
            nonces.append(answer_arming(wire, daemon)[0])
        one.send(Signed(nonces[0], genuine(5), 0))
        assert first.expect(Result).accepted
        two.send(Signed(nonces[1], genuine(6), 0))
        late = second.expect(Result)
    assert (late.outcome, late.reason, late.receipt) == ("error", "sale-ended", None)
    assert stated(door.http.get("/v1/attempts/raced", headers=till).json())["pad"] == "one"
    until(lambda: door.health()["ok"])


def test_a_till_sees_only_its_own_sales(door, pad, user, till):
    other = door.till("the next counter")
    assert door.sell(till, "mine", id=user, wait=0).json()["state"] == "open"
    calls = [("GET", "attempts"), ("DELETE", "attempts"), ("GET", "live"), ("POST", "clear")]
    for method, path in [*calls, ("POST", "done")]:
        for key in (other, {}):
            response = door.http.request(method, f"/v1/{path}/mine", headers=key)
            assert refusal(response) == (404, "unknown-reference")
    assert door.http.delete("/v1/attempts/mine", headers=till).json()["outcome"] == "cancelled"
    pad.signatures.put(genuine(5))
    assert door.sell(other, "mine", id=user).json()["outcome"] == "accept"


@pytest.mark.parametrize("scope", Scope)
def test_each_missing_scope_is_refused(door, scope):
    till = door.till(f"without {scope}", *(set(Scope) - {scope}))
    ink = {"signatures": [as_json(genuine(5))]}
    asks = {
        "verify": [("/v1/attempts", {"id": "a"}), ("/v1/submissions", {"id": "a", **ink})],
        "capture": [("/v1/attempts", {"kind": "capture"}), ("/v1/tickets", {"kind": "capture"})],
        "enroll": [("/v1/attempts", {"kind": "enroll", "id": "a"})],
        "submit": [
            ("/v1/submissions", {"id": "a", **ink}),
            ("/v1/tickets", {"id": "a", "own_ink": True}),
        ],
        "ticket": [("/v1/tickets", {"id": "a"})],
    }
    answers = [door.sell(till, "r", path, **fields) for path, fields in asks.get(scope, [])]
    for answer in answers or [door.http.get("/v1/enrolled?id=a", headers=till)]:
        assert refusal(answer) == (403, "missing-scope")
        assert scope in answer.json()["message"]


def test_the_token_neither_enrolls_nor_submits(door):
    assert refusal(door.sell({}, "r", kind="enroll", id="a")) == (403, "missing-scope")
    assert refusal(submit(door, {}, "r", as_json(genuine(5)), id="a")) == (403, "missing-scope")
    for key in (door.keys.sales, "terminal_made-up", "till_made-up", "ticket_made-up", "ticket_"):
        assert refusal(door.sell(bearer(key), "r", id="a")) == (401, "unauthorized")


def test_a_revoked_key_and_its_tickets_stop_at_once(door, verifier, pad, user, tmp_path):
    home, file = verifier.home, tmp_path / "till.key"
    added = paraph("tills", "add", "Kasse 1", "--scope", "Verify, ticket", "--out", file, home=home)
    assert (added.returncode, file.stat().st_mode & 0o777) == (0, 0o600)
    till = bearer(file.read_text().strip())
    assert re.search(r"Kasse 1 +verify,ticket", paraph("tills", "list", home=home).stdout)
    assert paraph("tills", "add", "Kasse 1", "--scope", "verify", home=home).returncode == 2
    assert "no scope 'all'" in paraph("tills", "add", "x", "--scope", "all", home=home).stderr
    pad.signatures.put(genuine(5))
    assert door.sell(till, "before", id=user).json()["outcome"] == "accept"
    ticket = ticket_for(door, till, "after", id=user)
    assert paraph("tills", "revoke", "Kasse 1", "--yes", home=home).returncode == 0
    paths = ("/v1/attempts/before", "/v1/receipt-key", "/openapi.json")
    refused = [door.http.get(path, headers=till) for path in paths]
    for response in (*refused, door.sell(till, "after", id=user), use(door, ticket)):
        assert refusal(response) == (401, "unauthorized")
    renewed = bearer(
        paraph("tills", "add", "Kasse 1", "--scope", "verify", home=home).stdout.strip()
    )
    assert door.http.get("/v1/attempts/before", headers=renewed).json()["outcome"] == "accept"
    assert file.read_text().strip() not in verifier.log("serve") + verifier.log("terminal")


def test_a_ticket_starts_its_one_sale_once(door, pad, user, till):
    ticket = ticket_for(door, till, "ticketed", id=user, detail="€ 5")
    for refused in (
        door.sell(ticket, "ticketed", id=user, detail="€ 500"),
        door.sell(ticket, "another", id=user, detail="€ 5"),
        door.sell(ticket, "ticketed", "/v1/tickets", id=user, detail="€ 5"),
        door.http.get("/v1/attempts/another", headers=ticket),
        door.http.get("/v1/enrolled?id=a", headers=ticket),
    ):
        assert refusal(refused) == (403, "missing-scope")
    assert use(door, ticket, signatures=[as_json(genuine(5))]).status_code == 400
    altered = {"Authorization": ticket["Authorization"][:-8] + "AAAAAAAA"}
    assert refusal(use(door, altered)) == (401, "unauthorized")
    pad.signatures.put(genuine(5))
    with ThreadPoolExecutor(4) as pool:
        answers = sorted(pool.map(lambda _: use(door, ticket), range(4)), key=refusal)
    assert [*map(refusal, answers)] == [(201, None), *[(403, "ticket-spent")] * 3]
    door.restart()
    assert refusal(use(door, ticket)) == (403, "ticket-spent")
    for key in (ticket, till):
        assert door.http.get("/v1/attempts/ticketed", headers=key).json() == answers[0].json()
    assert refusal(door.sell(till, "ticketed", "/v1/tickets", id=user, detail="€ 5"))[0] == 422


def test_a_ticket_cannot_read_another_sale_of_its_reference(door, pad, user, till):
    dear = ticket_for(door, till, "shared", id=user, detail="€ 500")
    pad.signatures.put(genuine(5))
    assert door.sell(till, "shared", id=user, detail="€ 5").json()["outcome"] == "accept"
    assert refusal(door.http.get("/v1/attempts/shared", headers=dear)) == (422, "reference-reused")


def test_a_capture_verifies_nobody_and_opens_nothing(door, verifier, pad, chip, till, tmp_path):
    opened = chip.levels().count(1)
    pad.signatures.put(stranger())
    answer = door.sell(till, "walk-in", kind="capture", detail="€ 3")
    report = answer.json()
    assert (report["outcome"], report["picture_svg"][:4]) == ("captured", "<svg")
    assert (stated(report)["id"], stated(report)["verified"]) == (None, False)
    assert door.screen() == {"state": "captured"}
    (tmp_path / "answer.json").write_text(answer.text)
    key = verifier.admin().status().receipt_key
    checked = paraph("receipt", tmp_path / "answer.json", "--key", key)
    assert (checked.returncode, checked.stdout[:14]) == (1, "Not an accept.")
    assert refusal(door.sell(till, "named", kind="capture", id="ada")) == (400, "bad-request")
    assert chip.levels().count(1) == opened


def test_a_till_enrolls_a_new_person_under_the_consent_that_the_page_shows(
    door, verifier, pad, till
):
    def is_enrolled():
        return door.http.get("/v1/enrolled", params={"id": "new"}, headers=till).json()["enrolled"]

    until(lambda: door.metric("pages") == 0)
    assert refusal(door.sell(till, "join", kind="enroll", id="new")) == (409, "no-page")
    assert not is_enrolled()
    for signature in (*references()[:2], genuine(1), *references()[2:]):
        pad.signatures.put(signature)
    with door.screens() as screens:
        report = door.sell(till, "join", kind="enroll", id="new", consent="I agree.").json()
        shown = [next(screens) for _ in range(7)]
    assert (report["outcome"], stated(report)["shown"]["consent"]) == ("enrolled", "I agree.")
    assert [each.get("number", 1) for each in shown[:6]] == [1, 2, 3, 3, 4, 5]
    assert {each["consent"] for each in shown[:6]} == {"I agree."}
    assert shown[6] == {"state": "enrolled"}
    assert is_enrolled()
    assert verifier.admin().user("new").consent == "I agree."


def test_a_till_cannot_enroll_over_anyone(door, verifier, user, till):
    admin, ink = verifier.admin(), [*map(as_json, references(2))]
    admin.change_person("imported", is_new=True, add_badges=["77"])
    for taken in (user, "imported"):
        report = submit(door, till, taken, *ink, kind="enroll", id=taken, consent="yes").json()
        assert (report["outcome"], report["reason"]) == ("refused", "already-enrolled")
    assert admin.export(user).references == tuple(references())
    assert admin.user("imported").pen_references == 0


def test_an_abandoned_enrollment_stores_nothing(door, verifier, pad, till):
    pad.signatures.put(genuine(0))
    with door.screens() as screens:
        door.sell(till, "half", kind="enroll", id="half", wait=0)
        assert next(each for each in screens if each.get("number") == 2)["consent"]
    assert door.http.delete("/v1/attempts/half", headers=till).json()["outcome"] == "cancelled"
    with pytest.raises(Refused):
        verifier.admin().user("half")


@pytest.mark.parametrize(
    "encode",
    [
        as_json,
        lambda ink: as_json(ink, "paraph"),
        lambda ink: encode_signature(ink, "inkml").decode(),
        lambda ink: encode_signature(ink, "csv").decode(),
        lambda ink: as_data_url(encode_signature(ink, "iso"), "application/octet-stream"),
    ],
    ids=["signature-pad", "paraph", "inkml", "csv", "iso"],
)
def test_own_ink_is_verified_without_a_score_a_refresh_or_a_pulse(
    door, verifier, chip, user, till, encode
):
    opened = chip.levels().count(1)
    answer = submit(door, till, "own", encode(genuine(5)), id=user)
    report = answer.json()
    assert (report["outcome"], stated(report)["ink_from"]) == ("accept", "app")
    assert "score" not in {*report, *stated(report)}
    assert submit(door, till, "own", encode(genuine(5)), id=user).json() == report
    assert refusal(submit(door, till, "own", encode(genuine(6)), id=user))[0] == 422
    assert submit(door, till, "copy", encode(genuine(5)), id=user).json()["reason"] == "replay"
    assert verifier.admin().user(user).refreshed_references == 0
    assert chip.levels().count(1) == opened


def test_own_ink_shares_the_lockout_and_heeds_a_suspension(door, verifier, user, till):
    def outcome(number, signature):
        return submit(door, till, str(number), as_json(signature), id=user).json()["outcome"]

    verifier.admin().change_person(user, suspended=True)
    assert outcome("suspended", genuine(5)) == "not-enrolled"
    verifier.admin().change_person(user, suspended=False)
    assert [outcome(n, stranger(n)) for n in range(2)] == ["reject", "reject"]
    assert outcome(2, genuine(5)) == door.sell(till, "pad", id=user).json()["outcome"] == "locked"


def as_scan(signature):
    return as_data_url(write_png(render(signature)), "image/png")


def test_scans_enroll_and_verify_through_a_ticket(door, till):
    scans, sale = [as_scan(genuine(n)) for n in range(6)], {"id": "paper", "scan": True}
    ticket = ticket_for(door, till, "join", kind="enroll", consent="yes", own_ink=True, **sale)
    assert use(door, ticket, signatures=scans[:5]).json()["outcome"] == "enrolled"
    assert refusal(use(door, ticket, signatures=scans[:5])) == (403, "ticket-spent")
    slip = stated(submit(door, till, "slip", scans[5], **sale).json())
    assert (slip["outcome"], slip["ink_from"]) == ("accept", "scan")


def test_a_picture_never_passes_for_a_pen(door, user, till):
    ticket = ticket_for(door, till, "pen", id=user, own_ink=True)
    assert refusal(use(door, ticket, signatures=[as_scan(genuine(5))])) == (400, "bad-request")
    report = submit(door, till, "paper", as_scan(genuine(5)), id=user, scan=True).json()
    assert (report["outcome"], report["reason"]) == ("not-enrolled", "pen-only")


def test_an_open_sale_ends_with_its_key_its_page_or_its_person(door, verifier, pad, user):
    admin, till = verifier.admin(), door.till("revoked in mid-sale")
    for signature in references():
        pad.signatures.put(signature)
    pad.before_sending = lambda: pad.signatures.empty() and admin.revoke_till("revoked in mid-sale")
    try:
        with door.screens():
            report = door.sell(till, "join", kind="enroll", id="too late").json()
        assert (report["outcome"], report["reason"]) == ("error", "unauthorized")
        assert "too late" not in [each.user for each in admin.users()]
        pad.signatures.put(genuine(5))
        pad.before_sending = lambda: admin.erase(user)
        assert door.sell({}, "gone", id=user, name="A Name").json()["outcome"] == "not-enrolled"
        assert refusal(door.http.get("/v1/attempts/gone")) == (410, "sale-erased")
    finally:
        pad.before_sending = lambda: None
    till = door.till("pageless")
    with door.screens():
        door.sell(till, "unseen", kind="enroll", id="unseen", wait=0)
    ended = door.http.get("/v1/attempts/unseen?wait=60", headers=till).json()
    assert ended["outcome"] == "cancelled"


def test_slow_uploads_hold_up_no_sale_at_the_pad(door, pad, user, till):
    head = (
        "POST /v1/submissions HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 99999\r\n"
        f"Authorization: {till['Authorization']}\r\n\r\n"
    )
    with ExitStack() as uploads:
        for _ in range(3):
            upload = uploads.enter_context(socket.create_connection(("127.0.0.1", door.port)))
            upload.sendall(head.encode())
        pad.signatures.put(genuine(5))
        assert use(door, ticket_for(door, till, "quick", id=user)).json()["outcome"] == "accept"
        assert select.select([upload], [], [], 0)[0] == []


def test_what_could_mislead_the_signer_or_prove_nothing_is_refused(door, till):
    assert refusal(door.sell(till, "r", id="a", detail="€ \u202e05.24")) == (400, "bad-request")
    dot = [{"points": [{"x": 1, "y": 1, "time": 0}]}]
    assert submit(door, till, "dot", dot, kind="capture").json()["reason"] == "unusable"


@pytest.mark.parametrize(
    ("signatures", "named"),
    [
        ([], "takes one"),
        (["", ""], "takes one"),
        ([""], "empty"),
        ([[{"points": [{"x": 1}]}]], "signature_pad"),
        (["data:image/png;base64,iVBORw0KGgoAAAA="], "signature 1: "),
        (["data:image/png;base64,a"], "base64"),
        ([[[]] * 500_000], "too many"),
    ],
    ids=range(7),
)
def test_ink_that_cannot_be_read_costs_nothing(door, verifier, user, till, signatures, named):
    answer = submit(
        door, till, "bad", *signatures, id=user, scan="iVBOR" in str(signatures[:1])[:40]
    )
    assert (answer.status_code, named in answer.json()["message"]) == (400, True), answer.text
    assert "/proc" not in answer.text
    assert submit(door, till, "bad", as_json(genuine(5)), id=user).json()["outcome"] == "accept"


def test_the_evidence_of_a_sale_is_one_page_and_erasure_reaches_it(
    door, verifier, pad, user, till, tmp_path, page
):
    home, out = verifier.home, tmp_path / "page.html"
    pad.signatures.put(genuine(5))
    sale = {"id": user, "detail": MARKUP, "keep_days": 90, "document_sha256": DOCUMENT}
    report = door.sell(till, "a/dispute", **sale).json()
    assert paraph("evidence", "a/dispute", "--out", out, home=home).returncode == 0
    page.goto(out.as_uri())
    text = page.inner_text("body")
    for fact in (MARKUP, DOCUMENT, f"Number {stated(report)['serial']}, which agrees", "Intact"):
        assert fact in text
    assert (
        page.locator("img").evaluate_all("all => all.map(each => each.naturalWidth > 0)")
        == [True] * 6
    )
    assert (page.locator("polyline.own").count(), page.locator("polyline").count()) == (2, 12)
    assert json.loads(page.inner_text("#receipt"))["receipt"] == report["receipt"]
    assert out.stat().st_mode & 0o077 == 0
    admin = verifier.admin()
    assert admin.export(user).sales[0].specimens == (genuine(5),)

    admin.erase(user)
    refused = paraph("evidence", "a/dispute", "--out", tmp_path / "other.html", home=home)
    assert (refused.returncode, "erased" in refused.stderr) == (2, True)
    enroll(admin, user)
    assert refusal(door.sell(till, "a/dispute", **sale)) == (410, "sale-erased")


def test_pen_data_is_kept_only_on_request_and_for_the_stated_time(door, verifier, pad, user, till):
    for number, fields in enumerate([{}, {"keep_days": 1e-9}], 5):
        pad.signatures.put(genuine(number))
        assert door.sell(till, f"brief {number}", id=user, **fields).json()["outcome"] == "accept"
        assert verifier.admin().sale(f"brief {number}").kept.specimens == ()
    pad.signatures.put(stranger())
    assert door.sell(till, "forged", id=user, keep_days=9).json()["outcome"] == "reject"
    assert verifier.admin().sale("forged").kept.specimens == ()


def test_a_capture_is_erased_by_its_reference_and_till(door, verifier, pad, till, tmp_path):
    def evidence(*options):
        return paraph("evidence", "twin", "--yes", *options, home=verifier.home)

    serials = []
    for key in (till, door.till("the twin")):
        pad.signatures.put(replace(stranger(), pressure=None))
        serials.append(stated(door.sell(key, "twin", kind="capture", keep_days=1).json())["serial"])
    assert f"{serials[1]} (the twin)" in evidence("--erase").stderr
    assert evidence("--erase", "--serial", serials[0]).returncode == 0
    assert refusal(door.http.get("/v1/attempts/twin", headers=till)) == (410, "sale-erased")
    assert evidence("--out", tmp_path / "left.html").returncode == 0
    assert "Nobody was verified" in (tmp_path / "left.html").read_text()


def test_what_a_till_sent_of_an_unknown_id_can_be_erased(door, verifier, pad, till):
    pad.signatures.put(stranger())
    assert door.sell(till, "ghost", id="ghost", name="A Name").json()["outcome"] == "not-enrolled"
    verifier.admin().erase("ghost")
    assert refusal(door.http.get("/v1/attempts/ghost", headers=till)) == (410, "sale-erased")


def test_without_a_verifier_a_sale_is_neither_started_nor_given_up(door, verifier, pad, user, till):
    pad.signatures.put(genuine(5))
    first = door.sell({}, "outage", id=user).json()
    verifier.stop("serve")
    try:
        assert refusal(door.sell({}, "outage", id=user)) == (503, "fault")
        verifier.stop("terminal")
        with standins():
            verifier.start("terminal")
        door.process = verifier.processes["terminal"]
        until(door.health)
        failed = door.sell({}, "outage", id=user)
        assert failed.json()["reason"] == "no-verifier"
        assert door.http.get(failed.headers["location"]).json() == failed.json()
        assert refusal(door.sell(till, "outage", id=user)) == (503, "fault")
    finally:
        verifier.start("serve")
    assert door.sell({}, "outage", id=user).json() == first


def test_the_terminals_timeout_holds_for_a_sale_that_names_none(door, verifier, user):
    verifier.stop("terminal")
    with Door(verifier, "timeout_s = 0.2") as hasty:
        assert hasty.ask(user, "hasty", wait=60).json()["outcome"] == "timeout"
