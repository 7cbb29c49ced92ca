import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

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
# Hypothesis also draws on constants in whichever of our modules happen to be loaded, so that a
# seeded test would meet other examples after other tests.
providers._get_local_constants = lambda: providers._local_constants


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
