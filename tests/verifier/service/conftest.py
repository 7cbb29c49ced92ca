import pytest

from paraph.messages.base import Role
from paraph_tools.simulated.sandbox import Sandbox
from tests.peers import NO_RATE_LIMIT, Wire, enroll, manual_pad, quick_pad


@pytest.fixture(scope="module")
def verifier(tmp_path_factory):
    """One verifier for a whole file, with default settings but for the rate limit."""
    settings = f"[verifier]\n{NO_RATE_LIMIT}"
    with Sandbox(tmp_path_factory.mktemp("home"), settings, pad=False) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def pad(verifier):
    with quick_pad(verifier) as pad:
        yield pad


@pytest.fixture
def daemon(verifier):
    with manual_pad(verifier) as wire:
        yield wire


@pytest.fixture
def door(verifier):
    with Wire(verifier.home, Role.CLIENT) as wire:
        yield wire


@pytest.fixture
def admin(verifier):
    return verifier.admin()


@pytest.fixture
def client(verifier):
    return verifier.client()


@pytest.fixture
def user(admin, request):
    """A freshly enrolled id."""
    return enroll(admin, request.node.name[:100].strip()).user


@pytest.fixture
def set_clock(tmp_path, monkeypatch):
    """Processes started afterwards read a wall clock that is set ahead."""

    def set_clock(days_ahead):
        folder = tmp_path / f"clock{days_ahead}"
        folder.mkdir()
        (folder / "sitecustomize.py").write_text(
            f"import time\nreal = time.time\ntime.time = lambda: real() + {days_ahead * 86_400}\n"
        )
        monkeypatch.setenv("PYTHONPATH", str(folder))

    return set_clock
