"""Where settings, state and sockets live."""

import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from paraph.messages.base import Role

MAX_SOCKET_PATH = 107  # sun_path, less its terminator

# Files in the folder of the settings.
SETTINGS = "paraph.toml"
STORE_KEY = "store.key"
DATABASE_PASSWORD = "database.password"
TERMINAL_TOKEN = "terminal.token"
TLS_CERTIFICATE = "terminal.crt"
TLS_KEY = "terminal.key"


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
        return cls.system()

    @classmethod
    def system(cls) -> Self:
        return cls(Path("/etc/paraph"), Path("/var/lib/paraph"), Path("/run/paraph"))

    @property
    def settings(self) -> Path:
        return self.config / SETTINGS

    @property
    def store(self) -> Path:
        return self.state / "store.db"

    @property
    def first_start(self) -> Path:
        """This file exists from the making of a store key until that key has its store."""
        return self.state / "first-start"

    def owns(self, path: Path) -> bool:
        """Whether this is, or would be taken for, the store, its journal, a key or the settings."""
        stems = [self.store, self.first_start]
        names = (SETTINGS, STORE_KEY, DATABASE_PASSWORD, TERMINAL_TOKEN, TLS_CERTIFICATE, TLS_KEY)
        stems += [self.config / name for name in names]
        own = [os.path.realpath(stem) for stem in stems]
        return re.sub(r"-(wal|shm|journal)$|\.retired-\w+$", "", os.path.realpath(path)) in own

    def secret(self, name: str) -> Path:
        """The systemd credential of that name, else that file beside the settings."""
        folder = os.environ.get("CREDENTIALS_DIRECTORY")
        if folder and Path(folder, name).exists():
            return Path(folder, name)
        return self.config / name

    @property
    def screen_socket(self) -> Path:
        """Where the terminal hands the ink of the signer's page to the capture daemon."""
        return self.run / "screen" / "socket"

    def socket(self, role: Role) -> Path:
        """Each role has its own folder, whose permissions say who holds the role."""
        return self.run / role / "socket"

    def endpoint(self, role: Role) -> str:
        return f"ipc://{self.short_enough(self.socket(role))}"

    def short_enough(self, socket: Path) -> Path:
        if len(bytes(socket)) <= MAX_SOCKET_PATH:
            return socket
        return _short_alias(self.run.parent) / socket.relative_to(self.run.parent)


@cache
def _short_alias(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(f"/proc/self/fd/{os.open(folder, os.O_PATH)}")
