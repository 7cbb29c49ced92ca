import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import get_args

import msgspec
import pytest
from playwright.sync_api import expect

from paraph.settings.terminal import Texts
from paraph_terminal.screens import State
from paraph_terminal.texts import translated
from paraph_tools.simulated.sandbox import Sandbox
from tests.browser.helpers import (
    MARKUP,
    SETTINGS,
    brisk,
    enroll_brisk,
    expect_state,
    fail_until_locked,
    has_ink,
    start_a_stroke,
)
from tests.commands import paraph, until
from tests.inks import near_miss
from tests.peers import enroll
from tests.terminal.rig import Door

TERMINAL = """
outcome_s = 600
[terminal.texts]
language = "en-GB"
accept = "Bitte <eintreten>"
"""
OVERFLOWING = """() => [...document.querySelectorAll("main *")].filter((element) => {
    const box = element.getBoundingClientRect();
    return box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
}).map((element) => element.id || element.tagName)"""
FEED = """async (line) => new Response(new ReadableStream({
    start: (stream) => stream.enqueue(new TextEncoder().encode(JSON.stringify(line) + "\\n")),
}))"""
BROKEN_WORDS = """() => [...document.querySelectorAll("h1, p, span")]
    .flatMap(({firstChild: text}) => [...(text?.data ?? "").matchAll(/\\p{L}+/gu)]
    .filter((word) => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map((word) => word[0]))"""


@pytest.fixture(scope="module")
def verifier(tmp_path_factory):
    """With the real capture daemon, on a simulated pad."""
    with Sandbox(tmp_path_factory.mktemp("home"), SETTINGS) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def door(verifier):
    with Door(verifier, TERMINAL, SETTINGS) as door:
        yield door


@pytest.fixture
def user(verifier, request):
    return enroll_brisk(verifier.admin(), request.node.name[:100])


@pytest.fixture
def kiosk(page, door):
    page.goto(f"{door.url}/#{door.keys.page}")
    expect(page.locator("html")).to_have_attribute("lang", "en-GB")
    return page


def expect_fitting(page, state):
    expect_state(page, state)
    for width, height in ((480, 800), (800, 480)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(OVERFLOWING) == []


def sign(kiosk, door, user, reference, signature):
    door.ask(user, reference)
    expect_state(kiosk, "signing")
    door.sandbox.pad.play(signature)


def test_the_launcher_opens_the_page_and_the_key_leaves_the_address(page, door, tmp_path):
    page.goto(door.url)
    expect(page.locator("#heading")).to_have_text("This screen is not set up")
    paraph("terminal", "--launcher", tmp_path / "kiosk.html", home=door.sandbox.home)
    page.goto((tmp_path / "kiosk.html").as_uri(), wait_until="commit")
    expect(page.locator("html")).to_have_attribute("lang", "en-GB")
    assert page.url == f"{door.url}/"
    page.reload()
    expect(page.locator("html")).to_have_attribute("lang", "en-GB")


def test_ink_shows_live_and_clear_and_cancel_work_by_touch(kiosk, door, user):
    door.ask(user, "touch", name=MARKUP * 5, detail="W" * 80)
    expect_fitting(kiosk, "signing")
    expect(kiosk.locator("#who")).to_have_text(MARKUP * 5)
    start_a_stroke(kiosk, door.sandbox.pad)
    kiosk.get_by_role("button", name="Clear").tap()
    until(lambda: not has_ink(kiosk))
    door.sandbox.pad.lift()
    expect_state(kiosk, "signing")
    kiosk.get_by_role("button", name="Cancel").tap()
    expect_fitting(kiosk, "cancelled")
    expect(kiosk.locator("#who")).to_be_empty()


def test_done_ends_a_signature_and_a_near_miss_is_asked_for_once_more(kiosk, door):
    ink, user = near_miss(5), enroll(door.sandbox.admin(), "once more").user
    sign(kiosk, door, user, "near", ink)
    expect(kiosk.locator("#prompt")).to_have_text("Please sign once more")
    assert not has_ink(kiosk)
    for step in range(40):  # the pen stays down, so no pause can end this
        door.sandbox.pad.touch(0.2 + step / 100, 0.3)
        kiosk.wait_for_timeout(10)
    kiosk.get_by_role("button", name="Done").tap()
    expect_state(kiosk, "delayed")
    door.sandbox.pad.lift()


def test_the_last_seconds_are_counted_down_even_after_a_reload(kiosk, door, user):
    door.ask(user, "slow", timeout_s=12)
    expect(kiosk.locator("#time-left")).to_have_text(re.compile(r"0:0[1-8] left"))
    kiosk.reload()
    expect_state(kiosk, "signing")
    assert re.fullmatch(r"0:0[0-8] left", kiosk.locator("#time-left").text_content())
    start_a_stroke(kiosk, door.sandbox.pad)
    expect_fitting(kiosk, "unfinished")
    door.sandbox.pad.lift()


@pytest.mark.parametrize("language", ["de", "fr", "es"])
def test_no_word_breaks_and_nothing_overflows_in_any_translation(page, door, language):
    """The feed is the test's own, so that each screen can be shown."""
    texts = msgspec.to_builtins(translated(Texts(language=language)))
    details = {"detail": "EUR 12.345,67", "tries_left": 1, "who": "Ada"}
    for state in get_args(State):
        line = {"greeting": {"texts": texts}, "view": {"state": state, **details}}
        page.add_init_script(f"window.fetch = () => ({FEED})({json.dumps(line)})")
        page.goto(door.url)
        expect_fitting(page, state)
        assert page.evaluate(BROKEN_WORDS) == []
        if state == "signing":
            expect(page.locator("#detail")).to_have_css("font-size", re.compile(r"^(30|29\.9)"))
        else:
            expect(page.locator("#count")).to_have_text(texts["tries_left_one"])


def test_an_accept_is_shown_in_the_sites_own_words_and_the_ink_is_wiped(kiosk, door, user):
    sign(kiosk, door, user, "good", brisk(5))
    expect_fitting(kiosk, "accept")
    expect(kiosk.locator("#heading")).to_have_text("Bitte <eintreten>")
    expect(kiosk.locator("#name")).to_have_text(user)
    assert not has_ink(kiosk)


def test_rejections_count_down_to_a_lockout(kiosk, door, user):
    sign(kiosk, door, user, "bad-1", brisk(0, writer=2))
    expect_fitting(kiosk, "reject")
    expect(kiosk.locator("#count")).to_have_text("One try left")
    rejection = kiosk.locator("body").inner_html()
    sign(kiosk, door, "nobody", "unknown", brisk(0, writer=2))
    expect_state(kiosk, "reject")
    assert kiosk.locator("body").inner_html() == rejection
    sign(kiosk, door, user, "bad-2", brisk(1, writer=2))
    expect_fitting(kiosk, "delayed")
    expect(kiosk.locator("#count")).to_contain_text("Try again in 0:0")
    fail_until_locked(door.sandbox.admin(), user)
    assert door.ask(user, "bad-3", wait=60).json()["outcome"] == "locked"
    expect_fitting(kiosk, "locked")
    expect(kiosk.locator("#hint")).to_have_text("Ask a member of staff to unlock you.")


def test_another_page_can_neither_call_the_terminal_nor_frame_it(browser, door, tmp_path):
    (tmp_path / "index.html").write_text(f"<iframe src='{door.url}/#{door.keys.page}'></iframe>")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    call = """([url, key, mode]) => fetch(url, {
        method: "POST", mode, headers: {Authorization: `Bearer ${key}`},
        body: '{"id": "ada", "reference": "other-page"}',
    }).then(() => "answered", () => "refused")"""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as shop, browser.new_context() as context:
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{shop.server_port}/")
        shop.shutdown()
        for mode in ("cors", "no-cors"):
            assert (
                page.evaluate(call, [f"{door.url}/v1/attempts", door.keys.api, mode]) == "refused"
            )
        assert page.frames[1].locator("#ink").count() == 0
    assert door.http.get("/v1/attempts/other-page").status_code == 404


def test_an_unplugged_pad_is_named_until_it_is_back(kiosk, door, user):
    door.ask(user, "unplug")
    start_a_stroke(kiosk, door.sandbox.pad)
    door.sandbox.pad.unplug()
    assert door.ask(user, "unplug", wait=60).json()["reason"] == "pad-unplugged"
    until(lambda: not door.health()["parts"]["pad"])
    expect_fitting(kiosk, "no_pad")
    assert not has_ink(kiosk)
    door.sandbox.pad.plug()
    expect_fitting(kiosk, "idle")


def test_the_page_outlives_the_verifier_and_the_terminal(kiosk, door, user):
    door.ask(user, "restart")
    expect_state(kiosk, "signing")
    door.sandbox.kill("serve")
    assert door.ask(user, "restart", wait=60).json()["reason"] == "verifier-lost"
    expect_fitting(kiosk, "offline")
    door.sandbox.start("serve")
    until(lambda: door.health()["ok"])
    expect_state(kiosk, "idle")

    door.ask(user, "killed")
    start_a_stroke(kiosk, door.sandbox.pad)
    door.sandbox.kill("terminal")
    expect_state(kiosk, "offline")
    assert not has_ink(kiosk)
    door.sandbox.pad.lift()
    door.start()
    expect_state(kiosk, "idle")
    door.sandbox.admin().unlock(user)
    sign(kiosk, door, user, "after", brisk(5))
    assert door.ask(user, "after", wait=60).json()["outcome"] == "accept"
