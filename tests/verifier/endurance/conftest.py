"""These run short by default, and at full length with `make soak`."""

import os

import pytest


@pytest.fixture
def length():
    return lambda short, full: full if os.environ.get("PARAPH_SOAK") else short
