import json
import re
import signal
from datetime import date, timedelta

import httpx
import pytest
from playwright.sync_api import expect

from paraph.formats import read_signature
from paraph.messages.people import Change
from paraph_desk.corpus import Corpus
from paraph_tools.demos.web.cast import enroll_cast, queue_a_scan
from paraph_tools.simulated.sandbox import Sandbox
from tests.browser.helpers import (
    MARKUP,
    SETTINGS,
    brisk,
    enroll_brisk,
    fail_until_locked,
    has_ink,
    running,
)
from tests.commands import paraph, until
from tests.peers import genuine
from tests.terminal.rig import bearer


@pytest.fixture(scope="module")
def verifier(tmp_path_factory):
    """With the real capture daemon, on a simulated pad."""
    with Sandbox(tmp_path_factory.mktemp("home"), SETTINGS) as sandbox:
        yield sandbox


@pytest.fixture
def desk(page, verifier, tmp_path):
    with running("desk", "--study", tmp_path / "study", home=verifier.home) as (_, link):
        page.goto(link)
        expect(page.locator("#enroll")).to_be_visible()
        yield page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_enrollment_needs_consent_and_comments_on_each_signature(desk, verifier):
    desk.get_by_label("Id", exact=True).fill(MARKUP)
    desk.get_by_label("Signatures").fill("3")
    press(desk, "Start signing")
    assert not desk.locator("#enroll form").evaluate("form => form.checkValidity()")
    desk.get_by_label("The person has read this").check()
    press(desk, "Start signing")
    expect(desk.locator("#purpose")).to_have_text(f"Enrolling {MARKUP}")
    verifier.pad.play(brisk(0))
    expect(desk.locator("#feedback")).to_contain_text("That one is good")
    verifier.pad.touch(0.5, 0.3)
    verifier.pad.lift()
    expect(desk.locator("#feedback.again")).to_contain_text("too little for a signature")
    for number in (1, 2):
        expect(desk.locator("#step")).to_have_text(f"Signature {number + 1} of 3")
        verifier.pad.play(brisk(number))
    expect(desk.locator("#message")).to_have_text(f"Enrolled {MARKUP} with 3 signatures.")
    assert not has_ink(desk)
    assert "I agree that my signature" in verifier.admin().user(MARKUP).consent

    desk.get_by_label("Id", exact=True).fill(MARKUP)
    desk.get_by_label("The person has read this").check()
    press(desk, "Start signing")
    expect(desk.locator("#message.bad")).to_contain_text("already. Under Profile, choose")
    expect(desk.locator("#message.bad")).to_contain_text("Nothing was saved")
    desk.get_by_label("Note on the consent").fill("form 1")
    desk.get_by_label("Id", exact=True).fill("undecided")
    expect(desk.get_by_label("The person has read this")).not_to_be_checked()
    expect(desk.get_by_label("Note on the consent")).to_be_empty()
    desk.get_by_label("The person has read this").check()
    desk.get_by_role("button", name="Start signing").dblclick()
    expect(desk.locator("#signing")).to_be_visible()
    expect(desk.locator("#message")).to_be_empty()
    desk.reload()
    expect(desk.locator("#message")).to_contain_text("undecided did not finish. Nothing was saved")
    desk.get_by_label("Id", exact=True).fill("undecided")
    desk.get_by_label("The person has read this").check()
    press(desk, "Start signing")
    press(desk, "Cancel")
    expect(desk.locator("#signing")).to_be_hidden()
    assert "undecided" not in [person.user for person in verifier.admin().users()]


def test_people_can_be_found_unlocked_and_erased(desk, verifier):
    admin = verifier.admin()
    user = enroll_brisk(admin, "<b>Zoë</b>/..")
    fail_until_locked(admin, user)
    press(desk, "Decisions")
    expect(desk.locator("#decisions tbody tr").first).to_contain_text(f"{user}Locked")
    press(desk, "People")
    desk.get_by_label("Find a person").fill("ZOE")
    row = desk.locator("#people tbody tr")
    expect(row).to_have_count(1)
    expect(row).to_contain_text("Locked")
    press(desk, "Unlock")
    expect(row).to_contain_text("Ready")
    press(desk, user)
    press(desk, "Erase")
    press(desk, "Cancel")
    assert admin.user(user).failures == 0
    press(desk, "Erase")
    desk.locator("#question [value=yes]").click()
    expect(desk.locator("#message")).to_have_text(f"Erased {user}.")
    assert user not in [person.user for person in admin.users()]
    press(desk, "Decisions")
    expect(desk.locator("#decisions tbody tr").first).to_contain_text("erasedLocked")


def test_a_person_is_added_changed_and_given_a_pin_on_their_page(desk, verifier):
    admin, person = verifier.admin(), desk.locator("#person")
    press(desk, "People")
    press(desk, "New person")
    desk.get_by_label("Their id").fill("e17")
    desk.get_by_label("Name", exact=True).fill(f"Søren {MARKUP}")
    desk.get_by_label("Every door").uncheck()
    desk.get_by_label("simulated").check()
    press(desk, "Save")
    expect(desk.locator("#person h1")).to_have_text(f"Søren {MARKUP}")
    for badge in ("0071", "72"):
        desk.get_by_label("New badge").fill(badge)
        press(desk, "Give badge")
        expect(desk.locator("#badges")).to_contain_text(badge.lstrip("0"))
    desk.get_by_label("Last day").fill("2099-12-31")  # typed, and saved only later
    desk.locator("#badges button").first.dblclick(delay=150)
    expect(desk.locator("#badges")).to_contain_text("Withdrawn: 71")
    admin.change_person("e17", name="Søren Berg")  # another admin, meanwhile
    press(desk, "Save")
    expect(desk.locator("#person h1")).to_have_text("Søren Berg")
    details = admin.user("e17").details
    assert (details.badges, details.doors) == (("72",), ("simulated",))
    assert details.last_day == date(2099, 12, 31)
    admin.change_person("e17", doors=[])
    desk.get_by_label("Every door").check()
    press(desk, "Save")
    expect(desk.locator("#message")).to_contain_text("Someone else has changed their doors")
    assert admin.user("e17").details.doors == ()
    admin.change_person("e17", doors=["simulated"])

    desk.get_by_label("Until").fill(str(date.today() + timedelta(9)))
    press(desk, "Make a PIN")
    expect(desk.locator("#question h2")).to_have_text(re.compile(r"^\d{6}$"))
    desk.locator("#question [value=yes]").click()
    expect(desk.locator("#question h2")).to_be_empty()
    press(desk, "End the PIN")
    expect(desk.locator("#message")).to_have_text("e17 has no PIN now.")
    press(desk, "Suspend")
    expect(person.locator("tbody tr").first).to_contain_text("Details changedSuspended.")
    press(desk, "Enroll now")
    expect(desk.get_by_label("Id", exact=True)).to_have_value("e17")
    press(desk, "People")
    desk.get_by_label("State").select_option("Suspended")
    desk.get_by_label("Find a person").fill("soren")
    expect(desk.locator("#people tbody tr")).to_have_text(["Søren Berge1772simulatedSuspended"])


def test_a_refusal_is_explained_and_long_lists_page_and_filter(desk, verifier):
    admin = verifier.admin()
    changes = [Change(f"temp {number:02}") for number in range(60)]
    admin.import_people(changes, admin.plan_import(changes).digest)
    user = enroll_brisk(admin, "refused")
    rejection = admin.submit(user, brisk(9, writer=2))
    for _ in range(55):
        verifier.client().verify("nobody")
    press(desk, "People")
    desk.get_by_label("Find a person").fill("temp")
    expect(desk.locator("#people .pager span")).to_have_text("1 to 50 of 60")
    press(desk, "Next")
    expect(desk.locator("#people tbody tr")).to_have_count(10)

    press(desk, "Decisions")
    decisions = desk.locator("#decisions")
    expect(decisions.locator(".pager span")).to_have_text("1 to 50, and there are more")
    press(desk, "Next")
    expect(decisions).to_contain_text("refusedRejectedThe signature does not match.")
    decisions.get_by_label("Outcome").select_option("Rejected")
    press(desk, user)
    row = desk.locator("#person tbody tr").first
    expect(row).to_contain_text(f"does not match.{rejection.score:.2f} needed 0.15")
    desk.locator("#person").get_by_label("Day", exact=True).fill("2026-01-01")
    expect(desk.locator("#person .list")).to_have_text("Nothing matches.")

    press(desk, "Doors")
    expect(desk.locator("#doors tbody tr")).to_contain_text(["simulatedReadyNow"])
    press(desk, "Reports")
    expect(desk.locator("#reports tbody tr")).to_contain_text(["simulated"])
    desk.get_by_label("Rows").select_option("By person")
    expect(desk.locator("#reports tbody tr")).to_have_count(50)
    press(desk, "Next")
    expect(desk.locator("#reports tbody tr").last).to_contain_text("unknown or erased")


def test_an_uncertain_scan_stands_beside_its_references_until_it_is_judged(desk, verifier):
    admin = verifier.admin()
    enroll_cast(admin)
    queue_a_scan(admin)
    queue_a_scan(admin, "Ada")
    press(desk, "Scans")
    pictures = desk.locator("#review img")
    expect(pictures).to_have_count(1 + len(admin.review(admin.reviews()[0].review).references))
    until(lambda: pictures.evaluate_all("all => all.every((each) => each.naturalWidth > 0)"))
    expect(desk.locator("#scans tbody tr").first).to_contain_text("needed 0.30")
    desk.evaluate("() => { window.setTimeout = () => {} }")  # however slow this machine is
    desk.get_by_role("button", name="Forged").dblclick(delay=150)
    expect(desk.locator("#message")).to_contain_text("The scan of Grace is recorded as forged")
    expect(desk.get_by_role("button", name="Forged")).to_be_disabled()
    expect(desk.locator("#review h2")).to_have_text("Ada")
    assert [review.user for review in admin.reviews()] == ["Ada"]
    admin.erase("Ada")
    expect(desk.locator("#scans")).to_contain_text("No scan is waiting")
    expect(pictures).to_have_count(0)
    assert next(admin.audit(user="Grace", newest_first=True)).outcome == "reject"


def test_a_forger_watches_traces_and_forges_a_corpus_that_the_tools_read(desk, verifier, tmp_path):
    def take(button, signature, note):
        press(desk, button)
        expect(desk.locator("#signing")).to_be_visible()
        if button == "2 Trace":
            until(lambda: has_ink(desk, "#guide"))
        verifier.pad.play(signature)
        expect(desk.locator("#taken-note")).to_contain_text(note)

    press(desk, "Forgery study")
    press(desk, "New writer")
    press(desk, "The writer agrees")
    expect(desk.locator("#watch")).to_be_disabled()
    take("Sign", brisk(0), "Saved as genuine")
    expect(desk.get_by_role("button", name="3 Forge")).to_be_disabled()
    started = desk.evaluate("performance.now()")
    press(desk, "1 Watch")
    expect(desk.locator("#replay-note")).to_contain_text("at its real speed")
    assert desk.evaluate("performance.now()") - started > 900 * brisk(0).duration_s
    assert has_ink(desk, "#replay")
    take("2 Trace", brisk(0, writer=2), "Not saved")
    take("3 Forge", brisk(1, writer=2), "Saved as a forgery")

    study = tmp_path / "study"
    take("Sign", brisk(1), "Saved as genuine")
    desk.reload()
    press(desk, "Forgery study")
    press(desk, "Open")
    desk.locator("#saved figure", has_text="002.json").get_by_role("button").click()
    expect(desk.locator("#saved figure")).to_have_count(2)
    files = sorted(study.rglob("*.json"))
    assert [path.relative_to(study).parts[1] for path in files] == ["forgery", "genuine"]
    assert {path.stat().st_mode & 0o077 for path in (study, *study.rglob("*"))} == {0}
    assert read_signature(files[1]).pad == "simulated"
    fill_study(Corpus(study))
    evaluation = paraph("evaluate", study, "--jobs", 1, "--json")
    assert evaluation.returncode == 0, evaluation.stderr
    assert json.loads(evaluation.stdout)["writers"] == 4
    assert "cross-session" in evaluation.stdout
    training = paraph("train", study, "--jobs", 1, "-o", tmp_path / "site.npz")
    assert training.returncode == 0, training.stderr

    press(desk, "Erase")
    desk.locator("#question [value=yes]").click()
    expect(desk.locator("#study tbody tr")).to_have_count(3)
    assert not files[0].parents[1].exists()


def fill_study(corpus):
    """More of the same, without the pad's waiting."""
    names = [corpus.writers()[0].writer, *(corpus.add_writer() for _ in range(3))]
    for seed, name in enumerate(names, 1):
        for number in range(1, 11):
            corpus.save(name, "genuine", brisk(number, seed), date(2099, 1, 1 + number // 6))
        for number in range(3):
            corpus.save(name, "forgery", genuine(20 + number, seed))


def test_closing_the_tab_frees_the_pad_and_saves_nobodys_signature(desk, verifier, tmp_path):
    for name in ("Forgery study", "New writer", "The writer agrees", "Sign"):
        press(desk, name)
    expect(desk.locator("#signing")).to_be_visible()
    desk.close()
    until(lambda: verifier.client().verify("x", conceal=True, timeout_s=0.2).outcome == "timeout")
    verifier.pad.play(brisk(0))
    assert not list(tmp_path.rglob("*.json"))


def test_a_desk_that_says_it_is_closed_does_not_open_on_a_reload(page, verifier):
    with running("desk", home=verifier.home) as (process, link):
        page.goto(link)
        expect(page.locator("#enroll")).to_be_visible()
        process.send_signal(signal.SIGSTOP)
        try:
            expect(page.locator(".closed h1")).to_have_text("The desk is closed")
        finally:
            process.send_signal(signal.SIGCONT)
        page.reload()
        expect(page.locator(".closed h1")).to_have_text("The desk is closed")


def test_the_link_works_once_and_an_idle_desk_closes_and_wipes_its_page(page, browser, verifier):
    with running("desk", home=verifier.home) as (process, link):
        page.goto(link)
        expect(page.locator("#enroll")).to_be_visible()
        with browser.new_context() as other:
            late = other.new_page()
            late.goto(link)
            expect(late.locator(".closed h1")).to_have_text("This link has been used")
        page.reload()
        press(page, "People")
        press(page, "Close desk")
        expect(page.locator(".closed h1")).to_have_text("The desk is closed")
        assert process.wait() == 0
    with running("desk", "--idle-minutes", 0.005, home=verifier.home) as (process, _):
        assert process.wait(60) == 0


def test_the_desk_refuses_strangers_and_never_replays_a_stored_reference(verifier, tmp_path):
    user = enroll_brisk(verifier.admin(), "stored")
    with running("desk", "--study", tmp_path, home=verifier.home) as (_, link):
        url, ticket = link.split("#")
        http = httpx.Client(base_url=url, trust_env=False, timeout=60)
        assert http.post("session", json={"ticket": "guess"}).status_code == 401
        for path in ("doors", "reviews", "feed", "study"):
            assert http.get(path, headers=bearer(ticket)).status_code == 401
        for path in ("find", "show", "change", "pin", "erase"):
            assert http.post(f"people/{path}", json={"user": user}).status_code == 401
        for path in ("history", "report", "doors/retire"):
            assert http.post(path, json={}).status_code == 401
        http.headers.update(bearer(http.post("session", json={"ticket": ticket}).json()["key"]))
        for header in ({"Host": "desk.example"}, {"Origin": "http://127.0.0.1:1"}):
            assert http.get("doors", headers=header).status_code == 403
        assert http.post("people/enroll", json={"user": "a", "consent": False}).status_code == 400
        assert http.post("study/add", json={"consent": False}).status_code == 400
        for writer in (user, "..", ".", "", str(tmp_path)):
            for path in ("study/watch", "study/erase"):
                assert http.post(path, json={"writer": writer}).status_code == 400
        assert http.post("people/find", json={"text": user}).json()["total"] == 1


def test_the_desk_says_at_once_that_no_verifier_runs(tmp_path):
    done = paraph("desk", home=tmp_path)
    assert done.returncode == 3
    assert "no verifier" in done.stderr
