"""Whatever part stalls, the attempt ends, health says so, and the thaw opens no door."""

import os
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from paraph_tools.simulated.sandbox import Sandbox
from tests.commands import until
from tests.inks import confident
from tests.peers import NO_RATE_LIMIT, enroll
from tests.terminal.rig import Chip, Door

WITHIN_S = 2


@contextmanager
def frozen(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


def children_of(pid):
    return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


@pytest.fixture(scope="module")
def door(tmp_path_factory, postgres):
    settings = (
        f"[verifier]\n{NO_RATE_LIMIT}\nanswer_within_s = {WITHIN_S}\n"
        f"database = '{postgres.new_database()}'\n[capture]\npause_s = 0.7\n"
    )
    with Sandbox(tmp_path_factory.mktemp("home"), settings) as sandbox:
        chip = Chip(sandbox.home)
        relay = f"[terminal.relay]\nchip = '{chip.path}'\nline = 3\npulse_s = 0.1"
        with Door(sandbox, relay, settings) as door:
            door.chip = chip
            yield door


@pytest.fixture
def sale(door, request):
    """The reference of an attempt whose pad is armed."""
    name = request.node.name
    until(lambda: door.health()["ok"])
    enroll(door.sandbox.admin(), name)
    with door.screens() as screens:
        door.ask(name, name)
        next(screen for screen in screens if screen["state"] == "signing")
    door.pulses = door.chip.levels().count(1)
    return name


def stays_shut(door):
    until(lambda: door.health()["ok"])
    return door.chip.levels().count(1) == door.pulses


def test_with_nothing_frozen_the_door_opens(door, sale):
    door.sandbox.pad.play(confident(0))
    assert door.ask(sale, sale, wait=60).json()["outcome"] == "accept"
    until(lambda: door.chip.levels().count(1) == door.pulses + 1)


@pytest.mark.parametrize("signs", [True, False])
def test_a_frozen_database_ends_the_attempt_and_fails_health(door, sale, postgres, signs):
    leader = int((postgres.folder / "data" / "postmaster.pid").read_text().split()[0])
    with frozen(leader), frozen(*children_of(leader)):
        if signs:
            door.sandbox.pad.play(confident(0))
        else:
            door.http.delete(f"/v1/attempts/{sale}")
        assert door.ask(sale, sale, wait=60).json()["outcome"] == "error"
        until(lambda: door.http.get("/health").status_code == 503)
    assert stays_shut(door)
    assert not list(door.sandbox.admin().audit(user=sale, outcome="accept"))


@pytest.mark.parametrize("victim", ["capture", "serve", "terminal"])
def test_a_process_that_thaws_after_the_signer_has_left_opens_nothing(door, sale, victim):
    with frozen(door.sandbox.processes[victim].pid):
        door.sandbox.pad.play(confident(0))
        time.sleep(WITHIN_S + 1)
    assert door.ask(sale, sale, wait=60).json()["reason"] in ("late", "fault")
    assert stays_shut(door)
    if victim == "terminal":
        assert door.sandbox.admin().sale(sale).kept.result.reason == "late"


def test_the_relays_keeper_ignores_an_order_that_has_waited(door, sale):
    before = len(door.chip.levels())
    with frozen(*children_of(door.process.pid)):
        door.sandbox.pad.play(confident(0))
        assert door.ask(sale, sale, wait=60).json()["outcome"] == "accept"
        time.sleep(1.2)
    until(lambda: len(door.chip.levels()) > before)
    assert stays_shut(door)


def test_a_frozen_daemon_is_a_missing_pad_until_it_thaws(door, sale):
    door.http.delete(f"/v1/attempts/{sale}")
    with frozen(door.sandbox.processes["capture"].pid):
        assert door.ask(sale, "again", wait=60).json()["reason"] == "pad-unplugged"
        until(lambda: door.health()["parts"] == {"verifier": True, "pad": False})
    assert stays_shut(door)
