"""The whole spine: a simulated pad, the capture daemon, ZeroMQ and the verifier."""

import json
import re
import subprocess
import sys
import time

import pytest

from paraph.messages.client import Ink, Prompt
from paraph.outcome import Outcome
from paraph_tools.simulated.sandbox import Sandbox
from tests.daemon.rig import scribble
from tests.peers import enroll, genuine, in_background, references, stranger
from tests.rebuilding import by_arrival, by_spacing


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("door")) as sandbox:
        enroll(sandbox.admin(), "ada")
        yield sandbox


def at_the_pad(door, arguments, signatures):
    """Run a command, and sign whenever it says so."""
    process = subprocess.Popen(
        [sys.executable, "-m", "paraph_cli", *arguments],
        env={"PARAPH_HOME": str(door.home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    told = []
    for line in process.stderr:
        told.append(line.strip())
        if line.startswith("Sign on"):
            door.pad.play(signatures.pop(0))
    return process.wait(), process.stdout.read(), told


def test_a_person_enrolls_with_prompts_and_is_then_told_from_a_stranger(door):
    status, output, told = at_the_pad(door, ["enroll", "bo"], references())
    assert (status, output) == (0, "Enrolled bo with 5 pen references.\n")
    assert told == [f"Sign on simulated ({n} of 5)." for n in range(1, 6)]
    status, output, _ = at_the_pad(door, ["verify", "bo", "--json"], [genuine(5)])
    assert (status, json.loads(output)) == (0, {"outcome": "accept"})
    status, output, _ = at_the_pad(door, ["verify", "bo", "--json"], [stranger(), stranger(1)])
    assert (status, json.loads(output)["reason"]) == (1, "mismatch")
    assert "score" not in output


def on_first_ink(door, signature, action):
    sign, done = door.signing(signature), []

    def on_event(event):
        sign(event)
        if isinstance(event, Ink) and not done:
            done.append(action())

    return on_event


@pytest.mark.parametrize(("victim", "number"), [("serve", 6), ("capture", 7)])
def test_killing_a_process_in_mid_signature_is_an_error_and_the_next_try_works(
    door, victim, number
):
    client = door.client()
    kill = on_first_ink(door, genuine(number), lambda: door.kill(victim))
    assert client.verify("ada", on_event=kill).outcome is Outcome.ERROR
    door.stop_signing()
    door.start(victim)
    assert door.admin().user("ada").failures == 0
    assert client.verify("ada", on_event=door.signing(genuine(number))).accepted


def test_the_processes_start_in_either_order(door):
    door.stop("serve")
    door.stop("capture")
    client = door.client()
    assert client.verify("ada").reason == "no-verifier"
    door.start("serve")
    assert client.verify("ada").reason == "no-pad"
    door.start("capture")
    assert client.verify("ada", on_event=door.signing(genuine(8))).accepted


def test_clear_drops_the_ink_so_far(door):
    client, prompts = door.client(), []
    sign = door.signing(stranger(), genuine(9))

    def on_event(event):
        sign(event)
        if isinstance(event, Prompt):
            prompts.append(event)
        elif len(prompts) == 1 and not cleared:
            door.stop_signing()
            cleared.append(client.clear())

    cleared = []
    assert client.verify("ada", on_event=on_event).accepted


@pytest.mark.parametrize("rebuild", [by_spacing, by_arrival])
def test_a_signature_rebuilt_from_live_ink_opens_nothing(door, rebuild):
    """Ada signs for another id, so the replay memory knows nothing of this signature."""
    client, batches = door.client(), []
    sign = door.signing(genuine(20))

    def watch(event):
        sign(event)
        if isinstance(event, Ink):
            batches.append((time.monotonic(), event.points))

    client.verify(rebuild.__name__, conceal=True, on_event=watch)
    assert door.admin().submit("ada", rebuild(batches)).outcome is Outcome.REJECT
    door.admin().unlock("ada")


def test_the_strokes_after_an_early_accept_join_that_signature_and_not_the_next(door):
    client, admin, prompts = door.client(), door.admin(), []
    enroll(admin, "cy")
    assert client.verify("cy", on_event=door.signing(genuine(10))).accepted
    door.finish_signing()
    with in_background(client.verify, "cy", timeout_s=4, on_event=prompts.append) as following:
        door.pad.play(scribble(0.3))
        assert following.result().reason == "no-signature"
    assert [type(event) for event in prompts] == [Prompt]


def test_nobody_signing_is_a_timeout_and_no_failure(door):
    assert door.client().verify("ada", timeout_s=0.3).outcome is Outcome.TIMEOUT
    assert door.admin().user("ada").failures == 0


def test_no_log_holds_an_id_or_a_key(door):
    client = door.client()
    for user in ("ada", "bo"):
        client.verify(user, timeout_s=0.1)
    client.verify("ada", on_event=door.signing(stranger()))
    client.verify("ada ")
    logs = door.log("serve") + door.log("capture")
    assert "mismatch" in logs
    assert not re.search(r"\b(ada|bo)\b", logs)
    assert (door.home / "store.key").read_text().strip() not in logs
