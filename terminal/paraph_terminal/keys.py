"""The API token, and the weaker keys that derive from it."""

import hmac
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from paraph.errors import Fault, InputError
from paraph.files import private_file, write_private
from paraph.messages.sales import TERMINAL_KEY_PREFIX
from paraph.places import TERMINAL_TOKEN, Places

MIN_TOKEN_LENGTH = 20
_LAUNCHER_START = b"<!doctype html><title>Paraph launcher</title>"


class AccessKeys(NamedTuple):
    """`page` sees the ink and may clear or cancel. `monitor` reads health and metrics.

    `sales` stands for the token towards the verifier, and never leaves the terminal otherwise.
    """

    api: str
    page: str
    monitor: str
    sales: str

    @classmethod
    def derive(cls, token: str) -> Self:
        page, monitor, sales = (
            hmac.digest(token.encode(), purpose, "sha256").hex()[:40]
            for purpose in (b"page", b"monitor", b"sales")
        )
        return cls(token, page, monitor, TERMINAL_KEY_PREFIX + sales)

    def __repr__(self) -> str:
        return "<AccessKeys>"


def load_keys(places: Places) -> AccessKeys:
    """Makes the token on first use."""
    path = places.secret(TERMINAL_TOKEN)
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(path, f"{secrets.token_urlsafe(32)}\n".encode())
        token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        advice = "use sudo, or set PARAPH_HOME"
        raise Fault(f"cannot read or make {path}: {error.strerror}; {advice}") from None
    if path.stat().st_mode & 0o006:
        raise InputError(f"every user of this machine can open {path}; delete it for a new one")
    if not re.fullmatch(rf"[!-~]{{{MIN_TOKEN_LENGTH},}}", token):
        raise InputError(
            f"{path} must hold one line of {MIN_TOKEN_LENGTH} or more ASCII characters "
            "without spaces; delete it for a new one"
        )
    return AccessKeys.derive(token)


def write_launcher(path: Path, url: str) -> None:
    """A private file that leads to `url`. On a command line, every user could read the key."""
    if path.suffix != ".html":
        raise InputError(f"{path}: a browser needs the launcher's name to end in .html")
    forward = f'<meta http-equiv="refresh" content="0;url={url}">\n'
    try:
        if path.is_file() and path.read_bytes().startswith(_LAUNCHER_START):
            path.unlink()
        folder = path.parent.stat()
        with private_file(path) as stream:
            stream.write(_LAUNCHER_START + forward.encode())
            with suppress(PermissionError):
                os.fchown(stream.fileno(), folder.st_uid, folder.st_gid)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
