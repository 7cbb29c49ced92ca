import pytest
from playwright.sync_api import expect

from paraph_tools.sandbox import Sandbox
from tests.conftest import missing
from tests.terminal.browser.chromium import chromium, find_chromium
from tests.terminal.browser.helpers import SETTINGS

LIMIT_MS = 120_000


# Not for the session: Playwright keeps an event loop running, which other tests would trip over.
@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        missing("Chromium")
    expect.set_options(timeout=LIMIT_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def verifier(tmp_path_factory):
    """With the real capture daemon, on a simulated pad."""
    with Sandbox(tmp_path_factory.mktemp("home"), SETTINGS) as sandbox:
        yield sandbox


@pytest.fixture
def page(browser):
    """A touch screen. A script's error, a breach of policy or an outside request fails the test."""
    faults = []

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "file:")):
            faults.append(request.url)

    with browser.new_context(viewport={"width": 800, "height": 480}, has_touch=True) as context:
        context.set_default_timeout(LIMIT_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", check_request)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield page
    assert faults == []
