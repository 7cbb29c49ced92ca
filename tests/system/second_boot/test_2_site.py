"""The units of a site: a verifier on TCP and PostgreSQL, and a door with no verifier."""

from pathlib import Path

import paraph
from paraph.client import Client
from tests.system import machine
from tests.system.devices.uinput import PenTablet
from tests.system.machine import CAPTURE, CURRENT, INSTALLED, TERMINAL, VERIFIER, run
from tests.system.signing import outcome_of

CONFIG = Path("/etc/paraph")
PAD = "rig-tablet"
DOOR = """
[site]
verifiers = ["localhost"]

[terminal]
"""
VERIFIER_ON_POSTGRES = """
listen = "127.0.0.1"
database = "postgresql://paraph@localhost/paraph?sslmode=disable"
"""


def start_postgres():
    run("systemctl", "start", "postgresql@15-main")
    statements = [
        "CREATE USER paraph PASSWORD 'pass word'",
        "CREATE DATABASE paraph OWNER paraph TEMPLATE template0 ENCODING 'UTF8'",
    ]
    run("psql", *(f"--command={statement}" for statement in statements), user="postgres")
    (CONFIG / "database.password").write_text("pass word\n")
    (CONFIG / "database.password").chmod(0o600)


def test_a_door_reaches_over_tcp_a_verifier_whose_store_has_moved_to_postgresql(tmp_path):
    for role in ("pad", "client"):
        key = CONFIG / f"{role}.key"
        run(INSTALLED, "keys", "issue", f"door-{role}", "--role", role, "--pad", PAD, "--out", key)
    run(INSTALLED, "backup", tmp_path / "backup")
    run("systemctl", "stop", VERIFIER)
    start_postgres()
    machine.write_settings(VERIFIER_ON_POSTGRES)
    run(INSTALLED, "restore", tmp_path / "backup", "--yes")
    machine.configure(VERIFIER_ON_POSTGRES + DOOR)
    with PenTablet() as pen, Client() as client:
        machine.wait_for_pad(pen.name)
        assert outcome_of(client, pen) == "accept"
        assert machine.faults(machine.doctor()) == []
    assert max(map(machine.exposure, (VERIFIER, CAPTURE, TERMINAL))) <= 2.0
    run("systemctl", "stop", VERIFIER, "postgresql@15-main")


def test_a_door_alone_runs_no_verifier():
    machine.configure(DOOR)
    assert machine.unit_property(VERIFIER, "LoadState") == "not-found"
    assert machine.is_active(CAPTURE)
    assert machine.is_active(TERMINAL)


def test_an_upgrade_that_does_not_start_is_rolled_back():
    before = CURRENT.resolve()
    module = Path(paraph.__file__).parents[1] / "paraph_cli/commands/capture.py"
    module.write_text("raise SystemExit('this release is broken')\n")
    said = run(machine.TECHNICIANS_COPY, "install", status=3).stderr
    assert "this release is broken" in said
    assert CURRENT.resolve() == before
    assert machine.is_active(CAPTURE)
