"""What `sudo paraph install` leaves, run from a technician's private environment."""

import pwd
import stat
import time
from pathlib import Path

import pytest

from tests.system.machine import (
    CAPTURE,
    CURRENT,
    TERMINAL,
    VERIFIER,
    exposure,
    is_active,
    main_pid,
    run,
    unit_property,
)


@pytest.mark.parametrize("unit", [VERIFIER, CAPTURE])
def test_each_service_runs_as_its_own_user_from_the_prefix(unit):
    process = Path("/proc", str(main_pid(unit)))
    assert is_active(unit)
    assert (process / "cmdline").read_text().startswith(str(CURRENT.resolve()))
    assert f"Uid:\t{pwd.getpwnam(unit).pw_uid}\t" in (process / "status").read_text()
    assert "/home/" not in (process / "maps").read_text()
    assert unit_property(unit, "NRestarts") == "0"
    assert exposure(unit) <= 2.0


def test_there_is_no_terminal_until_the_settings_ask_for_one():
    assert unit_property(TERMINAL, "LoadState") == "not-found"


def test_only_root_can_change_the_prefix_and_everyone_can_read_it():
    odd = ["(", "!", "-user", "root", "-o", "-perm", "/022", "-o", "!", "-perm", "-004", ")"]
    assert run("find", "/opt/paraph", "!", "-type", "l", *odd).stdout == ""


def test_the_verifier_compiles_and_caches_inside_its_sandbox():
    booted_s = time.time() - time.monotonic()
    kernels = Path("/var/cache/paraph").rglob("*.nbc")
    assert any(kernel.stat().st_mtime > booted_s for kernel in kernels)


def can_connect(user, role, groups=()):
    knock = "import _socket, sys; _socket.socket(_socket.AF_UNIX).connect(sys.argv[1])"
    command = ["/usr/bin/python3", "-IS", "-c", f"try: {knock}\nexcept OSError: print('refused')"]
    command.append(f"/run/paraph/{role}/socket")
    return not run(*command, user=user, group="nogroup", extra_groups=groups).stdout


@pytest.mark.parametrize("held", [None, "pad", "client", "admin"])
def test_a_group_gives_its_own_role_and_no_other(held):
    groups = [f"paraph-{held}"] if held else []
    reached = [role for role in ("pad", "client", "admin") if can_connect("nobody", role, groups)]
    assert reached == ([held] if held else [])


def test_the_key_and_the_store_are_private():
    key, store = Path("/etc/paraph/store.key"), Path("/var/lib/paraph")
    assert (key.owner(), stat.S_IMODE(key.stat().st_mode)) == ("root", 0o600)
    assert (store.owner(), stat.S_IMODE(store.stat().st_mode)) == (VERIFIER, 0o700)
