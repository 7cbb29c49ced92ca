import fcntl
import json
import os
import signal
import sys
import zlib
from contextlib import contextmanager
from itertools import islice

import pytest

from tests.commands import paraph, until
from tests.peers import enroll, genuine, stranger
from tests.terminal.rig import Chip, Door, Reader, bearer, standins

BADGE = "[terminal.badge]\nreader = 'Acme Badge Reader'\n"
RECORD_EVENT = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read())"


@pytest.fixture(scope="module")
def reader(verifier):
    return Reader(verifier.home)


@pytest.fixture
def badge(verifier, user):
    """The badge of `user`, alone on the list."""
    number = f"00{zlib.crc32(user.encode())}"
    (verifier.home / "badges.csv").write_text(f"badge,id,name\n{number},{user},Ada Lovelace\n")
    return number


def relay(chip, pulse_s, active_low=False):
    keys = f"chip = '{chip.path}'\nline = 3\npulse_s = {pulse_s}\n"
    return f"[terminal.relay]\n{keys}active_low = {str(active_low).lower()}\n"


def hook(*command, timeout_s=60):
    return f"[terminal.hook]\ncommand = {json.dumps(command)}\ntimeout_s = {timeout_s}\n"


def try_badge(door, reader, pad, badge, signature):
    """All that the page is sent, up to the outcome."""
    with door.screens() as screens:
        if signature:
            pad.signatures.put(signature)
        reader.present(badge)
        return list(islice(screens, 2 if signature else 1))


class TestAWorkingDoor:
    @pytest.fixture(scope="class")
    @staticmethod
    def door(verifier, pad, reader):
        (verifier.home / "badges.csv").write_text("badge,id\n")
        chip, events = Chip(verifier.home), verifier.home / "events; $HOME"
        events.touch()
        outputs = relay(chip, 0.2) + hook(sys.executable, "-S", "-c", RECORD_EVENT, str(events))
        with Door(verifier, f"outcome_s = 600\n{BADGE}{outputs}") as door:
            door.chip = chip
            door.events = lambda: [json.loads(line) for line in events.read_text().splitlines()]
            yield door

    def test_only_an_accept_pulses_the_relay_and_runs_the_hook(
        self, door, reader, pad, badge, user
    ):
        assert door.chip.levels() == [0]
        assert try_badge(door, reader, pad, badge, stranger())[1]["state"] == "reject"
        assert try_badge(door, reader, pad, "31337", genuine(5))[1]["state"] == "reject"
        assert door.ask(user, "late", wait=60, timeout_s=0.1).json()["outcome"] == "timeout"
        for bad_id in ("\n", "ada ", " ada", "a" * 129):
            assert door.ask(bad_id, "broken", wait=60).status_code == 400
        signing, outcome = try_badge(door, reader, pad, badge, genuine(5))
        assert signing["who"] == f"Badge …{badge[-4:]}"
        assert outcome == {"state": "accept", "who": "Ada Lovelace"}
        until(lambda: door.chip.levels() == [0, 1, 0])
        _, (opened, _, _), (locked, _, _) = door.chip.changes()
        assert locked - opened >= 0.2
        (event,) = until(door.events)
        assert (event["id"], event["outcome"], event["source"]) == (user, "accept", "badge")

    def test_unknown_and_unenrolled_badges_look_like_a_forger(self, door, reader, pad, user):
        (door.sandbox.home / "badges.csv").write_text(f"badge,id\n17777,{user}\n27777,nobody\n")
        tries = (stranger(0), stranger(1), None)
        seen = [
            [screen for each in tries for screen in try_badge(door, reader, pad, badge, each)]
            for badge in ("17777", "27777", "37777")
        ]
        for screens in seen:
            assert 500 < screens[-1].pop("retry_after_s") <= 600
            assert all(60 < screen.pop("left_s") <= 120 for screen in screens[:3:2])
        assert seen[0] == seen[1] == seen[2]
        assert [s["state"] for s in seen[0]] == ["signing", "reject", "signing", *["delayed"] * 2]

    def test_the_next_badge_replaces_someone_who_walked_away(self, door, reader, pad, badge):
        assert try_badge(door, reader, pad, "4444", None)[0]["who"] == "Badge …4444"
        with door.screens() as screens:
            reader.present("4444")
            reader.present(badge)
            assert next(screens)["state"] == "cancelled"
            assert next(screens)["who"] == f"Badge …{badge[-4:]}"
            door.http.post("/cancel", headers=bearer(door.keys.page))
            assert next(screens)["state"] == "cancelled"

    def test_a_broken_list_admits_nobody_until_it_is_mended(self, door, reader, pad, badge):
        path = door.sandbox.home / "badges.csv"
        good = path.read_text()
        path.write_text(f"{good}{badge},another\n")
        assert try_badge(door, reader, pad, badge, None) == [{"state": "no_badges"}]
        assert door.http.get("/health").status_code == 503
        assert "line 3 gives an earlier line's badge" in door.sandbox.log("terminal")
        assert badge.lstrip("0") not in door.sandbox.log("terminal")
        with door.screens() as screens:
            path.write_text(good)
            assert next(screens)["state"] == "idle"
        assert door.health()["ok"]

    def test_the_reader_is_grabbed_again_after_replugging(self, door, reader, pad, badge):
        door.sandbox.stop("terminal")
        door.start()  # no earlier outcome is on the page
        until(lambda: door.screen()["state"] == "idle")
        reader.unplug()
        until(lambda: door.screen()["state"] == "no_badges")
        assert not door.health()["parts"]["badge_reader"]
        reader.plug()
        until(lambda: door.screen()["state"] == "idle")
        with reader.path.open("rb") as other, pytest.raises(BlockingIOError):
            fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert try_badge(door, reader, pad, badge, stranger())[1]["state"] == "reject"


@pytest.fixture
def mid_pulse(verifier, pad, user):
    @contextmanager
    def opened(pulse_s=30, active_low=False):
        chip = Chip(verifier.home)
        with Door(verifier, relay(chip, pulse_s, active_low)) as door:
            pad.signatures.put(genuine(5))
            door.ask(user, user)
            until(lambda: chip.levels()[:2] == [active_low, not active_low])
            yield door, chip, chip.changes()[1][1]

    return opened


@pytest.mark.parametrize(("ending", "active_low"), [("SIGKILL", False), ("SIGTERM", True)])
def test_a_terminal_that_dies_in_mid_pulse_locks(mid_pulse, ending, active_low):
    with mid_pulse(active_low=active_low) as (door, chip, _):
        door.process.send_signal(signal.Signals[ending])
        until(lambda: chip.levels()[-1] == active_low, 25)
        assert door.process.wait() == (0 if ending == "SIGTERM" else -9)


def test_a_frozen_terminal_cannot_hold_the_door_open(mid_pulse):
    with mid_pulse(pulse_s=1) as (door, chip, _):
        door.process.send_signal(signal.SIGSTOP)
        until(lambda: chip.levels() == [0, 1, 0])
        door.process.send_signal(signal.SIGCONT)


def test_the_terminal_locks_and_stops_when_its_keeper_is_killed(mid_pulse):
    with mid_pulse() as (door, chip, keeper):
        os.kill(keeper, signal.SIGKILL)
        assert door.process.wait() == 3
        assert chip.levels()[-1] == 0


def test_the_lock_command_mends_the_death_of_both(mid_pulse):
    with mid_pulse() as (door, chip, keeper), standins():
        os.kill(keeper, signal.SIGSTOP)
        door.sandbox.kill("terminal")
        os.kill(keeper, signal.SIGKILL)
        assert chip.levels()[-1] == 1
        until(lambda: paraph("terminal", "--lock", home=door.sandbox.home).returncode == 0)
        assert chip.levels()[-1] == 0


def test_a_hook_that_hangs_is_killed_and_holds_nothing_up(verifier, pad):
    user = enroll(verifier.admin(), "hooked").user
    with Door(verifier, hook("sleep", "600", timeout_s=0.3)) as door:
        pad.signatures.put(genuine(5))
        assert door.ask(user, user, wait=60).json()["outcome"] == "accept"
        until(lambda: door.metric("hook_failures_total") == 1)
    assert "the hook was killed after 0.3 s" in verifier.log("terminal")


def test_stopping_cancels_the_open_attempt_and_wipes_the_page(verifier, pad, user):
    with Door(verifier) as door, door.screens() as screens:
        with door.http.stream("POST", "/v1/attempts", json={"id": user, "reference": "r"}):
            assert next(screens)["state"] == "signing"
        door.process.terminate()
        assert [screen["state"] for screen in screens] == ["cancelled"]
        assert door.process.wait() == 0
