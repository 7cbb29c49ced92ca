"""Writing files that hold secrets or pen data."""

import errno
import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def private_file(path: Path, *, replace: bool = False) -> Iterator[BinaryIO]:
    """A 0600 file that appears whole or not at all, even across a power cut.

    Unless `replace`, an existing file raises `FileExistsError`.
    """
    descriptor, draft = _open_draft(path)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            # Root may rewrite a service's file, which the service must still be able to read.
            with suppress(FileNotFoundError, PermissionError):
                former = path.lstat()
                os.fchown(descriptor, former.st_uid, former.st_gid)
            os.fsync(descriptor)
            if not replace and path.exists():
                raise FileExistsError(errno.EEXIST, "it exists already", str(path))
            if not draft.exists():
                # With a `src_dir_fd`, which an absolute path ignores, Python follows the link.
                os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def _open_draft(path: Path) -> tuple[int, Path]:
    """Where the file system allows, the draft has no name yet, so that a kill leaves nothing."""
    draft = path.with_name(f"{path.name[:50]}.{os.urandom(4).hex()}.partial")
    if Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o600), draft
    return os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), draft


def remove_drafts(path: Path) -> None:
    """Those that a kill left in the instant before the rename, or on a plainer file system."""
    for draft in path.parent.glob(f"{glob.escape(path.name[:50])}.????????.partial"):
        draft.unlink(missing_ok=True)


def sync_folder(path: Path) -> None:
    """Make a rename within this folder survive a power cut."""
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def write_private(path: Path, content: bytes, *, replace: bool = False) -> None:
    with private_file(path, replace=replace) as stream:
        stream.write(content)
