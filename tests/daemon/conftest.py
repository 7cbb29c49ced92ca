from contextlib import closing

import pytest

from paraph_tools.simulated.pad import SimulatedPad
from tests.daemon.machine import Machine
from tests.daemon.rig import FakeVerifier


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "machine")


@pytest.fixture
def verifier(tmp_path):
    with closing(FakeVerifier(tmp_path)) as fake:
        yield fake


@pytest.fixture
def pad(tmp_path):
    with SimulatedPad(tmp_path / "simulated") as simulated:
        yield simulated
