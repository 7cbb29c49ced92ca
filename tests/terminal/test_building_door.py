"""A door on the store's people: badges, a PIN, an access panel, and the hook's other events."""

import json
import sys
import zlib
from datetime import date, timedelta

import pytest
from osdp import LEDColor
from playwright.sync_api import expect

from tests.access_panel import AccessPanel, flash, write_key
from tests.browser.helpers import expect_state
from tests.commands import until
from tests.peers import enroll, genuine, stranger
from tests.terminal.rig import Door, Reader, bearer
from tests.terminal.test_door import BADGE, RECORD_EVENT, hook
from tests.terminal.test_signer import OVERFLOWING

NEXT_WEEK = date.today() + timedelta(days=7)


@pytest.fixture(scope="module")
def reader(verifier):
    return Reader(verifier.home)


@pytest.fixture
def badge(verifier, user):
    number = str(zlib.crc32(user.encode()) % 2**24)
    verifier.admin().change_person(user, name="Ada Lovelace", add_badges=[number])
    return number


def open_door(verifier, more=""):
    events = verifier.home / "events"
    events.write_text("")
    command = hook(sys.executable, "-S", "-c", RECORD_EVENT, str(events))
    wanted = "events = ['accept', 'lockout', 'outage']\n"
    door = Door(verifier, f"outcome_s = 600\npad = 'quick'\n{BADGE}{command}{wanted}{more}")
    door.events = lambda: [json.loads(line) for line in events.read_text().splitlines()]
    return door


def ending(screens):
    return next(each for each in screens if each["state"] not in ("signing", "asking_panel"))


def sign_at(door, reader, pad, badge, signature):
    with door.screens() as screens:
        pad.signatures.put(signature)
        reader.present(badge)
        return ending(screens)


def type_at(door, reader, badge, digits):
    with door.screens() as screens:
        reader.present(badge)
        if (first := next(screens))["state"] != "signing":
            return first
        door.http.post("/pin", json={"digits": digits}, headers=bearer(door.keys.page))
        return ending(screens)


class TestADoor:
    @pytest.fixture(scope="class")
    @staticmethod
    def door(verifier, pad, reader):
        with open_door(verifier) as door:
            yield door

    def test_a_pin_is_typed_on_the_page_and_leaves_the_profile_alone(
        self, door, verifier, reader, badge, user, page
    ):
        admin = verifier.admin()
        pin, before = admin.set_pin(user, NEXT_WEEK).pin, admin.export(user)
        page.goto(f"{door.url}/#{door.keys.page}")
        reader.present(badge)
        expect_state(page, "signing")
        assert page.evaluate(OVERFLOWING) == []
        with page.expect_response("**/typing"):
            page.tap("#pin")
        expect(page.locator("#prompt")).to_have_text("Please type your PIN")
        reader.present("4242")  # the next in the queue must wait
        for key in f"9⌫{pin}":
            page.get_by_role("button", name=key, exact=True).tap()
        expect_state(page, "accept")
        expect(page.locator("#name")).to_have_text("Ada Lovelace")
        (record,) = admin.audit(user=user, action="verify")
        assert (record.outcome, record.reason, record.score) == ("accept", "pin", None)
        after = admin.export(user)
        assert (after.refreshed, after.fingerprints) == (before.refreshed, before.fingerprints)
        reader.present(badge)
        expect_state(page, "signing")
        expect(page.locator("#keypad")).to_be_hidden()
        page.keyboard.type(pin)
        expect_state(page, "accept")
        assert pin not in verifier.log("serve") + verifier.log("terminal")

    def test_a_wrong_pin_shares_the_lockout_and_the_hook_hears_of_it_once(
        self, door, verifier, reader, pad, badge, user
    ):
        pin = verifier.admin().set_pin(user, NEXT_WEEK).pin
        assert type_at(door, reader, badge, pin[:5]) == {"state": "reject", "tries_left": 1}
        assert sign_at(door, reader, pad, badge, stranger())["state"] == "delayed"
        assert type_at(door, reader, badge, pin)["state"] == "delayed"
        (event,) = until(lambda: [each for each in door.events() if each.get("id") == user])
        assert (event["event"], event["door"], event["retry_after_s"] > 0) == (
            "lockout",
            "quick",
            True,
        )

    def test_a_pin_opens_nothing_that_a_signature_would_not(
        self, door, verifier, reader, badge, user
    ):
        admin = verifier.admin()
        pin = admin.set_pin(user, NEXT_WEEK).pin
        admin.change_person(user, doors=["another"])
        unknown = type_at(door, reader, "4711", pin)
        assert type_at(door, reader, badge, pin) == unknown == {"state": "reject", "tries_left": 1}
        admin.change_person(user, doors=["quick"])
        door.ask(user, "no badge")
        until(lambda: door.screen()["state"] == "signing")
        door.http.post("/pin", json={"digits": pin}, headers=bearer(door.keys.page))
        assert door.http.delete("/v1/attempts/no badge").json()["outcome"] == "cancelled"
        admin.end_pin(user)
        assert type_at(door, reader, badge, pin)["state"] == "reject"

    def test_someone_who_could_not_enroll_gets_in_by_pin(self, door, verifier, reader):
        verifier.admin().change_person("injured", is_new=True, add_badges=["808"])
        pin = verifier.admin().set_pin("injured", NEXT_WEEK).pin
        assert type_at(door, reader, "808", pin) == {"state": "accept", "who": "injured"}

    def test_a_badge_that_is_withdrawn_in_mid_attempt_opens_nothing(
        self, door, verifier, reader, pad, badge, user
    ):
        pad.before_sending = lambda: verifier.admin().change_person(user, withdraw_badges=[badge])
        try:
            assert sign_at(door, reader, pad, badge, genuine(5))["state"] == "reject"
        finally:
            pad.before_sending = lambda: None

    def test_a_withdrawn_badge_shows_on_its_former_holders_page_until_they_are_erased(
        self, door, verifier, reader, pad, badge, user
    ):
        def last_record():
            assert sign_at(door, reader, pad, badge, genuine(5))["state"] in ("reject", "delayed")
            record = next(admin.audit(newest_first=True, limit=1))
            return record.user, record.reason, record.pseudonym is None

        admin = verifier.admin()
        admin.change_person(user, withdraw_badges=[badge])
        assert last_record() == (user, "withdrawn-badge", False)
        assert admin.user(user).failures == 0
        admin.erase(user)
        enroll(admin, user)
        assert last_record() == (None, "unknown-badge", True)

    def test_the_hook_hears_of_an_outage_and_of_its_end(self, door, reader):
        def outages():
            found = (each for each in door.events() if each["event"] == "outage")
            return [(each["door"], each["part"], each["ok"]) for each in found]

        reader.unplug()
        until(outages)
        reader.plug()
        until(lambda: len(outages()) == 2)
        assert outages() == [("quick", "badge_reader", False), ("quick", "badge_reader", True)]


def test_the_page_shows_the_panels_verdict_and_only_an_accept_reaches_it(
    verifier, reader, pad, badge
):
    write_key(verifier.home)
    with AccessPanel(verifier.home) as panel:
        settings = f"[terminal.panel]\nport = '{panel.port}'\nformat = 'h10301'\n"
        with open_door(verifier, settings) as door:
            assert sign_at(door, reader, pad, badge, stranger())["state"] == "reject"
            assert panel.reads == []
            lights = {"accept": flash(LEDColor.Green), "denied": flash(LEDColor.Red), "sent": None}
            for number, (state, light) in enumerate(lights.items(), 5):
                panel.answer = lambda _, light=light: light
                assert sign_at(door, reader, pad, badge, genuine(number))["state"] == state
            assert [int(bits[1:-1], 2) for bits in panel.reads] == [int(badge)] * 3
            until(lambda: len(door.events()) == 3)
            assert [each["panel"] for each in door.events()] == ["granted", "denied", "no-answer"]
            panel.cable.is_mute = True
            until(lambda: not door.health()["parts"]["panel"])
            with door.screens() as screens:
                reader.present(badge)
                assert next(screens) == {"state": "no_panel"}
