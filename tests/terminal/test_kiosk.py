"""The signer's page as the pad, through Chromium's own touch input and the real capture daemon."""

import pytest
from playwright.sync_api import expect

from paraph_tools.simulated.sandbox import Sandbox
from tests.browser.helpers import brisk, expect_state, has_ink
from tests.browser.touch import Finger
from tests.commands import until
from tests.terminal.rig import VERIFIER, Door, bearer, stated

# A stalled browser must not end a signature, so each is ended with Done.
SETTINGS = f"{VERIFIER}[capture]\npause_s = 10\n[capture.screen]\n"


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("home"), SETTINGS, pad=False) as sandbox:
        sandbox.start("capture", wait=False)
        with Door(sandbox, "outcome_s = 600", SETTINGS) as door:
            yield door


@pytest.fixture
def kiosk(door, page):
    page.goto(f"{door.url}/#{door.keys.page}")
    until(lambda: page.get_attribute("body", "data-state") != "starting")
    return page


def sign(page, signature):
    expect_state(page, "signing")
    Finger(page).write(signature, "#ink")
    assert has_ink(page)
    page.tap("#done")


def outcome(door, till, reference):
    return door.http.get(f"/v1/attempts/{reference}?wait=60", headers=till).json()


def test_a_finger_enrolls_and_is_verified_and_a_stranger_is_not(door, kiosk):
    till = door.till("kiosk")
    door.sell(till, "join", kind="enroll", id="ada", wait=0)
    for number in range(5):
        expect(kiosk.locator("#number")).to_have_text(f"Signature {number + 1} of 5")
        expect(kiosk.locator("#consent")).to_contain_text("By signing, I agree")
        sign(kiosk, brisk(number))
    expect_state(kiosk, "enrolled")
    for name, signature in (("reject", brisk(0, writer=2)), ("accept", brisk(5))):
        door.sell(till, name, id="ada", picture=True, wait=0)
        sign(kiosk, signature)
        expect_state(kiosk, name)
        assert stated(outcome(door, till, name))["ink_from"] == "screen"


def captured(door, reference, write):
    door.sell({}, reference, kind="capture", keep_days=1, wait=0)
    write()
    assert outcome(door, {}, reference)["outcome"] == "captured"
    return door.sandbox.admin().sale(reference).kept.specimens[0]


def test_every_sample_arrives_with_its_time_and_clear_wipes_the_rest(door, kiosk):
    def write():
        expect_state(kiosk, "signing")
        Finger(kiosk).write(brisk(1, writer=2), "#ink")
        kiosk.tap("#clear")
        until(lambda: not has_ink(kiosk))
        sign(kiosk, brisk(0))

    taken, written = captured(door, "whole", write), brisk(0)
    assert len(taken.strokes()) == len(written.strokes())
    assert sum(taken.down) == pytest.approx(sum(written.down), rel=0.05)
    assert taken.duration_s == pytest.approx(written.duration_s, abs=0.002)
    assert taken.pressure is None


def test_a_second_finger_and_a_cancelled_touch_leave_no_ink(door, kiosk):
    def write():
        expect_state(kiosk, "signing")
        finger, resting = Finger(kiosk), {"x": 500, "y": 350, "id": 1}
        finger.touch("touchStart", resting)
        finger.touch("touchMove", resting | {"x": 450})
        finger.touch("touchCancel")
        finger.touch("touchStart", {"x": 100, "y": 200, "id": 0})
        for step in range(1, 12):
            finger.touch("touchMove", {"x": 100 + 9 * step, "y": 200, "id": 0}, resting)
        finger.touch("touchEnd")
        kiosk.tap("#done")

    taken = captured(door, "palm", write)
    assert (len(taken.strokes()), len(set(taken.y))) == (1, 1)


def test_ink_with_a_gap_in_it_is_asked_for_again(door, kiosk):
    def send(number, *samples):
        batch = {"page": "other", "number": number, "sent_ms": 50, "samples": samples}
        return door.http.post("/pointer", json=batch, headers=bearer(door.keys.page))

    door.sell({}, "gap", kind="capture", wait=0)
    expect_state(kiosk, "signing")
    with door.screens() as screens:
        assert send(0, [1, 0.1, 0.1, 0.5, 1]).status_code == 204
        assert send(1, [2, 0.2, 0.1, 7, 1]).status_code == 400
        send(2, [3, 0.3, 0.1, 0.5, 1], [4, 0, 0, 0, 0])
        assert next(screens)["again"]
    kiosk.tap("#cancel")
    assert outcome(door, {}, "gap")["outcome"] == "cancelled"
    assert door.http.post("/pointer", json={}).status_code == 401


def test_the_screen_is_a_pad_again_after_the_terminal_restarts(door, kiosk):
    door.restart()
    expect_state(kiosk, "idle")
    assert captured(door, "again", lambda: sign(kiosk, brisk(0))).duration_s > 0.5
