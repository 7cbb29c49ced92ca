"""Running `paraph` as a user does."""

import os
import subprocess
import sys
import time


def paraph(*arguments, home=None, stdin="", timeout_s=300):
    environment = {**os.environ, **({"PARAPH_HOME": str(home)} if home else {})}
    done = subprocess.run(
        [sys.executable, "-m", "paraph_cli", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env=environment,
        timeout=timeout_s,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def until(condition, limit_s=60):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + limit_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value
