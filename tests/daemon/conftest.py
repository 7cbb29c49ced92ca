from contextlib import closing

import pytest

from paraph_daemon import udev
from paraph_tools.simulated.pad import SimulatedPad
from tests.daemon.machine import Machine
from tests.daemon.rig import FakeVerifier


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path / "machine")
    monkeypatch.setattr(udev, "list_devices", lambda kind, _: machine.devices[kind].values())
    return machine


@pytest.fixture
def verifier(tmp_path):
    with closing(FakeVerifier(tmp_path)) as fake:
        yield fake


@pytest.fixture
def pad(tmp_path):
    with SimulatedPad(tmp_path / "simulated") as simulated:
        yield simulated
