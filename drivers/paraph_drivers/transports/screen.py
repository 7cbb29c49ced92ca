"""The signer's page as a pad. The terminal passes its pointer events on through a socket."""

import errno
import socket

from paraph.messages.screen import POINTER_SAMPLE, SCREEN_ASPECT, PointerState
from paraph_drivers.samples import Pen, Sample, Surface
from paraph_drivers.transports.device import Device, drain

WIDTH = 10_000.0
_PENS = {PointerState.UP: Pen.UP, PointerState.DOWN: Pen.INK, PointerState.PALM: Pen.PALM}


class ScreenDevice(Device):
    def __init__(self, path: str) -> None:
        self.surface = Surface(WIDTH, WIDTH * SCREEN_ASPECT, stamped=True)
        self._rest = b""
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.connect(path)
        except OSError as error:
            self._socket.close()
            if error.errno in (errno.ENOENT, errno.ECONNREFUSED):
                raise OSError("`paraph terminal` does not run") from None
            raise
        self._socket.setblocking(False)

    def fileno(self) -> int:
        return self._socket.fileno()

    def read_raw(self) -> list[bytes]:
        return drain(self.fileno(), 65_536)

    def decode(self, chunks: list[bytes], time_s: float) -> list[Sample]:
        stream = self._rest + b"".join(chunks)
        whole = len(stream) - len(stream) % POINTER_SAMPLE.size
        self._rest = stream[whole:]
        return [
            Sample(taken_s, _PENS.get(state, Pen.LOST), x * WIDTH, y * WIDTH, pressure)
            for taken_s, x, y, pressure, state in POINTER_SAMPLE.iter_unpack(stream[:whole])
        ]

    def close(self) -> None:
        self._socket.close()
