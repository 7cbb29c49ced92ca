import itertools
import os
import subprocess
import sys
from contextlib import contextmanager

import msgspec
from playwright.sync_api import expect

from tests.commands import until
from tests.peers import genuine
from tests.terminal.rig import VERIFIER

SETTINGS = VERIFIER.replace("= 600", "= 0.5") + "lock_after = 3\n[capture]\npause_s = 0.7\n"
MARKUP = "<img src=x onerror=alert(1)>\"'/=Зоя"
INKED = """canvas => canvas.width > 0 && canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"""


def brisk(number, writer=1):
    """A synthetic signature at twice its speed, to spare the tests' time."""
    signature = genuine(number, writer)
    return msgspec.structs.replace(signature, time_s=tuple(t / 2 for t in signature.time_s))


def enroll_brisk(admin, user):
    return admin.enroll(user, [brisk(number) for number in range(5)], consent="form").user


def fail_until_locked(admin, user):
    numbers = itertools.count(10)
    until(lambda: admin.submit(user, brisk(next(numbers), writer=2)).reason == "needs-admin")


def expect_state(page, state):
    expect(page.locator("body")).to_have_attribute("data-state", state)


def has_ink(page, canvas="#ink"):
    return page.locator(canvas).evaluate(INKED)


def start_a_stroke(page, pad):
    """Leaves the pen on the pad, so that the signature cannot end."""
    expect_state(page, "signing")
    steps = itertools.count()

    def is_shown():
        pad.touch(0.2 + next(steps) % 50 / 100, 0.3)
        return has_ink(page)

    until(is_shown)


@contextmanager
def running(*arguments, home, **environment):
    """A command that prints a link, and that link."""
    with subprocess.Popen(
        [sys.executable, "-m", "paraph_cli", *map(str, arguments)],
        env={**os.environ, "PARAPH_HOME": str(home), **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield process, next(line.strip() for line in process.stdout if "http://" in line)
        finally:
            process.terminate()
            assert "Traceback" not in process.stdout.read()
