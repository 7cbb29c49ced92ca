import tempfile
from pathlib import Path

import httpx
from playwright.sync_api import expect

from tests.browser.helpers import brisk, expect_state, running
from tests.commands import paraph

# Pointer events with their own times, so that a busy machine cannot change the handwriting.
WRITE = """async (canvas, strokes) => {
    const box = canvas.getBoundingClientRect(), start = performance.now();
    canvas.setPointerCapture = () => {};
    const send = (type, [time, x, y]) => {
        const at = {clientX: box.left + x * box.width, clientY: box.top + y * box.width};
        const event = new PointerEvent(type, {pointerId: 9, pointerType: "touch", ...at});
        canvas.dispatchEvent(Object.defineProperty(event, "timeStamp", {value: start + time}));
    };
    for (const stroke of strokes) {
        stroke.forEach((point, index) => send(index ? "pointermove" : "pointerdown", point));
        send("pointerup", stroke.at(-1));
    }
}"""


def write(page, signature):
    left, top = min(signature.x), max(signature.y)
    strokes = [
        [(1000 * p.time_s, 0.1 + (p.x - left) / 9000, 0.1 + (top - p.y) / 9000) for p in stroke]
        for stroke in signature.strokes()
    ]
    page.locator("#pad canvas").evaluate(WRITE, strokes)


def test_a_visitor_enrolls_opens_the_door_and_leaves_nothing_behind(page, tmp_path):
    page.set_viewport_size({"width": 1366, "height": 768})
    desk, kiosk = page.frame_locator("#desk"), page.frame_locator("#terminal")
    with tempfile.TemporaryDirectory() as scratch:
        with running("demo", "--web", home=tmp_path, TMPDIR=scratch) as (process, link):
            assert httpx.post(link.split("#")[0] + "frames", trust_env=False).status_code == 401
            page.goto(link)
            page.get_by_role("button", name="At the desk").click()
            desk.get_by_label("Id", exact=True).fill("Visitor")
            desk.get_by_label("Signatures").fill("3")
            desk.get_by_label("The person has read this").check()
            desk.get_by_role("button", name="Start signing").click()
            for number in range(3):
                expect(desk.locator("#step")).to_have_text(f"Signature {number + 1} of 3")
                write(page, brisk(number))
            expect(desk.locator("#message")).to_contain_text("Enrolled Visitor")

            page.get_by_role("button", name="At the door").click()
            page.get_by_role("button", name="Visitor").click()
            expect_state(kiosk, "signing")
            write(page, brisk(5))
            expect(page.locator("#door")).to_have_text("Door open")

            page.get_by_role("button", name="Charge").click()
            expect(kiosk.locator("#detail")).to_have_text("€ 42.50")
            page.get_by_role("button", name="Let Ada sign").click()
            expect(page.locator("#slip")).to_contain_text("accept")
            expect(page.locator("#slip img")).to_be_visible()
            with page.expect_download() as saving:
                page.get_by_role("link", name="Save the receipt").click()
            key = page.locator("#slip p").last.text_content().split()[-1]
            assert paraph("receipt", saving.value.path(), "--key", key).returncode == 0

            page.get_by_role("button", name="A stranger").click()
            expect_state(kiosk, "signing")
            box = page.locator("#pad canvas").bounding_box()
            page.mouse.move(box["x"] + 50, box["y"] + 50)
            page.mouse.down()
            page.mouse.move(box["x"] + 250, box["y"] + 150, steps=20)
            page.wait_for_timeout(200)  # a quicker stroke would be a stray tap
            page.mouse.up()
            expect_state(kiosk, "reject")

            first, page = page, page.context.new_page()
            page.goto(link)
            expect(first.locator("h1")).to_have_text("The demo is open in another tab.")
            page.get_by_role("button", name="Let Ada sign").click()
            expect_state(page.frame_locator("#terminal"), "accept")
        assert process.returncode == 0
        assert list(Path(scratch).iterdir()) == []
    expect(page.locator("h1")).to_have_text("The demo has ended.")
