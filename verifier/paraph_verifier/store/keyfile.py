"""The store key: one line of hexadecimal, or two lines while a rotation is under way."""

import hashlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from paraph.errors import Fault
from paraph.files import write_private

KEY_BYTES = 32
KEY_FILE = "store.key"

Keys = dict[str, bytes]  # by key id, oldest first


def key_id(key: bytes) -> str:
    return hashlib.sha256(b"paraph key id" + key).hexdigest()[:16]


def new_key() -> bytes:
    return os.urandom(KEY_BYTES)


def create_key_file(path: Path) -> None:
    write_keys(path, [new_key()], replace=False)


def write_keys(path: Path, keys: Iterable[bytes], *, replace: bool = True) -> None:
    write_private(path, "".join(f"{key.hex()}\n" for key in keys).encode(), replace=replace)


def read_keys(path: Path) -> Keys:
    try:
        mode = stat.S_IMODE(path.stat().st_mode)
        content = path.read_bytes()
    except OSError as error:
        advice = "the store cannot be opened without it, so put it back from your copy"
        if isinstance(error, PermissionError):
            advice = "use sudo"
        raise Fault(f"cannot read the store key {path}: {error.strerror}; {advice}") from None
    # systemd grants a credential by an ACL, which shows as group bits.
    is_credential = str(path.parent) == os.environ.get("CREDENTIALS_DIRECTORY")
    if mode & 0o077 and not is_credential:
        raise Fault(f"others can use the store key {path} (mode {mode:o}); run: chmod 600 {path}")
    try:
        keys = [bytes.fromhex(line.decode()) for line in content.split()]
    except ValueError:
        keys = []
    if {len(key) for key in keys} != {KEY_BYTES}:
        raise Fault(f"{path} is not a store key; put it back from your copy")
    return {key_id(key): key for key in keys}
