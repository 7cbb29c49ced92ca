"""Serial tablets: the start-up exchange, then a stream of packets."""

import os
import termios
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

import serial

from paraph_drivers import isdv4, wacom4
from paraph_drivers.protocols import DECODERS
from paraph_drivers.samples import Sample
from paraph_drivers.tip import TipThresholds
from paraph_drivers.transports.device import Device, drain

REPLY_S = 1.0
LONGEST_REPLY = 256


class SerialDevice(Device):
    def __init__(self, path: str, driver: str, thresholds: TipThresholds | None) -> None:
        greet, self._start = _START_UPS[driver]
        with ExitStack() as on_failure:
            try:
                # This sets VMIN to 1. Only then does an empty read mean a hang-up.
                self._port = serial.Serial(
                    path, timeout=0.1, write_timeout=REPLY_S, inter_byte_timeout=0, exclusive=True
                )
                on_failure.callback(self.close)
                self.replies = greet(self._port)
            except termios.error as error:
                raise OSError(*error.args) from None
            self._decoder = DECODERS[driver](self.replies, thresholds)
            self._port.write(self._start)
            on_failure.pop_all()
        with suppress(ValueError):  # not every port has it
            self._port.set_low_latency_mode(True)
        self.surface = self._decoder.surface

    def fileno(self) -> int:
        return self._port.fileno()

    def read_raw(self) -> list[bytes]:
        return drain(self.fileno(), 1024)  # well below the terminal's own buffer

    def decode(self, chunks: list[bytes], time_s: float) -> list[Sample]:
        return self._decoder.feed(b"".join(chunks), time_s)

    def invite(self) -> None:
        # A tablet that lost power is silent until it is started again, and the port cannot tell.
        with suppress(OSError):
            os.write(self.fileno(), self._start)

    def close(self) -> None:
        with suppress(OSError, termios.error):
            self._port.reset_output_buffer()  # or closing waits for it to drain
        self._port.close()


def _greet_isdv4(port: serial.Serial) -> list[bytes]:
    for baud in isdv4.BAUD_RATES:
        port.baudrate = baud
        _command(port, isdv4.STOP, 0.25)
        reply = _ask(port, isdv4.QUERY, isdv4.find_limits)
        if isdv4.find_limits(reply):
            return [reply]
    return []


def _greet_wacom4(port: serial.Serial) -> list[bytes]:
    def ask(query: bytes) -> bytes:
        # A PenPartner ends no reply, so it is given the whole time.
        return _ask(port, query, lambda reply: b"\r" in reply.partition(b"~")[2])

    for baud in wacom4.BAUD_RATES:
        port.baudrate = baud
        _command(port, wacom4.RESET_BAUD, 0.25)
        _command(port, wacom4.RESET, 0.075)
    _command(port, wacom4.STOP, 0.03)
    replies = [ask(wacom4.ASK_MODEL)]
    model = wacom4.find_model(replies[0])
    if model.lines_per_inch is None:
        replies.append(ask(wacom4.ASK_RESOLUTION))
    if model.size is None:
        replies.append(ask(wacom4.ASK_SIZE))
    port.write(model.set_up)
    return replies


def _command(port: serial.Serial, command: bytes, settle_s: float) -> None:
    port.write(command)
    time.sleep(settle_s)


def _ask(port: serial.Serial, query: bytes, is_whole: Callable[[bytes], object]) -> bytes:
    port.reset_input_buffer()
    port.write(query)
    reply, deadline_s = b"", time.monotonic() + REPLY_S
    while not is_whole(reply) and time.monotonic() < deadline_s:
        reply = reply[-LONGEST_REPLY:] + port.read(port.in_waiting or 1)
    return reply


_START_UPS = {"isdv4": (_greet_isdv4, isdv4.START), "wacom4": (_greet_wacom4, wacom4.START)}
