"""Calling the system's own programs."""

import subprocess
from pathlib import Path
from typing import Any

from paraph.errors import Fault


def call(*command: str | Path, **options: Any) -> str:
    """What the program prints. A failure is a `Fault` that quotes it."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    if done.returncode:
        said = (done.stderr or done.stdout).strip().splitlines()[-5:]
        raise Fault(f"{Path(command[0]).name} failed: " + "\n".join(said))
    return str(done.stdout)


def systemd_is_running() -> bool:
    return Path("/run/systemd/system").is_dir()


def unit_state(unit: str) -> dict[str, str]:
    names = "ActiveState,SubState,UnitFileState,NRestarts,ExecMainStartTimestamp"
    shown = call("systemctl", "show", "--timestamp=unix", f"--property={names}", unit)
    return dict(line.split("=", 1) for line in shown.splitlines())
