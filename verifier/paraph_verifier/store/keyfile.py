"""The store key: one line of hexadecimal, or two lines while a rotation is under way."""

import hashlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from paraph.errors import Fault
from paraph.files import remove_drafts, write_private

KEY_BYTES = 32

StoreKeys = dict[str, bytes]  # by key id, oldest first


def key_id(key: bytes) -> str:
    return hashlib.sha256(b"paraph key id" + key).hexdigest()[:16]


def new_key() -> bytes:
    return os.urandom(KEY_BYTES)


def create_key_file(path: Path) -> None:
    write_keys(path, [new_key()], replace=False)


def write_keys(path: Path, keys: Iterable[bytes], *, replace: bool = True) -> None:
    remove_drafts(path)
    write_private(path, "".join(f"{key.hex()}\n" for key in keys).encode(), replace=replace)


def retired_path(key_file: Path, key_id: str) -> Path:
    return key_file.with_name(f"{key_file.name}.retired-{key_id}")


def keep_only(key_file: Path, kept: StoreKeys) -> list[Path]:
    """Move every other key to a file of its own, since older backups still need it."""
    retired = []
    for name, key in read_keys(key_file).items():
        if name not in kept:
            retired.append(retired_path(key_file, name))
            write_keys(retired[-1], [key])
    write_keys(key_file, kept.values())
    return retired


def read_keys(path: Path, *, must_be_private: bool = True) -> StoreKeys:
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
    if must_be_private and mode & 0o077 and not is_credential:
        raise Fault(f"others can use the store key {path} (mode {mode:o}); run: chmod 600 {path}")
    try:
        keys = [bytes.fromhex(line.decode()) for line in content.split()]
    except ValueError:
        keys = []
    if {len(key) for key in keys} != {KEY_BYTES}:
        raise Fault(f"{path} is not a store key; put it back from your copy")
    return {key_id(key): key for key in keys}
