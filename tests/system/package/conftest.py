import pytest


@pytest.fixture(scope="session", autouse=True)
def installed():
    """These tests begin on a machine without Paraph."""
