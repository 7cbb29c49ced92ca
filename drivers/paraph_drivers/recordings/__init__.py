"""Logs of what a device sent, read through the very decoders that the daemon uses."""

import re
from collections.abc import Callable
from pathlib import Path

import msgspec

from paraph.errors import InputError
from paraph_drivers.recordings import evemu, evtest, libinput, reports
from paraph_drivers.recordings.recording import Recording

__all__ = ["Recording", "is_recording", "read_recording"]

HEAD_CHARACTERS = 65536
MAX_BYTES = 128 * 2**20  # about half an hour of a pen that never rests

# What a terminal, a mail or a forum adds: quoting, colours, Ctrl-C and the fences of a code block.
_PASTED = re.compile(r"^ {0,3}(?:> ?)+|\x1b\[[\d;?]*[A-Za-z]|\^C|^[ \t]*```\w*$|\[/?code\]", re.M)
_READERS = {
    reports.RAW_MARK: reports.read_raw,
    reports.EPAD_MARK: reports.read_epad,
    reports.HID_MARK: reports.read_hid,
    libinput.MARK: libinput.read,
    evemu.MARK: evemu.read,
    evtest.MARK: evtest.read,
}


def is_recording(path: Path) -> bool:
    """By its content. What cannot be read is no recording."""
    try:
        return path.is_file() and _reader(_read(path, HEAD_CHARACTERS)) is not None
    except OSError:
        return False


def read_recording(path: Path) -> Recording:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"a recording may have {MAX_BYTES >> 20} MB at most")
        text = _read(path, MAX_BYTES)
        if (reader := _reader(text[:HEAD_CHARACTERS])) is None:
            raise InputError("this is no evemu, evtest, libinput, ePad or raw recording")
        return reader(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (InputError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def _read(path: Path, characters: int) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return _PASTED.sub("", stream.read(characters).replace("\N{NO-BREAK SPACE}", " "))


def _reader(head: str) -> Callable[[str], Recording] | None:
    return next((reader for mark, reader in _READERS.items() if mark.search(head)), None)
