import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared"
BROWSER_LIMIT_MS = 60_000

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


# Not for the session: Playwright keeps an event loop running, which other tests would trip over.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect

    from tests.browser.chromium import chromium, find_chromium

    if not find_chromium():
        missing("Chromium")
    expect.set_options(timeout=BROWSER_LIMIT_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A touch screen. A script's error, a breach of policy or an outside request fails the test."""
    faults = []

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "file:")):
            faults.append(request.url)

    with browser.new_context(viewport={"width": 800, "height": 480}, has_touch=True) as context:
        context.set_default_timeout(BROWSER_LIMIT_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", check_request)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield page
    assert faults == []
