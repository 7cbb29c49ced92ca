"""These tests change the whole machine, so they run only in the guest of tests/system/run.

Starting the verifier is slow there. So the files run in order, each on what the last left behind.
"""

import os
from pathlib import Path

import pytest

from paraph.admin import Admin
from paraph.client import Client
from tests.system import machine, signing
from tests.system.devices.uinput import PenTablet


@pytest.fixture(scope="session", autouse=True)
def guest():
    if not Path("/etc/systemd/system/rig.service").exists():
        pytest.exit("these tests install Paraph, so they only run in tests/system/run's guest", 2)
    machine.run("modprobe", "--all", "evdev", "uinput", "uhid", "hid-generic", "serport")
    # The hand must not wait for the services that it writes for.
    os.setpriority(os.PRIO_PROCESS, 0, -5)


@pytest.fixture(scope="session", autouse=True)
def installed(guest):
    if not machine.CURRENT.exists():
        machine.write_settings("")
        machine.run(machine.TECHNICIANS_COPY, "install", umask=0o077)


@pytest.fixture
def client():
    with Client() as client:
        yield client


@pytest.fixture
def admin():
    with Admin() as admin:
        yield admin


@pytest.fixture
def pen():
    with PenTablet() as pen:
        machine.wait_for_pad(pen.name)
        yield pen
    machine.until(lambda: pen.name not in machine.pad_names())


@pytest.fixture
def alice(admin, pen):
    """Enrolled on the pad, if an earlier test has not done that."""
    if not admin.users():
        sign = signing.at_each_prompt(lambda: pen.write(signing.genuine()))
        admin.enroll(signing.ALICE, consent="test", pad=pen.name, timeout_s=120, on_event=sign)
    return signing.ALICE
