import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI skips nothing")
    pytest.skip(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora, recordings and samples beside the checkout."""
    if not SHARED.is_dir():
        missing("../shared")
    return SHARED


@pytest.fixture(scope="session")
def postgres():
    from tests.postgres import Postgres, find_programs

    if find_programs() is None:
        missing("PostgreSQL")
    with Postgres() as server:
        yield server
