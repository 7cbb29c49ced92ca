"""The example till in Chromium, on another origin and over TLS."""

import json
import re
import shutil
import signal
import ssl
import subprocess
import sys
import tarfile
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from paraph.messages.pad import Armed, PadInk, Signed
from paraph.outcome import Outcome
from paraph.receipts import check_answer
from tests.browser.helpers import has_ink
from tests.browser.touch import Finger, strokes_within
from tests.commands import paraph, until
from tests.conftest import missing
from tests.peers import free_ports, genuine, m, manual_pad, references, stranger
from tests.terminal.rig import Door, bearer

ROOT = Path(__file__).parents[2]
SIGNATURE_PAD = "signature_pad@5.1.9"
CALL = """async ([terminal, issued, options]) => {
    const paraph = await import(`${terminal}/v1/js/paraph.js`);
    return paraph.start(issued, options).result.catch((error) => ({ error: error.reason }));
}"""


def make_certificate(folder):
    files = ["-out", folder / "terminal.crt", "-keyout", folder / "terminal.key"]
    names = ["-subj", "/CN=terminal", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *files, *names]
    subprocess.run(command, check=True, capture_output=True)


@pytest.fixture(scope="module")
def door(verifier):
    make_certificate(verifier.home)
    port = free_ports()
    settings = (
        f"outcome_s = 600\npad = 'manual'\norigins = ['HTTP://127.0.0.1:{port + 1}/']\n"
        f"[terminal.tls]\naddress = '127.0.0.1'\nport = {port}"
    )
    with manual_pad(verifier) as pad, Door(verifier, settings) as door:
        door.pad, door.tls_url, door.till_port = pad, f"https://127.0.0.1:{port}", port + 1
        yield door


@pytest.fixture(scope="module")
def backend(door, tmp_path_factory):
    key_file = tmp_path_factory.mktemp("till") / "till.key"
    scopes = "verify,capture,enroll,submit,ticket"
    paraph("tills", "add", "example", "--scope", scopes, "--out", key_file, home=door.sandbox.home)
    environment = {
        "TERMINAL": door.tls_url,
        "KEY_FILE": str(key_file),
        "PORT": str(door.till_port),
        "SSL_CERT_FILE": str(door.sandbox.home / "terminal.crt"),
    }
    url = f"http://127.0.0.1:{door.till_port}"

    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False)

    with subprocess.Popen(
        [sys.executable, ROOT / "examples/till/backend.py"], env=environment
    ) as process:
        try:
            until(answers)
            yield url
        finally:
            process.terminate()


@pytest.fixture
def till(browser, backend):
    with browser.new_context(ignore_https_errors=True, has_touch=True) as context:
        page = context.new_page()
        page.goto(backend)
        yield page


def armed(page, pad):
    """The nonce. The page goes on working meanwhile."""
    while True:
        until(lambda: page.wait_for_timeout(10) or pad.socket.poll(0))
        if isinstance(message := pad.expect(object), m.Arm):
            pad.send(Armed(message.nonce))
            return message.nonce


def sign(page, pad, *signatures):
    for signature in signatures:
        pad.send(Signed(armed(page, pad), signature, 0))


def status(page):
    return page.get_by_role("status")


def test_the_example_is_short():
    assert sum(path.read_text().count("\n") for path in (ROOT / "examples/till").glob("*.*")) < 50


def test_a_stranger_is_captured_enrolled_and_verified_once_across_a_restart(door, till):
    admin = door.sandbox.admin()
    till.get_by_role("button", name="Capture").click()
    nonce = armed(till, door.pad)
    door.pad.send(PadInk(nonce, ((0.1, 0.1, True), (0.5, 0.3, False))))
    until(lambda: has_ink(till, "canvas"))
    door.pad.send(Signed(nonce, genuine(9), 0))
    expect(status(till)).to_have_text("captured")

    till.get_by_label("Customer").fill("ada")
    with door.screens():
        till.get_by_role("button", name="Enroll").click()
        sign(till, door.pad, *references())
        expect(status(till)).to_have_text("enrolled")

    # The terminal dies between the verifier's accept and the till's hearing of it.
    till.get_by_role("button", name="Verify").dblclick()
    nonce = armed(till, door.pad)
    expect(status(till)).to_have_text("Signing, 1 of 1")
    door.process.send_signal(signal.SIGSTOP)
    door.pad.send(Signed(nonce, genuine(5), 0))
    until(lambda: list(admin.audit(user="ada", outcome="accept")))
    door.restart()
    expect(status(till)).to_have_text("accept")
    receipt = till.inner_text("pre")
    statement = check_answer(f'{{"receipt": {receipt}}}', admin.status().receipt_key)
    assert (statement.id, statement.shown.detail, statement.till) == ("ada", "€ 42.50", "example")

    door.restart()
    till.reload()
    expect(till.locator("pre")).to_have_text(receipt)
    assert len(list(admin.audit(user="ada", action="verify"))) == 1

    spent = till.evaluate("JSON.parse(sessionStorage.sale)")
    assert till.evaluate(CALL, [door.tls_url, spent, {}]) == {"error": "ticket-spent"}


def test_the_example_names_a_refusal(till):
    till.get_by_role("button", name="Verify").click()
    expect(status(till)).to_contain_text("`id`")
    expect(till.get_by_role("button", name="Verify")).to_be_enabled()


def test_a_sale_that_a_restart_cuts_off_ends_without_an_accept(door, till, user):
    till.get_by_label("Customer").fill(user)
    till.get_by_role("button", name="Verify").click()
    armed(till, door.pad)
    expect(status(till)).to_have_text("Signing, 1 of 1")
    door.restart()
    expect(status(till)).to_have_text("cancelled")


def test_the_module_presses_the_buttons_and_reports_a_revoked_key(door, till, user):
    key = door.till("short-lived")
    first, second = (door.sell(key, each, "/v1/tickets", id=user).json() for each in "ab")
    start = "async ([t, i]) => { window.a = (await import(`${t}/v1/js/paraph.js`)).start(i) }"
    till.evaluate(start, [door.tls_url, first])
    armed(till, door.pad)
    till.evaluate("a.clear()")
    nonce = armed(till, door.pad)
    till.evaluate("a.done()")
    assert door.pad.expect(m.Finish).nonce == nonce
    assert till.evaluate("a.cancel().then(() => a.result)")["outcome"] == "cancelled"
    door.sandbox.admin().revoke_till("short-lived")
    assert till.evaluate(CALL, [door.tls_url, second, {}]) == {"error": "unauthorized"}


def test_a_page_of_another_origin_is_refused_even_with_a_ticket(door, till, user):
    issued = door.sell({}, "elsewhere", "/v1/tickets", id=user).json()
    till.goto(f"http://localhost:{door.till_port}")
    use = """([terminal, { ticket }]) => fetch(`${terminal}/v1/tickets/use`,
        { method: "POST", headers: { Authorization: `Bearer ${ticket}` } }
    ).then(() => 1, () => 0)"""
    assert till.evaluate(use, [door.tls_url, issued]) == 0
    assert door.http.get("/v1/attempts/elsewhere").status_code == 404


def test_the_listener_speaks_only_tls_and_never_serves_the_signers_page(door, backend):
    trust = ssl.create_default_context(cafile=door.sandbox.home / "terminal.crt")
    with httpx.Client(base_url=door.tls_url, verify=trust, trust_env=False) as remote:
        assert remote.get("/health", headers=bearer(door.keys.monitor)).json()["ok"]
        for path in ("/", "/feed"):
            assert remote.get(path, headers=bearer(door.keys.page)).status_code == 404
        types = remote.get("/v1/js/paraph.d.ts").text
    assert set(re.findall(r'\| "([a-z-]+)"', types.split("Report")[0])) == set(Outcome)
    with pytest.raises(httpx.TransportError):
        httpx.get(f"{door.tls_url.replace('https', 'http')}/health", trust_env=False)
    allowed = bearer(door.keys.page) | {"Origin": backend}
    assert door.http.post("/cancel", headers=allowed).json()["error"] == "wrong-origin"


@pytest.fixture(scope="module")
def signature_pad(tmp_path_factory):
    if not shutil.which("npm"):
        missing("npm")
    folder = tmp_path_factory.mktemp("npm")
    subprocess.run(["npm", "pack", SIGNATURE_PAD], cwd=folder, check=True, capture_output=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as package:
        return package.extractfile("package/dist/signature_pad.umd.js").read().decode()


def test_signature_pad_with_its_defaults_enrolls_and_verifies(door, till, signature_pad):
    def write(signature):
        till.clock.run_for(1000)
        till.evaluate("pad.clear()")
        # signature_pad takes each point's time as it handles it, so the page's clock is ours.
        clock_ms = 0
        for stroke in strokes_within(signature, till.locator("canvas").bounding_box()):
            for index, (time_s, x, y, _) in enumerate(stroke[::2]):
                till.clock.run_for(round(1000 * time_s) - clock_ms)
                clock_ms = round(1000 * time_s)
                finger.touch("touchMove" if index else "touchStart", {"x": x, "y": y})
            finger.touch("touchEnd")
        return till.evaluate("pad.toData()")

    def send(reference, signatures, **fields):
        body = json.dumps({"id": "web", "reference": reference, "own_ink": True, **fields})
        issued = till.request.post(f"{till.url}ticket", data=body).json()
        report = till.evaluate(CALL, [door.tls_url, issued, {"signatures": signatures}])
        return report["outcome"]

    till.add_script_tag(content=signature_pad)
    till.evaluate("""() => {
        const canvas = document.querySelector("canvas");
        Object.assign(canvas, { width: 700, height: 300 });
        canvas.style.width = "";
        window.pad = new SignaturePad(canvas);
    }""")
    finger = Finger(till)
    till.clock.install(time=0)
    till.clock.pause_at(3600)
    assert send("join", [*map(write, references())], kind="enroll", consent="yes") == "enrolled"
    assert send("own", [write(genuine(5))]) == "accept"
    assert send("forged", [write(stranger())]) == "reject"
