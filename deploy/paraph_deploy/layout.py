"""The names and paths of an installation."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from paraph.places import Places

PREFIX = Path("/opt/paraph")
CURRENT = PREFIX / "current"
RELEASES = PREFIX / "releases"
PACKAGED = Path("/usr/lib/paraph")  # the Debian package's environment
COMMAND = Path("/usr/local/bin/paraph")
CACHE = Path("/var/cache/paraph")
UNITS = Path("/etc/systemd/system")
RULES = Path("/etc/udev/rules.d")
SYSUSERS = Path("/etc/sysusers.d/paraph.conf")
TMPFILES = Path("/etc/tmpfiles.d/paraph.conf")
TERMINAL_SOCKET = "paraph-terminal.socket"
SYSTEM_PLACES = Places.system()


class Service(StrEnum):
    """Each value also names the service's user and group."""

    VERIFIER = "paraph-verifier"
    CAPTURE = "paraph-capture"
    TERMINAL = "paraph-terminal"

    @property
    def unit(self) -> str:
        return f"{self}.service"


# Each unit, and the target that starts it at boot.
WANTED_BY = {service.unit: "multi-user.target" for service in Service} | {
    TERMINAL_SOCKET: "sockets.target"
}


class Target(NamedTuple):
    """The running system, or the image of one under `root`."""

    root: Path = Path("/")

    @property
    def is_live(self) -> bool:
        return self.root == Path("/")

    @property
    def places(self) -> Places:
        return Places(*map(self.path, SYSTEM_PLACES))

    def path(self, path: Path) -> Path:
        return self.root / path.relative_to("/")

    def current_release(self) -> Path | None:
        link = self.path(CURRENT)
        return PREFIX / link.readlink() if link.is_symlink() else None


def shipped(folder: str) -> Path:
    """`systemd` or `udev`: beside this file in a wheel, and at the top of a checkout."""
    here = Path(__file__).parent
    return here / folder if (here / folder).is_dir() else here.parents[1] / folder
