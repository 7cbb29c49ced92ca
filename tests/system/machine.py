"""The guest, as its technician sees it. Emulation is slow, so every limit is generous."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import Request, urlopen

from paraph.admin import Admin
from paraph.client import Client
from paraph.errors import Fault, InputError
from paraph_deploy.programs import unit_state

VERIFIER, CAPTURE, TERMINAL = "paraph-verifier", "paraph-capture", "paraph-terminal"
TECHNICIANS_COPY = Path("/home/technician/venv/bin/paraph")
INSTALLED = Path("/usr/local/bin/paraph")
CURRENT = Path("/opt/paraph/current")
SETTINGS = Path("/etc/paraph/paraph.toml")
PACKAGE, LATER_PACKAGE = Path("/mnt/out/paraph.deb"), Path("/mnt/out/later.deb")
PATIENCE_S = 600
# An emulated processor needs longer for a step of an attempt than the default allows.
SLOW_VERIFIER = "[verifier]\nanswer_within_s = 120\n"


def run(*command, status=0, **options):
    """`status=None` takes any."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, input="", cwd="/", **options
    )
    assert status in (None, done.returncode), f"{done.returncode}: {done.stdout}{done.stderr}"
    assert "Traceback" not in done.stderr, done.stderr
    return done


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    return subprocess.Popen([INSTALLED, *arguments], text=True, cwd="/", **pipes, **options)


def apt(*arguments):
    return run("apt-get", "--yes", *arguments)


def until(condition):
    """Polls slowly, since the one processor has the services to run."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.5)
    return value


def write_settings(settings):
    """Keys that come before any table go to `[verifier]`."""
    SETTINGS.parent.mkdir(exist_ok=True)
    SETTINGS.write_text(SLOW_VERIFIER + settings)


def configure(settings, *options):
    write_settings(settings)
    run(INSTALLED, "install", *options)


def retire_absent_doors():
    """The tests unplug many pads for good. A door has no admin role, and does not look for them."""
    with suppress(Fault, InputError), Admin() as admin:
        for door in admin.doors():
            if door.state != "ready":
                admin.retire_door(door.name)


def doctor(*options):
    retire_absent_doors()
    done = run(INSTALLED, "doctor", "--json", *options, status=None)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["healthy"] else 3)
    return report["findings"]


def faults(findings):
    return [finding for finding in findings if finding["status"] == "fault"]


def unit_property(unit, name):
    return run("systemctl", "show", "--value", f"--property={name}", unit).stdout.strip()


def main_pid(unit):
    return int(unit_property(unit, "MainPID"))


def is_active(unit):
    return unit_state(unit)["ActiveState"] == "active"


def wait_for_restart(unit, old_pid):
    while main_pid(unit) in (0, old_pid) or not is_active(unit):
        time.sleep(2)


def is_stopped(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "T"


def journal(unit):
    return run("journalctl", "--boot", "--output=cat", f"--unit={unit}").stdout


def exposure(unit):
    verdict = run("systemd-analyze", "security", unit).stdout.splitlines()[-1]
    return float(verdict.rpartition(": ")[2].split()[0])


def udev_properties(node):
    run("udevadm", "settle")
    lines = run("udevadm", "info", "--query=property", node).stdout.splitlines()
    return dict(line.split("=", 1) for line in lines)


def ask_terminal(origin, path, **options):
    token = Path("/etc/paraph/terminal.token").read_text().strip()
    request = Request(origin + path, None, {"Authorization": f"Bearer {token}"})
    with suppress(OSError), urlopen(request, timeout=120, **options) as answer:
        return answer.read().decode()
    return ""


def is_signing(origin="http://127.0.0.1:7470"):
    return "\nparaph_terminal_signing 1" in ask_terminal(origin, "/metrics")


def pad_names():
    with suppress(Fault), Client() as client:
        return [pad.name for pad in client.status().pads]
    return []


def wait_for_pad(name):
    until(lambda: name in pad_names())
