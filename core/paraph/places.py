"""Where settings, state and sockets live."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from paraph.messages.base import Role

MAX_SOCKET_PATH = 107  # sun_path, less its terminator


class Places(NamedTuple):
    config: Path
    state: Path
    run: Path

    @classmethod
    def find(cls, home: Path | str | None = None) -> Self:
        """All under `home` or `PARAPH_HOME`; without either, the system's folders."""
        if home := home or os.environ.get("PARAPH_HOME"):
            folder = Path(home).expanduser().absolute()
            return cls(folder, folder, folder / "run")
        return cls(Path("/etc/paraph"), Path("/var/lib/paraph"), Path("/run/paraph"))

    @property
    def settings(self) -> Path:
        return self.config / "paraph.toml"

    @property
    def store(self) -> Path:
        return self.state / "store.db"

    def secret(self, name: str) -> Path:
        """The systemd credential of that name, else that file beside the settings."""
        folder = os.environ.get("CREDENTIALS_DIRECTORY")
        if folder and Path(folder, name).exists():
            return Path(folder, name)
        return self.config / name

    def socket(self, role: Role) -> Path:
        """Each role has its own folder, whose permissions say who holds the role."""
        return self.run / role / "socket"

    def endpoint(self, role: Role) -> str:
        path = self.socket(role)
        if len(bytes(path)) > MAX_SOCKET_PATH:
            path = _short_alias(self.run.parent) / path.relative_to(self.run.parent)
        return f"ipc://{path}"


@cache
def _short_alias(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(f"/proc/self/fd/{os.open(folder, os.O_PATH)}")
