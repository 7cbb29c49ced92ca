"""Serial tablets: the start-up exchange, then a stream of packets."""

import errno
import os
import termios
import time
from contextlib import suppress

import serial

from paraph.settings.capture import SerialProtocol
from paraph_drivers import isdv4
from paraph_drivers.samples import Sample
from paraph_drivers.tip import Thresholds
from paraph_drivers.transports.device import Device, drain

SETTLE_S = 0.25
REPLY_S = 1.0
LONGEST_REPLY = 256


class SerialDevice(Device):
    def __init__(self, path: str, protocol: SerialProtocol, thresholds: Thresholds | None) -> None:
        # An inter-byte timeout of 0 sets VMIN to 1. Only then does an empty read mean a hang-up.
        self._port = serial.Serial(
            path, timeout=REPLY_S, write_timeout=REPLY_S, inter_byte_timeout=0, exclusive=True
        )
        try:
            self._decoder = _start_isdv4(self._port, thresholds)
            self._start = isdv4.START
        except (OSError, termios.error) as error:
            self.close()
            raise OSError(*error.args) from None
        with suppress(ValueError):  # not every port has it
            self._port.set_low_latency_mode(True)
        self.surface = self._decoder.surface

    def fileno(self) -> int:
        return self._port.fileno()

    def read(self) -> list[Sample]:
        stream = b"".join(drain(self.fileno(), 4096))
        return self._decoder.feed(stream, time.monotonic())

    def invite(self) -> None:
        # A tablet that lost power is silent until it is started again, and the port cannot tell.
        with suppress(OSError):
            os.write(self.fileno(), self._start)

    def close(self) -> None:
        with suppress(OSError, termios.error):
            self._port.reset_output_buffer()  # or closing waits for it to drain
        self._port.close()


def _start_isdv4(port: serial.Serial, thresholds: Thresholds | None) -> isdv4.Isdv4Decoder:
    for port.baudrate in isdv4.BAUD_RATES:
        port.write(isdv4.STOP)
        time.sleep(SETTLE_S)
        port.reset_input_buffer()
        port.write(isdv4.QUERY)
        received, deadline = b"", time.monotonic() + REPLY_S
        while time.monotonic() < deadline:
            received = received[-LONGEST_REPLY:] + port.read(port.in_waiting or 1)
            if limits := isdv4.find_limits(received):
                port.write(isdv4.START)
                return isdv4.Isdv4Decoder(limits, thresholds)
    raise OSError(errno.EPROTO, "no ISDV4 tablet answers at 38400 or 19200 baud")
