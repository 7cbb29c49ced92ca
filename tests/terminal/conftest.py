import pytest

from paraph_tools.simulated.sandbox import Sandbox
from tests.peers import enroll, quick_pad
from tests.terminal.rig import VERIFIER


@pytest.fixture(scope="module")
def verifier(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("home"), VERIFIER, pad=False) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def pad(verifier):
    with quick_pad(verifier) as pad:
        yield pad


@pytest.fixture
def user(verifier, request):
    """A freshly enrolled id."""
    return enroll(verifier.admin(), request.node.name[:100].strip()).user
