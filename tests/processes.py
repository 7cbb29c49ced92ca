"""What the kernel says of a running process."""

import os
from pathlib import Path


def resident_mb(pid, field="VmRSS"):
    """`RssAnon` leaves out mapped libraries, which the kernel may drop and read again."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def cpu_s(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
