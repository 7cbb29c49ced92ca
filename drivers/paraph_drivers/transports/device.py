"""What the daemon needs of an open pad."""

import errno
import os
from abc import ABC, abstractmethod
from collections.abc import Sequence

from paraph_drivers.samples import Sample, Surface

MAX_READS = 128  # at a time, so that a babbling device cannot starve the others


class Device(ABC):
    """Opening may block. An `OSError` later means that the pad is gone: close it, open it anew."""

    surface: Surface
    replies: Sequence[bytes] = ()  # to our queries; its decoder was built from them

    @abstractmethod
    def fileno(self) -> int: ...

    @abstractmethod
    def read_raw(self) -> list[bytes]:
        """All that has arrived, without waiting."""

    @abstractmethod
    def decode(self, chunks: list[bytes], time_s: float) -> list[Sample]: ...

    @abstractmethod
    def close(self) -> None: ...

    def invite(self) -> None:  # noqa: B027
        """A fresh signature is wanted."""

    def dismiss(self) -> None:  # noqa: B027
        """No signature is wanted any longer."""


def drain(descriptor: int, size: int, *, by_report: bool = False) -> list[bytes]:
    """What waits on a non-blocking descriptor. Unless `by_report`, a short read is the last."""
    chunks = []
    for _ in range(MAX_READS):
        try:
            chunk = os.read(descriptor, size)
        except BlockingIOError:
            break
        if not chunk:
            raise OSError(errno.ENODEV, "the device hung up")
        chunks.append(chunk)
        if len(chunk) < size and not by_report:
            break
    return chunks
