"""systemd brings back a service that is killed or frozen, and no attempt ends well meanwhile."""

import os
import signal
from pathlib import Path

import pytest

from tests.system import machine
from tests.system.devices.uinput import line
from tests.system.machine import CAPTURE, INSTALLED, VERIFIER, journal, main_pid
from tests.system.signing import at_each_prompt, outcome_of


@pytest.mark.parametrize("unit", [CAPTURE, VERIFIER])
@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_service_struck_in_mid_signature_comes_back(alice, admin, client, pen, unit, blow):
    pid, frames = main_pid(unit), line(100)

    def strike():
        pen.play(frames[:50], 0.01)
        os.kill(pid, blow)
        pen.play(frames[50:], 0.01)

    assert client.verify(alice, timeout_s=300, on_event=at_each_prompt(strike)).outcome == "error"
    machine.wait_for_restart(unit, pid)
    assert ("Watchdog timeout" in journal(unit)) == (blow is signal.SIGSTOP)
    machine.wait_for_pad(pen.name)
    assert admin.user(alice).failures == 0
    assert outcome_of(client, pen) == "accept"


def test_after_a_rotation_the_verifier_takes_up_the_new_key_by_itself(alice, client, pen):
    key, pid = Path("/etc/paraph/store.key"), main_pid(VERIFIER)
    before = key.read_text()
    machine.run(INSTALLED, "keys", "rotate")
    assert key.read_text() != before
    machine.wait_for_restart(VERIFIER, pid)
    machine.wait_for_pad(pen.name)
    assert outcome_of(client, pen) == "accept"
    assert before.strip() not in journal(VERIFIER)


def test_the_journal_has_priorities_and_no_tracebacks():
    warnings = machine.run("journalctl", "--boot", "--priority=warning", "--output=cat").stdout
    assert "accept" in journal(VERIFIER)
    assert "accept (" not in warnings
    for unit in (VERIFIER, CAPTURE):
        assert "Traceback" not in journal(unit)
        assert "<6>" not in journal(unit)
