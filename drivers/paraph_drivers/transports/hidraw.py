"""Pads that speak in vendor HID reports, for which the kernel makes no input device."""

import fcntl
import logging
import os
import threading
from contextlib import ExitStack, suppress
from queue import SimpleQueue

from paraph_drivers import stu
from paraph_drivers.protocols import DECODERS
from paraph_drivers.samples import Pen, Sample
from paraph_drivers.tip import TipThresholds
from paraph_drivers.transports.device import Device, drain

log = logging.getLogger(__name__)

FULL_QUEUE = 63  # reports; beyond it the kernel drops new ones without a word
LAST_COMMAND_S = 0.2
HIDIOCSFEATURE, HIDIOCGFEATURE = 0xC0004806, 0xC0004807  # the size goes in bits 16 to 29


class HidDevice(Device):
    def __init__(self, path: str, driver: str, thresholds: TipThresholds | None) -> None:
        self._descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        with ExitStack() as on_failure:
            on_failure.callback(os.close, self._descriptor)
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)  # hidraw has no grab
            self.replies = self._greet()
            self._decoder = DECODERS[driver](self.replies, thresholds)
            on_failure.pop_all()
        self.surface = self._decoder.surface

    def fileno(self) -> int:
        return self._descriptor

    def read_raw(self) -> list[bytes]:
        return drain(self._descriptor, 64, by_report=True)

    def decode(self, chunks: list[bytes], time_s: float) -> list[Sample]:
        samples = [sample for report in chunks for sample in self._decoder.feed(report, time_s)]
        if len(chunks) >= FULL_QUEUE:
            # The lift may be among the lost, and nothing else would ever tell of it.
            samples += [Sample(time_s, Pen.LOST), Sample(time_s, Pen.UP)]
        return samples

    def close(self) -> None:
        os.close(self._descriptor)

    def _greet(self) -> list[bytes]:
        return []


class StuDevice(HidDevice):
    """Its screen inks only during an attempt, and is cleared so the next person sees nothing.

    A feature report can take seconds to fail, so a thread sends them.
    """

    def __init__(self, path: str, driver: str, thresholds: TipThresholds | None) -> None:
        super().__init__(path, driver, thresholds)
        self._commands: SimpleQueue[tuple[bytes, ...] | None] = SimpleQueue()
        self._sender = threading.Thread(target=self._send_commands, daemon=True)
        self._sender.start()
        self.dismiss()

    def invite(self) -> None:
        self._commands.put((stu.CLEAR_SCREEN, stu.INK_ON))

    def dismiss(self) -> None:
        self._commands.put((stu.INK_OFF, stu.CLEAR_SCREEN))

    def close(self) -> None:
        self.dismiss()
        self._commands.put(None)
        self._sender.join(LAST_COMMAND_S)

    def _greet(self) -> list[bytes]:
        replies = [self._get_feature(stu.CAPABILITY, stu.CAPABILITY_SIZE)]
        with suppress(OSError):
            replies.append(self._get_feature(stu.INK_THRESHOLD, stu.INK_THRESHOLD_SIZE))
        return replies

    def _get_feature(self, report_id: int, size: int) -> bytes:
        report = bytearray([report_id]).ljust(size, b"\0")
        length = fcntl.ioctl(self._descriptor, HIDIOCGFEATURE | size << 16, report)
        return bytes(report[:length])

    def _send_commands(self) -> None:
        for reports in iter(self._commands.get, None):
            try:
                for report in reports:
                    request = HIDIOCSFEATURE | len(report) << 16
                    fcntl.ioctl(self._descriptor, request, bytearray(report))
            except OSError as error:
                log.warning("cannot control the screen of an STU pad: %s", error.strerror)
        super().close()
