import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import pytest

from paraph.messages.client import Receipt
from paraph.receipts import BadReceipt, check_receipt
from paraph.web.feed import MAX_STREAMS
from paraph.web.server import MAX_CONNECTIONS
from paraph_terminal.api.endpoints import MAX_WAITERS
from tests.commands import until
from tests.peers import genuine, quick_pad, stranger
from tests.terminal.rig import Door, bearer

DOCS = Path(__file__).parents[2] / "docs"
GUARDED = [
    ("POST", "/v1/attempts"),
    ("GET", "/v1/attempts/any"),
    ("DELETE", "/v1/attempts/any"),
    ("GET", "/v1/receipt-key"),
    ("GET", "/openapi.json"),
    ("GET", "/health"),
    ("GET", "/metrics"),
    ("GET", "/feed"),
    ("POST", "/clear"),
    ("POST", "/cancel"),
]


@pytest.fixture(scope="module")
def door(verifier, pad):
    with Door(verifier, "outcome_s = 600") as door:
        yield door


def cancel(door, reference):
    return door.http.delete(f"/v1/attempts/{quote(reference, safe='')}").json()


def test_an_accept_comes_with_a_receipt_that_binds_the_picture(door, pad, user):
    pad.signatures.put(genuine(5))
    response = door.ask(user, "sale-1", wait=60, picture=True)
    report = response.json()
    assert (response.status_code, report["state"], report["outcome"]) == (201, "ended", "accept")
    assert "score" not in report
    key = door.http.get("/v1/receipt-key").json()["receipt_key"]
    stated = check_receipt(Receipt(**report["receipt"]), key, report["picture_svg"])
    assert (stated.id, stated.reference, stated.outcome) == (user, "sale-1", "accept")
    with pytest.raises(BadReceipt):
        check_receipt(Receipt(**report["receipt"]), key, report["picture_svg"] + " ")


def test_a_rejection_has_a_receipt_and_no_picture(door, pad, user):
    pad.signatures.put(stranger())
    report = door.ask(user, "sale-2", wait=60, picture=True).json()
    assert (report["outcome"], report["tries_left"]) == ("reject", 1)
    assert json.loads(report["receipt"]["payload"])["outcome"] == "reject"
    assert "picture_svg" not in report


def test_repeating_a_request_starts_no_second_attempt(door, verifier, pad, user):
    pad.signatures.put(genuine(5))
    with ThreadPoolExecutor(6) as pool:
        responses = list(pool.map(lambda _: door.ask(user, "twice", wait=60), range(6)))
    responses.append(door.ask(user, "twice"))
    assert sorted(response.status_code for response in responses) == [200] * 6 + [201]
    assert len({response.text for response in responses}) == 1
    assert len(list(verifier.admin().audit(user=user, action="verify"))) == 1


def test_a_reference_cannot_be_lent_to_another_request(door, pad, user):
    pad.signatures.put(genuine(5))
    assert door.ask(user, "lent", wait=60, detail="€ 1").json()["outcome"] == "accept"
    for refused in (door.ask("other", "lent", detail="€ 1"), door.ask(user, "lent", detail="€ 9")):
        assert (refused.status_code, refused.json()["error"]) == (422, "reference-reused")


def test_an_open_attempt_can_be_awaited_and_cancelled(door, user):
    started = door.ask(user, "open")
    assert started.json() == {"id": user, "reference": "open", "state": "open"}
    assert door.http.get(started.headers["location"], params={"wait": 0.1}).json() == started.json()
    assert door.ask(user, "next").json()["error"] == "busy"
    assert door.http.get("/v1/attempts/next").status_code == 404
    assert cancel(door, "open")["outcome"] == "cancelled"
    assert door.ask(user, "next").status_code == 201
    assert cancel(door, "open")["outcome"] == "cancelled"
    assert door.http.get("/v1/attempts/next", params={"wait": 0.2}).json()["state"] == "open"
    cancel(door, "next")


def test_nobody_signing_is_a_timeout(door, user):
    assert door.ask(user, "slow", wait=60, timeout_s=0.2).json()["outcome"] == "timeout"


@pytest.mark.parametrize("reference", ["2027/01/7", "a b?c#d%2F", "=чек«7»", "/", "x/"])
def test_any_printable_reference_names_its_attempt(door, reference):
    location = door.ask("nobody", reference).headers["location"]
    assert door.http.get(location).json()["reference"] == reference
    assert cancel(door, reference)["outcome"] == "cancelled"


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        (b'{"id": "a"}', 400, "reference"),
        (b'{"id": 7, "reference": "r"}', 400, "id"),
        (b'{"id": "a", "reference": "r", "pictrue": true}', 400, "pictrue"),
        (b'{"id": "a", "reference": "r\\r\\nX: y"}', 400, "reference"),
        (b'{"id": "a", "reference": ".."}', 400, "reference"),
        (b'{"id": "a", "reference": "r", "timeout_s": 0}', 400, "timeout_s"),
        (b'{"id": "\xff", "reference": "r"}', 400, "UTF-8"),
        (b'{"id": "\\ud800", "reference": "r"}', 400, ""),
        (b"id=a&reference=r", 400, "JSON"),
        (b"[" * 10_000, 400, "object"),
        (b" " * 20_000, 413, "16384"),
    ],
    ids=range(11),
)
def test_a_bad_request_is_refused_with_its_cause(door, body, status, named):
    response = door.http.post("/v1/attempts", content=body)
    assert response.status_code == status
    assert named in response.json()["message"]


@pytest.mark.parametrize("wait", ["soon", "-1", "nan", "601"])
def test_a_bad_wait_starts_nothing(door, wait):
    assert door.ask("a", "waits", wait=wait).status_code == 400
    assert door.http.get("/v1/attempts/waits").status_code == 404


def test_waiting_requests_are_limited(door, user):
    door.ask(user, "crowd")
    with ThreadPoolExecutor(MAX_WAITERS + 1) as pool:
        waits = [pool.submit(door.ask, user, "crowd", 120) for _ in range(MAX_WAITERS + 1)]
        refused = until(lambda: next((wait for wait in waits if wait.done()), None))
        assert refused.result().json()["error"] == "too-many-waiters"
        cancel(door, "crowd")
    assert [wait.result().status_code for wait in waits].count(200) == MAX_WAITERS


def test_pages_are_limited_and_a_closed_one_frees_its_place(door):
    until(lambda: door.metric("pages") == 0)
    with ExitStack() as pages:
        for _ in range(MAX_STREAMS):
            pages.enter_context(door.screens())
        assert door.http.get("/feed", headers=bearer(door.keys.page)).status_code == 429
    until(lambda: door.metric("pages") == 0)


def test_a_crowd_of_silent_connections_is_dropped_and_the_page_is_not(door):
    with door.screens() as screens, ExitStack() as crowd:
        silent = [
            crowd.enter_context(socket.create_connection(("127.0.0.1", door.port), timeout=60))
            for _ in range(MAX_CONNECTIONS + 1)
        ]
        assert silent[0].recv(1) == b""
        until(door.health)
        door.ask("nobody", "crowded")
        assert next(screens)["state"] == "signing"
        cancel(door, "crowded")


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_nothing_answers_without_its_key(door, method, path):
    is_page = path in ("/feed", "/clear", "/cancel")
    right = door.keys.page if is_page else door.keys.api
    wrong = ["", "Bearer", f"Bearer {right[:-1]}", f"Basic {right}", b"Bearer \xe9"]
    wrong += [f"Bearer {door.keys.api if is_page else door.keys.page}"]
    if path not in ("/health", "/metrics"):
        wrong += [f"Bearer {door.keys.monitor}"]
    for header in wrong:
        response = door.http.request(method, path, headers={"Authorization": header})
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("header", "value", "error"),
    [
        ("Host", "shop.example", "wrong-host"),
        ("Host", "127.0.0.1.shop.example", "wrong-host"),
        ("Host", "localhost.shop.example:7470", "wrong-host"),
        ("Origin", "https://shop.example", "wrong-origin"),
        ("Origin", "http://127.0.0.1:1", "wrong-origin"),
        ("Origin", "null", "wrong-origin"),
        ("Sec-Fetch-Site", "same-site", "wrong-origin"),
        ("Sec-Fetch-Site", "cross-site", "wrong-origin"),
    ],
)
def test_another_host_name_or_origin_is_refused_even_with_the_key(door, header, value, error):
    for method, path in [*GUARDED, ("GET", "/"), ("OPTIONS", "/v1/attempts")]:
        response = door.http.request(method, path, headers={header: value})
        assert (response.status_code, response.json()["error"]) == (403, error)
        assert "access-control-allow-origin" not in response.headers


def test_it_listens_on_loopback_alone(door):
    rows = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{door.port:04X}")]
    assert listening == [f"0100007F:{door.port:04X}"]


def test_the_monitor_key_reads_health_and_metrics(door, pad, user):
    accepts = 'attempts_total{outcome="accept",source="api"}'
    before = door.metric(accepts)
    pad.signatures.put(genuine(5))
    door.ask(user, "counted", wait=60)
    assert door.metric(accepts) == before + 1
    monitor = bearer(door.keys.monitor)
    health = door.http.get("/health", headers=monitor).json()
    assert health == {"ok": True, "parts": {"verifier": True, "pad": True}}
    metrics = door.http.get("/metrics", headers=monitor).text
    assert 'paraph_terminal_up{part="pad"} 1.0' in metrics
    assert user not in metrics + door.sandbox.log("terminal")
    assert not any(key in door.sandbox.log("terminal") for key in door.keys)


def test_a_second_pad_that_the_settings_do_not_tell_apart_is_unhealthy(door, verifier):
    with quick_pad(verifier, "spare"):
        until(lambda: not door.health()["parts"]["pad"])
        assert "set terminal.pad to one of those seen: quick, spare" in verifier.log("terminal")
    until(lambda: door.health()["ok"])


def test_the_shipped_description_is_the_served_one_and_its_paths_exist(door):
    described = door.http.get("/openapi.json").json()
    assert described == json.loads((DOCS / "openapi.json").read_text())
    for path, operations in described["paths"].items():
        for method in operations.keys() - {"parameters"}:
            response = door.http.request(method, path)
            assert str(response.status_code) in operations[method]["responses"]
            assert "not-found" not in response.text


def test_the_curl_example_of_the_manual_works(door, verifier, pad, tmp_path):
    verifier.admin().enroll("ada", [genuine(n) for n in range(5)], consent="form")
    example = re.search(r"```sh\n(.*?)```", (DOCS / "counter.md").read_text(), re.DOTALL)[1]
    example = example.replace("7470", str(door.port)).replace("sudo ", "")
    example = example.replace("paraph tills", f"{sys.executable} -m paraph_cli tills")
    pad.signatures.put(genuine(5))
    script = f"export PARAPH_HOME={verifier.home}\n{example}"
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, check=True, capture_output=True)
    assert json.loads((tmp_path / "answer.json").read_text())["outcome"] == "accept"
