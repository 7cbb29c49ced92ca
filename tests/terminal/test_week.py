"""A week at three remote doors, with real terminals, a real verifier and the desk in a browser."""

import csv
import io
import itertools
import json
import os
import re
from contextlib import ExitStack
from datetime import date, datetime, time, timedelta
from unittest.mock import patch

import pytest
from osdp import LEDColor
from playwright.sync_api import expect

from paraph_tools.simulated.pad import SimulatedPad
from paraph_tools.simulated.sandbox import Sandbox
from tests.access_panel import AccessPanel, flash, write_key
from tests.browser.helpers import brisk, running
from tests.commands import paraph, until
from tests.site import Site
from tests.terminal.rig import READER, Chip, Door, Reader, bearer

FIRST_DAY = (date.today().replace(day=1) + timedelta(40)).replace(day=3)
WRITERS = {"jose": 1, "bo": 4, "cy": 7}
STAFF = """Staff list;;;;;
Employee ID;Name;Card number;Doors;Start date;End date
jose;José Núñez;000101;all;01.01.2020;
bo;Bo Li;000102;Front, Lab;01.01.2020;{last_day}
cy;Cy Adams;000103;Front;{first_day};
"""
PANEL = "[terminal.panel]\nport = '{port}'\nformat = 'h10301'\nfacility = 9\nverdict_s = 30"
# The verifier's date and its running time both move on, as they do when it runs for days.
CLOCK = """import pathlib, time
ahead_s = lambda: float(pathlib.Path(__file__).with_name("ahead").read_text())
date, clock = time.time, time.clock_gettime
time.time = lambda: date() + ahead_s()
time.clock_gettime = lambda which: clock(which) + ahead_s()
"""


def day(number):
    return FIRST_DAY + timedelta(number - 1)


class Entrance:
    """A remote door, as the people who come to it see it."""

    turns = itertools.count(5)

    def __init__(self, stack, site, name, outputs=""):
        self.home = site.door(name)
        self.reader, self.chip = Reader(self.home), Chip(self.home)
        self.sandbox = stack.enter_context(Sandbox(self.home, site.settings(), pad=False))
        outputs = (
            outputs or f"[terminal.relay]\nchip = '{self.chip.path}'\nline = 3\npulse_s = 0.05"
        )
        pad = f"[[capture.serial]]\nport = '{self.home}/pad'\nname = '{name}'"
        terminal = f"outcome_s = 600\n[terminal.badge]\nreader = '{READER}'\n{outputs}"
        self.pad = stack.enter_context(SimulatedPad(self.home / "pad"))
        self.door = Door(
            self.sandbox, terminal, f"{site.settings()}[capture]\npause_s = 0.7\n{pad}"
        )

    def badge(self, number, writer=None, pin=None):
        """The screen at which the attempt ends."""
        with self.door.screens() as screens:
            self.reader.present(number)
            for screen in screens:
                if screen["state"] == "signing" and pin:
                    page = bearer(self.door.keys.page)
                    self.door.http.post("/pin", json={"digits": pin}, headers=page)
                elif screen["state"] == "signing":
                    self.pad.play(brisk(next(self.turns), writer))
                elif screen["state"] != "asking_panel":
                    return screen
        raise AssertionError("the terminal has stopped")

    def passes(self, number, writer=None, pin=None):
        return self.badge(number, writer, pin)["state"] == "accept"


class Week:
    def __init__(self, stack, folder, database):
        self._clock = folder / "clock"
        self._clock.mkdir()
        (self._clock / "sitecustomize.py").write_text(CLOCK)
        self.begin_day(1)
        with patch.dict(os.environ, PYTHONPATH=str(self._clock)):
            self.site = stack.enter_context(Site(folder, database, verifiers=1))
        self.home, self.admin = self.site.verifiers[0].home, self.site.admin

    def begin_day(self, number):
        ahead = datetime.combine(day(number), time(9)) - datetime.now()
        (self._clock / "next").write_text(str(ahead.total_seconds()))
        (self._clock / "next").replace(self._clock / "ahead")

    def run(self, *arguments):
        done = paraph(*arguments, home=self.home)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def last_reason(self):
        return next(self.admin.audit(action="verify", newest_first=True, limit=1)).reason

    def door_states(self):
        return {
            door["name"]: door["state"]
            for door in json.loads(self.run("status", "--json"))["doors"]
        }


@pytest.mark.timeout(900)
def test_a_week_at_three_doors(tmp_path, postgres, page):
    with ExitStack() as stack:
        week = Week(stack, tmp_path, postgres.new_database())
        panel = AccessPanel(tmp_path)
        front, back = (Entrance(stack, week.site, name) for name in ("front", "back"))
        lab = Entrance(
            stack,
            week.site,
            "lab",
            PANEL.format(port=panel.port),
        )
        write_key(lab.home)
        (back.home / "badges.csv").write_text("badge,id,name\n101,jose,José Núñez\n")
        for entrance in (front, back, lab):
            entrance.sandbox.start("capture")
        stack.enter_context(panel)
        for entrance in (front, back, lab):
            stack.enter_context(entrance.door)

        move_in(week, front, back, tmp_path)
        lose_a_badge(week, front, back)
        leave_and_join(week, front, tmp_path)
        break_a_hand(week, front)
        get_locked_out(week, front, page)
        unplug_a_pad(week, back)
        pass_the_panel(week, lab, panel)
        read_the_report(week)


def move_in(week, front, back, folder):
    """The back door still has a list of its own, as after an upgrade."""
    staff = folder / "staff.csv"
    staff.write_text(STAFF.format(first_day=f"{day(3):%d.%m.%Y}", last_day=""))
    assert "add    bo: name: Bo Li; badges: 102; doors: front, lab" in week.run(
        "users", "import", staff, "--dry-run"
    )
    assert week.admin.users(everyone=True) == []
    assert "3 to add" in week.run("users", "import", staff, "--yes")
    for user, writer in WRITERS.items():
        week.admin.enroll(user, [brisk(number, writer) for number in range(5)], consent="form")
    assert front.badge("101", 1) == {"state": "accept", "who": "José Núñez"}
    until(lambda: front.chip.levels() == [0, 1, 0])
    assert (front.passes("103", 7), week.last_reason()) == (False, "before-first-day")
    assert "badges.csv --door" in back.sandbox.log("terminal")
    assert back.passes("101", 1)
    week.run("users", "import", back.home / "badges.csv", "--door", "back", "--yes")
    (back.home / "badges.csv").unlink()
    assert (back.passes("102", 4), week.last_reason()) == (False, "wrong-door")


def lose_a_badge(week, front, back):
    week.begin_day(2)
    week.run("users", "change", "jose", "--withdraw-badge", "101", "--badge", "201")
    for entrance in (front, back):
        assert (entrance.passes("101", 1), week.last_reason()) == (False, "withdrawn-badge")
    assert back.passes("201", 1)


def leave_and_join(week, front, folder):
    staff = folder / "staff.csv"
    staff.write_text(STAFF.format(first_day=day(3), last_day=day(2)))
    said = week.run("users", "import", staff, "--yes")
    assert f"change bo: last day: none -> {day(2)}\n0 to add, 1 to change" in said
    assert "101 was withdrawn" in said
    assert front.passes("102", 4)
    week.begin_day(3)
    assert (front.passes("102", 4), week.last_reason()) == (False, "after-last-day")
    assert front.passes("103", 7)


def break_a_hand(week, front):
    week.begin_day(4)
    (pin,) = re.findall(r"is (\d{6})\.", week.run("users", "pin", "cy", "--until", day(4)))
    assert not front.passes("103", pin=f"{(int(pin) + 1) % 10**6:06}")
    before = week.admin.export("cy")
    assert before.profile.failures == 1
    assert (front.passes("103", pin=pin), week.last_reason()) == (True, "pin")
    after = week.admin.export("cy")
    assert (after.refreshed, after.fingerprints) == (before.refreshed, before.fingerprints)
    week.begin_day(5)
    assert not front.passes("103", pin=pin)


def get_locked_out(week, front, page):
    states = [front.badge("201", pin="000000")["state"] for _ in range(5)]
    assert states == [*["reject"] * 4, "delayed"]
    with running("desk", home=week.home) as (_, link):
        page.goto(link)
        page.get_by_role("button", name="People", exact=True).click()
        page.get_by_label("Find a person").fill("jose nunez")
        page.get_by_role("button", name="José Núñez").click()
        expect(page.locator("#person tbody tr").first).to_contain_text("The PIN is wrong.front")
        page.locator("#person").get_by_role("button", name="Unlock").click()
        expect(page.locator("#person-actions")).to_contain_text("Ready")
    assert front.passes("201", 1)


def unplug_a_pad(week, back):
    week.begin_day(6)
    back.pad.unplug()
    until(lambda: week.door_states() == {"back": "pad-missing", "front": "ready", "lab": "ready"})
    assert "back: its pad is missing" in paraph("doctor", home=week.home).stdout
    back.pad.plug()
    until(lambda: set(week.door_states().values()) == {"ready"})


def pass_the_panel(week, lab, panel):
    week.begin_day(7)
    assert lab.passes("201", 1)
    panel.answer = lambda _: flash(LEDColor.Red)
    assert lab.badge("201", 1)["state"] == "denied"
    assert (lab.passes("103", 7), week.last_reason()) == (False, "wrong-door")
    assert [(int(bits[1:9], 2), int(bits[9:25], 2)) for bits in panel.reads] == [(9, 201)] * 2


def read_the_report(week):
    def counts(by):
        text = week.run("report", f"{FIRST_DAY:%Y-%m}", "--by", by, "--csv")
        columns = ("attempts", "accepted", "by_pin", "rejected", "not_admitted")
        rows = csv.DictReader(io.StringIO(text))
        return {row.get("id", row.get("door")): [int(row[c]) for c in columns] for row in rows}

    assert counts("door") == {
        "back": [4, 2, 0, 0, 2],
        "front": [15, 5, 1, 7, 3],
        "lab": [3, 2, 0, 0, 1],
    }
    assert counts("person") == {
        "bo": [3, 1, 0, 0, 2],
        "cy": [6, 2, 1, 2, 2],
        "jose": [13, 6, 0, 5, 2],
        "(unknown or erased)": [0, 0, 0, 0, 0],
    }
    assert week.admin.check_audit().intact
