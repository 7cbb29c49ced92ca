"""Pens through uinput, the kernel's evdev, the udev rules and the real units."""

import errno
import json
import os
import signal

import pytest
from evdev import ecodes as e

from paraph.messages.client import Prompt
from tests.system import machine
from tests.system.devices.uinput import FUZZ, PenTablet, line
from tests.system.machine import CAPTURE, INSTALLED, main_pid, start, until
from tests.system.signing import (
    ALICE,
    at_each_prompt,
    forgery,
    genuine,
    outcome_of,
    type_command_and_sign,
)


def test_a_person_enrolls_on_the_pad_and_a_kiosk_user_verifies_them(pen):
    status, _, said = type_command_and_sign(start("enroll", ALICE, "--consent", "test"), pen)
    assert status == 0, said
    kiosk = {"user": "nobody", "group": "nogroup", "extra_groups": ["paraph-client"]}
    status, printed, said = type_command_and_sign(start("verify", ALICE, "--json", **kiosk), pen)
    assert (status, json.loads(printed)["outcome"]) == (0, "accept"), said
    assert "score" not in json.loads(printed)


def test_another_hand_is_rejected(alice, client, pen):
    assert outcome_of(client, pen, forgery()) == ("reject", "mismatch")
    assert outcome_of(client, pen) == "accept"


def test_unplugging_in_mid_stroke_is_an_error_and_the_pad_comes_back(alice, admin, client, pen):
    def pull_the_plug():
        pen.play(line(50, lift=False), 0.01)
        pen.unplug()

    daemon = main_pid(CAPTURE)
    result = client.verify(alice, on_event=at_each_prompt(pull_the_plug))
    assert (result.outcome, result.reason) == ("error", "pad-unplugged")
    assert admin.user(alice).failures == 0
    with PenTablet() as replugged:
        machine.wait_for_pad(pen.name)
        assert outcome_of(client, replugged) == "accept"
    assert main_pid(CAPTURE) == daemon


def test_after_a_real_syn_dropped_the_signature_is_asked_for_again(alice, admin, client, pen):
    daemon, reasons = main_pid(CAPTURE), []

    def overflow_the_queue():
        frames = line(600)
        pen.play(frames[:30], 0.01)
        os.kill(daemon, signal.SIGSTOP)
        until(lambda: machine.is_stopped(daemon))
        for frame in frames[30:]:
            pen.report(pen.events(frame))
        os.kill(daemon, signal.SIGCONT)

    def on_event(event):
        if isinstance(event, Prompt):
            reasons.append(event.reason)
            pen.write(genuine()) if event.reason else overflow_the_queue()

    assert client.verify(alice, timeout_s=120, on_event=on_event).outcome == "accept"
    assert reasons[:2] == [None, "lost-samples"]
    assert [record.outcome for record in admin.audit(limit=2, newest_first=True)][1] != "reject"


def test_the_daemon_holds_the_pad_alone_and_sees_steps_below_the_fuzz(admin, pen):
    with pytest.raises(OSError, match=os.strerror(errno.EBUSY)):
        pen.reader.grab()
    assert pen.reader.absinfo(e.ABS_X).fuzz == 0
    stroke = [*line(60, step=1, lift=False), *line(60, step=20)[5:]]
    taken = admin.capture(on_event=at_each_prompt(lambda: pen.play(stroke, 0.01)))
    ink = [frame.x for frame in stroke if frame.down]
    assert [point.x for point in taken.strokes()[0]] == ink
    assert taken.duration_s == pytest.approx((len(ink) - 1) * 0.01, abs=0.002)


def test_doctor_finds_all_well_and_measures_the_rate(pen):
    machine.retire_absent_doors()
    status, printed, said = type_command_and_sign(start("doctor", "--rate", "--json"), pen)
    findings = json.loads(printed)["findings"]
    assert (status, {finding["status"] for finding in findings}) == (0, {"ok"}), (findings, said)
    assert "gives 100 samples a second" in findings[-1]["message"]


def test_each_mend_that_doctor_names_works(pen):
    machine.run("chmod", "2755", "/run/paraph/admin")
    machine.run("chmod", "644", "/etc/paraph/store.key")
    machine.run("chown", "root", "/var/lib/paraph/store.db")
    machine.run("systemctl", "disable", CAPTURE)
    faults = machine.faults(machine.doctor())
    assert {fault["check"] for fault in faults} == {"sockets", "key", "store", "units"}
    for fault in faults:
        if fault["mend"].startswith("run `sudo "):
            machine.run(*fault["mend"].split("`")[1].split()[1:])
    assert machine.faults(machine.doctor()) == []


def test_with_the_daemon_stopped_the_fuzz_is_back_and_raw_events_can_be_recorded(pen, tmp_path):
    machine.run("systemctl", "stop", CAPTURE)
    try:
        assert pen.reader.absinfo(e.ABS_X).fuzz == FUZZ
        signature, file = genuine(), tmp_path / "pen.evemu"
        status, _, said = type_command_and_sign(
            start("record", "--raw", file), pen, lambda: signature
        )
        assert status == 0, said
    finally:
        machine.run("systemctl", "start", CAPTURE)
    described = json.loads(machine.run(INSTALLED, "inspect", "--json", file).stdout)
    assert described["strokes"] == len(signature.strokes())
