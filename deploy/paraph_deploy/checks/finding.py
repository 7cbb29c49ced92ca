"""What a check found, and the checks of a file's owner and mode that several of them share."""

import grp
import os
import pwd
import shlex
import stat
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import msgspec


class Severity(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAULT = "fault"
    SKIPPED = "skipped"


class Finding(msgspec.Struct, frozen=True):
    check: str
    status: Severity
    message: str
    mend: str | None = None


def ok(check: str, message: str) -> Finding:
    return Finding(check, Severity.OK, message)


def warning(check: str, message: str, mend: str) -> Finding:
    return Finding(check, Severity.WARNING, message, mend)


def fault(check: str, message: str, mend: str) -> Finding:
    return Finding(check, Severity.FAULT, message, mend)


def skipped(check: str, message: str, mend: str | None = None) -> Finding:
    return Finding(check, Severity.SKIPPED, message, mend)


def needs_root(check: str, what: object) -> Finding:
    return skipped(check, f"this user cannot look at {what}", "run `sudo paraph doctor`")


def wrong_access(check: str, path: Path, mode: int, owner: str | None = None) -> list[Finding]:
    """`owner` is `user:group`."""
    status, quoted, findings = path.stat(), shlex.quote(str(path)), []
    if owner and (found := owner_of(status)) != owner:
        message = f"{path} belongs to {found}, and should to {owner}"
        findings.append(fault(check, message, f"run `sudo chown {owner} {quoted}`"))
    if stat.S_IMODE(status.st_mode) != mode:
        message = f"{path} has the mode {stat.S_IMODE(status.st_mode):o}, and should have {mode:o}"
        sudo = "" if status.st_uid == os.getuid() != 0 else "sudo "
        findings.append(fault(check, message, f"run `{sudo}chmod {mode:o} {quoted}`"))
    return findings


def owner_of(status: os.stat_result) -> str:
    user, group = str(status.st_uid), str(status.st_gid)
    with suppress(KeyError):
        user = pwd.getpwuid(status.st_uid).pw_name
    with suppress(KeyError):
        group = grp.getgrgid(status.st_gid).gr_name
    return f"{user}:{group}"
